// A timeline with zoom, pan, hover and a selection.
#pragma once

#include <memory>

#include "gui/widgets/picture.hpp"
#include "report/charts/timeline_chart.hpp"

namespace meshplan::gui {

class TimelineView : public Picture {
 public:
  using Picture::Picture;

  void show_timeline(std::shared_ptr<const TimelineChart> timeline);

  // Keeps the time under `x` where it is.
  void zoom(double factor, double x);
  void pan(double pixels);

  [[nodiscard]] TimelineChart::Window shown() const { return shown_; }

  // It gets the details of the selected span, or none.
  std::function<void(const Messages&)> on_select;

 protected:
  chart::Drawing whole_drawing() override;
  Message tip_at(chart::Point at) override;

  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void select(std::optional<TimelineChart::Pick> pick);
  bool move_selection(int key);
  void move_to(Seconds from, Seconds length);

  std::shared_ptr<const TimelineChart> timeline_;
  TimelineChart::Window shown_;
  QRect drawn_;  // Only the lanes in this part have their spans drawn.
  double grip_ = 0;
  QPoint pressed_;
  std::optional<TimelineChart::Pick> picked_;
};

}  // namespace meshplan::gui
