#include "gui/views/results.hpp"

#include "gui/i18n/words.hpp"
#include "gui/views/plans_view.hpp"
#include "gui/views/scaling_view.hpp"
#include "gui/views/step_views.hpp"
#include "planner/forecast/explain.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {

Results::Results(const Apply& apply, const MapView::Adopt& adopt, std::vector<Case>& pinned)
    : compare_(new CompareView(pinned)), run_(new RunView(apply)) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  auto* outer = new QVBoxLayout(this);
  outer->setContentsMargins(14, 6, 8, 0);
  problem_ = make_label(outer, Role::banner, {}, "problem");
  auto* layers = new QGridLayout;
  outer->addLayout(layers, 1);
  auto* body = new QWidget;
  layers->addWidget(body, 0, 0);
  layers->addWidget(veil_ = new QFrame, 0, 0);
  veil_->setObjectName("veil");
  veil_->setAttribute(Qt::WA_TransparentForMouseEvents);
  veil_->hide();
  auto* column = new QVBoxLayout(body);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(3);
  question_ = make_label(column, Role::faint, {}, "question");
  answer_ = make_label(column, Role::title, App::tr("Planning…"), "answer");
  more_ = make_label(column, Role::plain, {}, "more");
  QHBoxLayout* row = make_row(column);
  row->setSpacing(8);
  for (Card& card : cards_) {
    auto* inside = new QVBoxLayout(card.frame = new QFrame);
    card.frame->setProperty("role", "card");
    inside->setSpacing(0);
    inside->setContentsMargins(10, 3, 10, 3);
    QHBoxLayout* first = make_row(inside);
    first->setSpacing(8);
    card.figure = make_label(first, Role::figure, {}, "figure");
    card.name = make_label(first);
    card.figure->setWordWrap(false);
    card.name->setWordWrap(false);
    first->addStretch(1);
    card.detail = make_label(inside, Role::faint);
    row->addWidget(card.frame, 1);
    card.frame->hide();
  }
  column->addWidget(tabs_, 1);
  views_ = {new PlansView(apply, std::bind_front(&Results::select, this)),
            new MemoryView,
            new StepView,
            new ClusterView,
            new ScalingView(apply),
            compare_,
            run_,
            new MapView(adopt)};
  const QStringList titles{App::tr("Plans"),   App::tr("Memory"),  App::tr("Timeline"), App::tr("Cluster"),
                           App::tr("Scaling"), App::tr("Compare"), App::tr("Run"),      App::tr("What if")};
  for (View* view : views_) tabs_->addTab(view, titles[tabs_->count()]);
}

void Results::show_outcome(std::shared_ptr<const Outcome> outcome) {
  selection_.outcome = std::move(outcome);
  show_problem({});
  select(0);
}

void Results::show_problem(const QString& message) {
  set_text(problem_, message);
  veil_->setVisible(!message.isEmpty());
  if (!selection_.outcome) answer_->setVisible(message.isEmpty());
}

void Results::select(std::size_t index, std::shared_ptr<const Forecast> runner_up) {
  selection_.runner_up = std::move(runner_up);
  selection_.index = index;
  show_answer();
  for (View* view : views_) view->show_selection(selection_);
  if (on_select) on_select();
}

void Results::show_answer() {
  const Capacity& capacity = selection_.outcome->capacity;
  const Forecast* forecast = capacity.is_answered() ? selection_.forecast() : nullptr;
  set_text(question_, say(capacity.nearest.empty() ? headline(capacity.job) : describe_work(capacity.asked)));
  Messages more = describe_nearest(capacity);
  if (forecast == nullptr) {
    set_text(answer_, say(more.empty() ? capacity.plan.shortfall : msg::nearest_no_cluster()));
  } else if (selection_.is_recommended()) {
    set_text(answer_, say(recommendation(capacity.job, *forecast)));
  } else {
    set_text(answer_, App::tr("Not the recommendation: %1")
                          .arg(say(describe_layout(forecast->prediction.scenario.workload))));
  }
  if (capacity.chosen) more.push_back(describe_choice(capacity, *capacity.chosen));
  set_sentences(more_, more);
  const std::vector<FigureCard> figures =
      forecast != nullptr ? figure_cards(capacity.job, *forecast) : std::vector<FigureCard>();
  for (std::size_t i = 0; const Card& card : cards_) {
    card.frame->setVisible(i < figures.size());
    if (i == figures.size()) continue;
    set_text(card.name, say(figures[i].name));
    set_text(card.figure, say(figures[i].figure));
    set_text(card.detail, say(figures[i].detail));
    ++i;
  }
}

void Results::pin_scenario() {
  show_tab(Tab::compare);
  compare_->pin();
}

bool Results::is_busy() const { return std::ranges::any_of(views_, &View::is_busy); }

bool Results::has_more_to_come() const { return std::ranges::any_of(views_, &View::has_more_to_come); }

}  // namespace meshplan::gui
