// The part of the Run view that takes a user's command for the virtual GPU, and shows what became of it.
#pragma once

#include <QLineEdit>

#include "exec/dry_run/options.hpp"
#include "gui/widgets/widgets.hpp"
#include "planner/search/dry_run.hpp"

namespace meshplan::gui {

class DryRunPanel {
 public:
  // Adds its widgets to `column`.
  DryRunPanel(QBoxLayout* column, const std::function<void()>& on_start);

  [[nodiscard]] QPushButton* button() const { return start_; }
  [[nodiscard]] DryRunOptions options() const;

  void clear();
  void show_run(const DryRun& run);
  void show_output(const std::string& output);

 private:
  QLineEdit* command_ = new QLineEdit;
  QLineEdit* python_ = new QLineEdit;
  QPushButton* start_;
  QLabel* verdict_;
  QLabel* findings_;
  QLabel* notes_;
  std::vector<Table*> tables_;
};

}  // namespace meshplan::gui
