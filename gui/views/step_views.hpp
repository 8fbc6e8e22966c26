// One plan from three sides: its memory, its timeline and its cluster.
#pragma once

#include <QComboBox>
#include <QSpinBox>

#include "gui/views/timeline_view.hpp"
#include "gui/views/view.hpp"
#include "report/charts/cluster_chart.hpp"

namespace meshplan::gui {

class MemoryView : public View {
 public:
  MemoryView();

 protected:
  void refresh() override;

 private:
  void show_stage();

  Picture* stages_;
  QWidget* chooser_ = new QWidget;
  QSpinBox* stage_ = new QSpinBox;
  Picture* over_step_;
  Table* largest_;
  Picture* host_;
  QLabel* problem_;
  std::shared_ptr<const Recording> recording_;
};

class StepView : public View {
 public:
  StepView();

 protected:
  void refresh() override;

 private:
  void show_picked(const Messages& lines);

  QLabel* summary_;
  QLabel* picked_;
  TimelineView* timeline_;
};

class ClusterView : public View {
 public:
  ClusterView();

 protected:
  void refresh() override;

 private:
  QComboBox* grouping_ = new QComboBox;
  Picture* picture_;
};

}  // namespace meshplan::gui
