#include "gui/views/step_views.hpp"

#include "gui/i18n/words.hpp"
#include "planner/forecast/explain.hpp"
#include "report/charts/result_charts.hpp"
#include "report/format/labels.hpp"

namespace meshplan::gui {

MemoryView::MemoryView() {
  auto* row = new QHBoxLayout(chooser_);
  row->setContentsMargins(12, 0, 0, 0);
  make_label(row, Role::faint, App::tr("Stage"))->setBuddy(stage_);
  row->addWidget(stage_);
  row->addStretch(1);
  column()->addWidget(chooser_);
  over_step_ = new Picture(column(), "memory-over-step");
  largest_ = new Table(column(), "largest tensors");
  stages_ = new Picture(column(), "memory");
  host_ = new Picture(column(), "host-memory");
  problem_ = make_label(column(), Role::warning);
  connect(stage_, &QSpinBox::valueChanged, this, &MemoryView::show_stage);
}

void MemoryView::show_stage() {
  if (!recording_) return;
  over_step_->show_chart(
      memory_over_step_chart(selection().forecast()->prediction, *recording_, stage_->value()), 290);
  largest_->show_rows(peak_rows(recording_->memory.at(stage_->value())));
}

void MemoryView::refresh() {
  background().stop();
  recording_.reset();
  const Forecast* forecast = selection().forecast();
  widget()->setVisible(forecast != nullptr);
  if (forecast == nullptr) return;
  const Prediction& prediction = forecast->prediction;
  stages_->show_chart(memory_chart(prediction));
  host_->show_chart(host_memory_chart(prediction));
  chooser_->setVisible(prediction.stage_memory.size() > 1);
  stage_->setRange(0, static_cast<int>(prediction.stage_memory.size()) - 1);
  stage_->setValue(static_cast<int>(prediction.memory.stage));
  set_text(problem_, {});
  background().start(
      [this, shown = selection(), scenario = prediction.scenario](const std::stop_token& /*stop*/,
                                                                  const auto& post) {
        post([this, shown, recording = std::make_shared<const Recording>(record_step(scenario))] {
          // A view that was hidden meanwhile may have been given another plan.
          if (shown.forecast() != selection().forecast()) return;
          recording_ = recording;
          show_stage();
        });
      },
      [this](const InputError& error) { set_text(problem_, say(error.message())); });
}

StepView::StepView() : summary_(make_label(column())) {
  picked_ = make_label(column(), Role::faint, {}, "picked");
  timeline_ = new TimelineView(column(), "timeline");
  timeline_->on_select = [this](const Messages& lines) { show_picked(lines); };
  show_picked({});
}

void StepView::show_picked(const Messages& lines) {
  QStringList words;
  for (const Message& line : lines) words << say(line);
  set_text(picked_, lines.empty() ? App::tr("Click to select, drag to pan, Ctrl and the wheel to zoom. Keys: "
                                            "W A S D; 0 for the whole step; "
                                            "comma, full stop, ↑ and ↓ select; F fits the selection.")
                                  : words.join(" · "));
}

void StepView::refresh() {
  background().stop();
  const Forecast* forecast = selection().forecast();
  widget()->setVisible(forecast != nullptr);
  if (forecast == nullptr) return;
  const QString bottleneck = say(describe_bottleneck(forecast->prediction.time));
  set_text(summary_, bottleneck);
  background().start(
      [this, bottleneck, scenario = forecast->prediction.scenario](const std::stop_token& /*stop*/,
                                                                   const auto& post) {
        const auto recording = std::make_shared<const Recording>(record_step(scenario));
        const auto timeline = std::make_shared<TimelineChart>();
        timeline->add(msg::title_predicted, recording);
        post([this, bottleneck, timeline, drawn = recording->micro_batches,
              all = scenario.workload.micro_batches()] {
          timeline_->show_timeline(timeline);
          if (drawn < all)
            set_text(summary_,
                     bottleneck + " " +
                         App::tr("This shows a step of %1 micro-batches, not all %2.").arg(drawn).arg(all));
        });
      },
      [this](const InputError& error) { set_text(summary_, say(error.message())); });
}

ClusterView::ClusterView() {
  QHBoxLayout* row = make_row(column());
  QLabel* label = make_label(row, Role::faint, App::tr("Colour and number by"));

  label->setBuddy(grouping_);
  grouping_->setObjectName("grouping");
  grouping_->addItems({App::tr("tensor group (tp)"), App::tr("pipeline (pp)"), App::tr("data group (dp)")});
  row->addWidget(grouping_);
  row->addStretch(1);
  picture_ = new Picture(column(), "cluster");
  connect(grouping_, &QComboBox::activated, this, [this] {
    grouping_->setProperty("chosen", true);
    refresh();
  });
}

void ClusterView::refresh() {
  const Forecast* forecast = selection().forecast();
  widget()->setVisible(forecast != nullptr);
  if (forecast == nullptr) return;
  const Layout& layout = forecast->prediction.scenario.workload.layout;
  const Grouping usual = layout.tp > 1 ? Grouping::tp : (layout.pp > 1 ? Grouping::pp : Grouping::dp);
  if (!grouping_->property("chosen").toBool()) grouping_->setCurrentIndex(static_cast<int>(usual));
  picture_->show_drawing(
      [prediction = forecast->prediction, grouping = static_cast<Grouping>(grouping_->currentIndex())](
          const chart::Canvas& canvas) { return draw_cluster(prediction, grouping, canvas); });
}

}  // namespace meshplan::gui
