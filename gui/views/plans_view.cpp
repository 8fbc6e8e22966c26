#include "gui/views/plans_view.hpp"

#include <utility>

#include "gui/i18n/words.hpp"
#include "planner/forecast/explain.hpp"
#include "report/charts/result_charts.hpp"
#include "report/format/data_phrases.hpp"
#include "report/format/offer_phrases.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {
namespace {

// Offers are planned once no edit has come for this long, so that they never slow down typing.
constexpr int kIdleMilliseconds = 300;
constexpr std::size_t kMostRunnersUp = 5;

}  // namespace

PlansView::PlansView(Apply apply, decltype(PlanTree::on_select) select)
    : apply_(std::move(apply)),
      tree_(new PlanTree(column())),
      lost_(make_label(column(), Role::faint, {}, "lost")) {
  remedies_->setSpacing(2);
  column()->addLayout(remedies_);
  steps_ = new Picture(column(), "steps");
  details_ = make_label(column());
  notes_ = make_label(column(), Role::warning, {}, "notes");
  tree_->on_select = std::move(select);
  tree_->on_open = [this](std::size_t choice) {
    opened_.push_back(choice);
    find_runners_up();
  };
  idle_.setSingleShot(true);
  connect(&idle_, &QTimer::timeout, this, &PlansView::find_offers);
}

void PlansView::find_runners_up() {
  background().start(
      [this, outcome = shown_, opened = opened_](const std::stop_token& stop, const auto& post) {
        for (const std::size_t choice : opened) {
          post([this, choice,
                found = next_best(outcome->job(), outcome->forecasts.at(choice), kMostRunnersUp, stop)] {
            std::erase(opened_, choice);
            tree_->show_runners_up(shown_->job(), choice, found);
          });
        }
      },
      [this](const InputError& error) { set_text(lost_, say(error.message())); });
}

void PlansView::find_offers() {
  offering_.start(
      [this, outcome = shown_](const std::stop_token& stop, const auto& post) {
        post([this, capacity = with_offers(*outcome, stop)] { show_remedies(capacity); });
      },
      [this](const InputError& error) { set_text(lost_, say(error.message())); });
}

void PlansView::show_remedies(const Capacity& capacity) {
  const Job& job = capacity.job;
  while (const std::unique_ptr<QLayoutItem> item{remedies_->takeAt(0)}) {
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  const auto add_remedy = [&](const Message& words, const JobEdits& edits) {
    auto* row = new QHBoxLayout(new QWidget);
    row->setContentsMargins(0, 0, 0, 0);
    make_button(row, App::tr("Apply"), "remedy", [this, edits] { apply_(edits); });
    QLabel* label = make_label(row);
    set_text(label, say(words));
    row->setStretchFactor(label, 1);
    remedies_->addWidget(row->parentWidget());
  };
  for (const Remedy& remedy : capacity.plan.remedies)
    add_remedy(msg::dotted(remedy.change, figures(job, remedy.forecast)), remedy.edits);
  for (const auto* offers : {&capacity.plan.frameworks, &capacity.plan.options}) {
    for (const Offer& offer : *offers) {
      if (!offer.is_faster()) continue;
      add_remedy(
          separated(msg::dotted, {offer.change, describe_speedup(offer), figures(job, offer.forecast)}),
          offer.edits);
    }
  }
  if (const std::optional<Forecast>& riskier = capacity.plan.riskier)
    add_remedy(describe_riskier(job, capacity.plan, *riskier), pinning_edits(job, *riskier));
  for (const ClusterPlan& nearest : capacity.nearest)
    add_remedy(msg::dotted(describe_cluster(nearest), describe_total(nearest.time, nearest.cost)),
               pinning_edits(*nearest.job->cluster));
}

void PlansView::refresh() {
  if (std::exchange(shown_, selection().outcome) != selection().outcome) show_outcome();
  show_details();
}

void PlansView::show_outcome() {
  const Capacity& capacity = shown_->capacity;
  background().stop();
  offering_.stop();
  opened_.clear();
  idle_.start(kIdleMilliseconds);
  tree_->show_choices(capacity.job, capacity.plan.choices);
  show_remedies(capacity);
  Messages reasons;
  reasons.reserve(capacity.plan.rejected.size());
  for (const Rejection& each : capacity.plan.rejected)
    reasons.push_back(msg::dotted(title_of(each.family), each.reason));
  set_sentences(lost_, reasons);
  if (capacity.is_answered()) steps_->show_chart(step_chart(capacity.plan));
  steps_->setVisible(capacity.is_answered());
}

void PlansView::show_details() {
  const Capacity& capacity = shown_->capacity;
  Messages details = describe_conditions(capacity.job, capacity.plan);
  // The riskier plan comes last, and has a button of its own.
  if (capacity.plan.riskier) details.pop_back();
  Messages notes = capacity.notes;
  notes.insert(notes.end(), capacity.plan.notes.begin(), capacity.plan.notes.end());
  if (const Forecast* forecast = selection().forecast(); forecast != nullptr && capacity.is_answered()) {
    const Prediction& prediction = forecast->prediction;
    if (!selection().is_recommended()) {
      Switches switches;
      add_switches(switches, capacity.job, *forecast);
      details = describe_turned_on(switches);
    }
    std::ranges::copy(describe_data(capacity.job, *forecast), std::back_inserter(details));
    if (forecast->run) std::ranges::copy(describe_whole_run(*forecast->run), std::back_inserter(details));
    details.insert(details.begin(), {describe_bottleneck(prediction.time),
                                     describe_effective_batch(prediction.scenario.workload)});
    if (capacity.job.price()) details.push_back(msg::rate_line(describe_price(capacity.job)));
    notes.insert(notes.end(), prediction.notes.begin(), prediction.notes.end());
  }
  set_sentences(details_, details);
  set_sentences(notes_, notes);
}

}  // namespace meshplan::gui
