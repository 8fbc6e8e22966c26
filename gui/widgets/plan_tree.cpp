#include "gui/widgets/plan_tree.hpp"

#include <QHeaderView>
#include <QScrollBar>

#include "gui/i18n/words.hpp"
#include "gui/widgets/widgets.hpp"
#include "planner/forecast/explain.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {
namespace {

// It sorts by its figures, not by their text.
class PlanItem : public QTreeWidgetItem {
 public:
  PlanItem(const Job& job, const Choice& choice, std::size_t family, std::size_t rank) : family_(family) {
    const Prediction& prediction = choice.forecast.prediction;
    const Workload& workload = prediction.scenario.workload;
    const Bytes memory = prediction.memory.device;
    const std::optional<Seconds> time = run_time(choice.forecast);
    const std::optional<Usd> cost = run_cost(choice.forecast);
    add(describe_briefly(job, workload), static_cast<double>(rank));
    add(workload.layout.micro_batch, real(workload.layout.micro_batch));
    add(workload.layout.recompute, static_cast<double>(workload.layout.recompute));
    add(prediction.time.step, prediction.time.step.value());
    add(Percent{prediction.mfu}, prediction.mfu);
    add((prediction.tight ? msg::figure_tight : msg::verbatim)(memory), memory.value());
    add(shown_or(time), time.value_or(Seconds()).value());
    add(shown_or(cost), cost.value_or(Usd()).value());
    add(choice.verdict, static_cast<double>(rank));
    setToolTip(0, as_tooltip(say(describe_layout(workload))));
    setToolTip(columnCount() - 1, as_tooltip(say(choice.verdict)));
  }

  bool operator<(const QTreeWidgetItem& other) const override {
    const int column = treeWidget()->sortColumn();
    return figures_.at(column) < dynamic_cast<const PlanItem&>(other).figures_.at(column);
  }

  [[nodiscard]] std::size_t family() const { return family_; }

  std::shared_ptr<const Forecast> runner_up;

 private:
  void add(const Argument& words, double figure) {
    setText(static_cast<int>(figures_.size()), say(msg::verbatim(words)));
    figures_.push_back(figure);
  }

  std::size_t family_;
  std::vector<double> figures_;
};

}  // namespace

PlanTree::PlanTree(QBoxLayout* column) {
  setObjectName("plans");
  setHeaderLabels({App::tr("Layout"), App::tr("Micro-batch"), App::tr("Recompute"), App::tr("Step"), "MFU",
                   App::tr("Memory"), App::tr("Time"), App::tr("Cost"), App::tr("Why")});
  setFrameShape(NoFrame);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  sortByColumn(0, Qt::AscendingOrder);
  setSortingEnabled(true);
  column->addWidget(this);
  hide();
  connect(this, &QTreeWidget::itemSelectionChanged, this, [this] {
    if (const auto* item = dynamic_cast<const PlanItem*>(selectedItems().value(0)))
      on_select(item->family(), item->runner_up);
  });
  connect(this, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
    if (item->childCount() == 0) on_open(dynamic_cast<const PlanItem&>(*item).family());
    fit_height();
  });
  connect(this, &QTreeWidget::itemCollapsed, this, &PlanTree::fit_height);
  connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, &PlanTree::fit_height);
}

void PlanTree::show_choices(const Job& job, const std::vector<Choice>& choices) {
  const QSignalBlocker quiet(this);
  clear();
  for (std::size_t index = 0; index < choices.size(); ++index) {
    auto* item = new PlanItem(job, choices[index], index, index);
    item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
    addTopLevelItem(item);
    if (index == 0) setCurrentItem(item);
  }
  fit_columns();
  setVisible(!choices.empty());
}

void PlanTree::show_runners_up(const Job& job, std::size_t choice, const std::vector<Choice>& runners_up) {
  for (int row = 0; row < topLevelItemCount(); ++row) {
    auto& parent = dynamic_cast<PlanItem&>(*topLevelItem(row));
    if (parent.family() != choice || parent.childCount() > 0) continue;
    for (std::size_t rank = 0; rank < runners_up.size(); ++rank) {
      auto* item = new PlanItem(job, runners_up[rank], choice, rank);
      item->runner_up = std::make_shared<const Forecast>(runners_up[rank].forecast);
      parent.addChild(item);
    }
    parent.setChildIndicatorPolicy(QTreeWidgetItem::DontShowIndicatorWhenChildless);
  }
  fit_columns();
}

void PlanTree::fit_columns() {
  for (int index = 0; index + 1 < columnCount(); ++index) resizeColumnToContents(index);
  fit_height();
}

void PlanTree::fit_height() {
  int rows = 0;
  for (const QTreeWidgetItem* item = topLevelItem(0); item != nullptr; item = itemBelow(item)) ++rows;
  const QScrollBar* bar = horizontalScrollBar();
  setFixedHeight(header()->sizeHint().height() + rows * std::max(0, sizeHintForRow(0)) + 2 +
                 (bar->maximum() > 0 ? bar->sizeHint().height() : 0));
}

}  // namespace meshplan::gui
