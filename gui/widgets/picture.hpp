// The report's drawings, painted.
#pragma once

#include <QBoxLayout>
#include <QWidget>
#include <filesystem>
#include <functional>
#include <optional>

#include "report/charts/chart.hpp"

namespace meshplan::gui {

std::string png_of(const QImage& image);

class Picture : public QWidget {
 public:
  using Draw = std::function<chart::Drawing(const chart::Canvas&)>;

  Picture(QBoxLayout* box, const char* name);

  // It is drawn when it is first seen, and again at every width.
  void show_drawing(Draw draw);
  void update_drawing(Draw draw);  // The arrow keys stay where they were.
  void show_chart(const chart::Chart& described, double most_height = 320);

  // Saves as SVG if the name says so, else as PNG.
  void save(const std::filesystem::path& path);
  void ask_and_save();

  [[nodiscard]] const chart::Drawing& drawing();

  std::function<void(int id)> on_pick;

 protected:
  [[nodiscard]] chart::Canvas canvas() const;
  void redraw();

  // A picture that draws only its visible part for the screen overrides this.
  virtual chart::Drawing whole_drawing() { return drawing(); }
  virtual Message tip_at(chart::Point at);

  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  Draw draw_;
  std::optional<chart::Drawing> drawing_;
  int cursor_ = -1;  // The arrow keys are on the shape with this id.
};

}  // namespace meshplan::gui
