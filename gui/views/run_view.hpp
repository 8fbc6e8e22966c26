// Runs, rehearses and calibrates through the worker, and dry-runs a user's script.
#pragma once

#include <QProgressBar>
#include <QSpinBox>

#include "gui/views/dry_run_panel.hpp"
#include "gui/views/timeline_view.hpp"
#include "gui/views/view.hpp"
#include "planner/forecast/run_report.hpp"

namespace meshplan::gui {

class RunView : public View {
 public:
  explicit RunView(Apply apply);

  [[nodiscard]] bool is_running() const { return cancel_->isEnabled(); }

 private:
  void run(bool rehearse);
  void calibrate();
  void start_dry_run();
  void start(const Background::Work& work);
  void set_running(bool running);
  void show_progress(const RunReport& report, const Measurement& so_far);
  void show_report(const std::shared_ptr<const RunReport>& report,
                   const std::shared_ptr<const TimelineChart>& timeline);

  Apply apply_;
  std::vector<QPushButton*> starters_;
  QPushButton* cancel_;
  QPushButton* save_;
  QPushButton* use_profile_;
  QSpinBox* steps_ = new QSpinBox;
  QProgressBar* progress_ = new QProgressBar;
  QLabel* status_;
  QLabel* problem_;
  std::unique_ptr<DryRunPanel> dry_run_;
  Table* figures_;
  Picture* loss_;
  TimelineView* timeline_;
  std::stop_source cancelled_;
  std::shared_ptr<const RunReport> report_;
  std::filesystem::path profile_;
  std::filesystem::path data_;
};

}  // namespace meshplan::gui
