#include "gui/views/run_view.hpp"

#include <cmath>

#include "base/files.hpp"
#include "base/messages/dry_run.hpp"
#include "base/text.hpp"
#include "exec/driver/calibrate.hpp"
#include "exec/driver/run.hpp"
#include "exec/dry_run/dry_run.hpp"
#include "gui/i18n/words.hpp"
#include "report/commands/dry_run.hpp"
#include "report/commands/run.hpp"
#include "report/format/labels.hpp"

namespace meshplan::gui {
namespace {

constexpr int kProgressSteps = 1000;
// A longer loss curve is drawn without its points.
constexpr std::size_t kMostLossPoints = 40;
// Progress is shown no more often than this.
constexpr std::chrono::milliseconds kProgressInterval{100};

chart::Plot loss_chart(const std::vector<double>& losses) {
  chart::Series curve{.style = losses.size() > kMostLossPoints ? chart::Series::Style::line
                                                               : chart::Series::Style::joined};
  for (const double loss : losses) {
    if (std::isfinite(loss))
      curve.marks.push_back(
          {.x = real(std::ssize(curve.marks) + 1), .y = loss, .tip = msg::verbatim(format_number(loss))});
  }
  return {msg::title_loss, {msg::caption_step, chart::Unit::count}, {}, {curve}};
}

std::shared_ptr<const TimelineChart> both_timelines(const RunReport& report) {
  if (report.failure) return nullptr;
  const auto timeline = std::make_shared<TimelineChart>();
  timeline->add(msg::title_predicted,
                std::make_shared<Recording>(record_step(report.forecast.prediction.scenario)));
  timeline->add(msg::title_measured, std::make_shared<Recording>(recording_of(report)));
  return timeline;
}

std::vector<Row> error_rows(const Calibration& calibration) {
  std::vector<Row> rows{heading({msg::caption_median_error, msg::caption_before, msg::caption_after})};
  for (const EvidenceError& error : calibration.errors)
    rows.push_back(
        {{label_of(error.kind)}, {Percent{error.before}}, {Percent{error.held_out.value_or(error.fitted)}}});
  return rows;
}

}  // namespace

RunView::RunView(Apply apply) : apply_(std::move(apply)) {
  QHBoxLayout* row = make_row(column());
  starters_ = {make_button(row, App::tr("Run here"), "run", [this] { run(false); }),
               make_button(row, App::tr("Rehearse one rank"), "rehearse", [this] { run(true); }),
               make_button(row, App::tr("Calibrate…"), "calibrate", [this] { calibrate(); })};
  make_label(row, Role::faint, App::tr("Steps"))->setBuddy(steps_);
  steps_->setObjectName("run steps");
  steps_->setRange(1, 1000000);
  steps_->setValue(10);
  row->addWidget(steps_);
  starters_.push_back(make_button(row, App::tr("Text…"), "text", [this] {
    data_ = ask_to_open(this, App::tr("Train on a text file, not on random tokens"), {});
    starters_.back()->setText(data_.empty() ? App::tr("Text…")
                                            : text_of(data_.filename().string()).replace("&", "&&"));
  }));
  starters_.back()->setToolTip(App::tr("Train on a text file, not on random tokens"));
  progress_->setTextVisible(false);
  row->addWidget(progress_, 1);
  cancel_ = make_button(row, App::tr("Cancel"), "cancel", [this] { cancelled_.request_stop(); });
  save_ = make_button(row, App::tr("Save the report…"), "save run", [this] {
    const auto path = ask_to_save(this, App::tr("Save the report"), "run.json", "JSON (*.json)");
    if (!path.empty()) attempt(this, [&] { write_file(path, to_json(*report_)); });
  });
  use_profile_ = make_button(row, App::tr("Plan with this profile"), "use profile",
                             [this] { apply_({{"cluster.node", profile_.string()}}); });
  status_ = make_label(column(), Role::plain,
                       App::tr("A run trains the job on this machine, and shows predicted beside measured. A "
                               "rehearsal runs one rank of a plan of any size."),
                       "run status");
  problem_ = make_label(column(), Role::warning, {}, "run problem");
  dry_run_ = std::make_unique<DryRunPanel>(column(), [this] { start_dry_run(); });
  starters_.insert(starters_.begin(), dry_run_->button());
  row = make_row(column());
  figures_ = new Table(row, "measured");
  row->setAlignment(figures_, Qt::AlignTop);
  loss_ = new Picture(row, "loss");
  row->setStretch(0, 1);
  row->setStretch(1, 1);
  timeline_ = new TimelineView(column(), "measured-timeline");
  set_running(false);
}

void RunView::set_running(bool running) {
  for (QPushButton* button : starters_) button->setEnabled(!running);
  cancel_->setEnabled(running);
  save_->setVisible(report_ != nullptr);
  use_profile_->setVisible(!profile_.empty());
  // Until the first step, the bar only shows that something is happening.
  progress_->setRange(0, running ? 0 : kProgressSteps);
  progress_->setValue(0);
}

void RunView::start(const Background::Work& work) {
  cancelled_ = {};
  report_.reset();
  profile_.clear();
  set_running(true);
  set_text(status_, App::tr("Starting…"));
  set_text(problem_, {});
  dry_run_->clear();
  figures_->show_rows({});
  loss_->show_drawing({});
  timeline_->show_timeline(nullptr);
  // Cancel ends the workers but still hears what they measured. Closing the view ends both.
  background().start(
      [work, cancelled = cancelled_](const std::stop_token& closed, const auto& post) mutable {
        const std::stop_callback pass_on(closed, [&] { cancelled.request_stop(); });
        work(cancelled.get_token(), post);
      },
      [this](const InputError& error) {
        set_running(false);
        set_text(status_, {});
        set_text(problem_, say(error.message()));
      });
}

void RunView::show_progress(const RunReport& report, const Measurement& so_far) {
  progress_->setRange(0, static_cast<int>(report.request.steps));
  progress_->setValue(static_cast<int>(so_far.steps.size()));
  set_sentences(status_, {describe_run(report), describe_progress(report, so_far)});
  if (!report.is_rehearsal()) loss_->show_chart(loss_chart(so_far.losses), 220);
}

void RunView::show_report(const std::shared_ptr<const RunReport>& report,
                          const std::shared_ptr<const TimelineChart>& timeline) {
  report_ = report;
  set_running(false);
  Messages notes = notes_on(*report);
  if (report->failure)
    notes.insert(notes.begin(), msg::ran_until_stopped(report->failure.value_or(Message())));
  set_sentences(problem_, notes);
  set_text(status_, say(describe_run(*report)));
  if (report->measured.empty()) return;
  show_progress(*report, report->measured);
  figures_->show_rows(comparison_rows(*report));
  timeline_->show_timeline(timeline);
}

void RunView::run(bool rehearse) {
  if (!selection().outcome) return;
  const RunOptions options{
      .steps = steps_->value(), .data = data_.string(), .rehearse = rehearse, .traces = true};
  start([this, options, document = selection().document()](const std::stop_token& stop, const auto& post) {
    const Run ready = prepare_run(document, profile_folders(), options, std::nullopt);
    const auto planned = std::make_shared<const RunReport>(ready.report);
    post([this, planned] { set_text(status_, say(describe_run(*planned))); });
    auto next = std::chrono::steady_clock::now();
    const auto on_step = [&](const Measurement& so_far) {
      if (std::chrono::steady_clock::now() < next) return;
      next = std::chrono::steady_clock::now() + kProgressInterval;
      post([this, planned, so_far] { show_progress(*planned, so_far); });
    };
    const auto report = std::make_shared<const RunReport>(execute(ready, on_step, stop));
    post([this, report, timeline = both_timelines(*report)] { show_report(report, timeline); });
  });
}

void RunView::start_dry_run() {
  if (!selection().outcome) return;
  start([this, options = dry_run_->options(), document = selection().document()](const std::stop_token& stop,
                                                                                 const auto& post) {
    Count shown = 0;
    const auto on_step = [&](Count done, Count total) {
      if (std::exchange(shown, done) != done)
        post([=, this] { set_text(status_, say(msg::dry_progress(done, total))); });
    };
    try {
      const auto run =
          std::make_shared<const DryRun>(dry_run(document, user_catalogue(), options, {on_step, stop}));
      post([this, run] {
        set_running(false);
        set_text(status_, say(headline(*run)));
        dry_run_->show_run(*run);
      });
    } catch (const ScriptFailure& failure) {
      post([this, output = failure.output()] { dry_run_->show_output(output); });
      throw;
    }
  });
}

void RunView::calibrate() {
  const auto path = ask_to_save(this, App::tr("Save this machine's profile"), "here.yaml", "YAML (*.yaml)");
  if (path.empty()) return;
  start([this, path](const std::stop_token& stop, const auto& post) {
    const auto on_progress = [&](double done, const Message& what) {
      post([this, done, what] {
        progress_->setRange(0, kProgressSteps);
        progress_->setValue(static_cast<int>(done * kProgressSteps));
        set_text(status_, App::tr("Timing this machine: %1").arg(say(what)));
      });
    };
    const std::optional<Calibration> result =
        run_calibration({.measures_here = true, .probes = {.stop = stop}}, user_catalogue(), on_progress);
    if (!result) throw Error(msg::app_not_first_rank());
    save_profile(*result, path);
    post([this, path, rows = error_rows(*result), on_cpu = result->node.gpu.is_cpu] {
      profile_ = path;
      set_running(false);
      set_text(status_, App::tr("Wrote %1.").arg(text_of(path.string())) +
                            (on_cpu ? " " + App::tr("These are CPU processes, not GPUs.") : ""));
      figures_->show_rows(rows);
    });
  });
}

}  // namespace meshplan::gui
