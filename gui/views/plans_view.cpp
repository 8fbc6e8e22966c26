#include "gui/views/plans_view.hpp"

#include <QHeaderView>
#include <utility>

#include "gui/i18n/words.hpp"
#include "planner/forecast/explain.hpp"
#include "report/charts/result_charts.hpp"
#include "report/format/data_phrases.hpp"
#include "report/format/offer_phrases.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {
namespace {

constexpr int kChoiceRole = Qt::UserRole;

// Sorts by its figure, not by its text.
class FigureItem : public QTableWidgetItem {
 public:
  FigureItem(const Argument& text, double figure)
      : QTableWidgetItem(say(msg::verbatim(text))), figure_(figure) {}

  bool operator<(const QTableWidgetItem& other) const override {
    return figure_ < dynamic_cast<const FigureItem&>(other).figure_;
  }

 private:
  double figure_;
};

std::vector<FigureItem*> items_of(const Job& job, const Choice& choice, double rank) {
  const Prediction& prediction = choice.forecast.prediction;
  const Bytes memory = prediction.memory.device;
  const std::optional<Seconds> time = run_time(choice.forecast);
  const std::optional<Usd> cost = run_cost(choice.forecast);
  return {new FigureItem(describe_briefly(job, prediction.scenario.workload), rank),
          new FigureItem(prediction.time.step, prediction.time.step.value()),
          new FigureItem(Percent{prediction.mfu}, prediction.mfu),
          new FigureItem((prediction.tight ? msg::figure_tight : msg::verbatim)(memory), memory.value()),
          new FigureItem(shown_or(time), time.value_or(Seconds()).value()),
          new FigureItem(shown_or(cost), cost.value_or(Usd()).value()),
          new FigureItem(choice.verdict, rank)};
}

}  // namespace

PlansView::PlansView(Apply apply, const std::function<void(std::size_t)>& select)
    : apply_(std::move(apply)),
      table_(new Table(column(), "plans")),
      lost_(make_label(column(), Role::faint, {}, "lost")) {
  column()->addLayout(remedies_);
  steps_ = new Picture(column(), "steps");
  details_ = make_label(column());
  notes_ = make_label(column(), Role::warning, {}, "notes");
  const QStringList titles{App::tr("Layout"), App::tr("Step"), "MFU",         App::tr("Memory"),
                           App::tr("Time"),   App::tr("Cost"), App::tr("Why")};
  table_->setColumnCount(static_cast<int>(titles.size()));
  table_->setHorizontalHeaderLabels(titles);
  table_->horizontalHeader()->setStretchLastSection(true);
  table_->sortByColumn(0, Qt::AscendingOrder);
  connect(table_, &QTableWidget::itemSelectionChanged, this, [this, select] {
    if (const auto chosen = table_->selectedItems(); !chosen.empty())
      select(chosen.front()->data(kChoiceRole).toUInt());
  });
}

void PlansView::show_choices() {
  const std::vector<Choice>& choices = shown_->capacity.plan.choices;
  const QSignalBlocker quiet(table_);
  table_->setSortingEnabled(false);
  table_->setRowCount(static_cast<int>(choices.size()));
  for (int row = 0; row < table_->rowCount(); ++row) {
    for (int index = 0; FigureItem * item : items_of(shown_->job(), choices[row], row)) {
      item->setData(kChoiceRole, row);
      item->setToolTip(as_tooltip(item->text()));
      table_->setItem(row, index++, item);
    }
  }
  table_->selectRow(static_cast<int>(selection().index));
  table_->setSortingEnabled(true);
  for (int index = 0; index + 1 < table_->columnCount(); ++index) table_->resizeColumnToContents(index);
  table_->fit();
  table_->setVisible(!choices.empty());
}

void PlansView::show_remedies() {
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
  for (const Remedy& remedy : shown_->capacity.plan.remedies)
    add_remedy(msg::dotted(remedy.change, figures(shown_->job(), remedy.forecast)), remedy.edits);
  for (const auto* offers : {&shown_->capacity.plan.frameworks, &shown_->capacity.plan.options}) {
    for (const Offer& offer : *offers) {
      if (!offer.is_faster()) continue;
      add_remedy(separated(msg::dotted,
                           {offer.change, describe_speedup(offer), figures(shown_->job(), offer.forecast)}),
                 offer.edits);
    }
  }
  for (const ClusterPlan& nearest : shown_->capacity.nearest)
    add_remedy(msg::dotted(describe_cluster(nearest), describe_total(nearest.time, nearest.cost)),
               pinning_edits(*nearest.job->cluster));
}

void PlansView::refresh() {
  const Capacity& capacity = selection().outcome->capacity;
  if (std::exchange(shown_, selection().outcome) != selection().outcome) {
    show_choices();
    show_remedies();
    Messages reasons;
    reasons.reserve(capacity.plan.rejected.size());
    for (const Rejection& each : capacity.plan.rejected)
      reasons.push_back(msg::dotted(title_of(each.family), each.reason));
    set_sentences(lost_, reasons);
    if (capacity.is_answered()) steps_->show_chart(step_chart(capacity.plan));
    steps_->setVisible(capacity.is_answered());
  }
  Messages details = describe_conditions(capacity.job, capacity.plan);
  Messages notes = capacity.notes;
  notes.insert(notes.end(), capacity.plan.notes.begin(), capacity.plan.notes.end());
  if (const Forecast* forecast = selection().forecast(); forecast != nullptr && capacity.is_answered()) {
    const Prediction& prediction = forecast->prediction;
    if (selection().index > 0) {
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
