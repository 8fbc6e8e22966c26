// The answer in a sentence and four figures, over the views.
#pragma once

#include <QTabWidget>
#include <array>

#include "gui/views/compare_view.hpp"
#include "gui/views/map_view.hpp"
#include "gui/views/run_view.hpp"

namespace meshplan::gui {

enum class Tab : std::uint8_t { plans, memory, timeline, cluster, scaling, compare, run, map };
constexpr auto enum_names(Tab /*tag*/) {
  return names("plans", "memory", "timeline", "cluster", "scaling", "compare", "run", "map");
}

class Results : public QWidget {
 public:
  Results(const Apply& apply, const MapView::Adopt& adopt, std::vector<Case>& pinned);

  void show_outcome(std::shared_ptr<const Outcome> outcome);

  // The last good result stays, dimmed.
  void show_problem(const QString& message);

  void show_tab(Tab tab) { tabs_->setCurrentIndex(static_cast<int>(tab)); }
  [[nodiscard]] Tab tab() const { return static_cast<Tab>(tabs_->currentIndex()); }
  [[nodiscard]] QString title_of(Tab tab) const { return tabs_->tabText(static_cast<int>(tab)); }
  void pin_scenario();

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] bool is_busy() const;
  [[nodiscard]] bool has_more_to_come() const;
  [[nodiscard]] bool is_running() const { return run_->is_running(); }

  std::function<void()> on_select;

 private:
  struct Card {
    QFrame* frame;
    QLabel* name;
    QLabel* figure;
    QLabel* detail;
  };

  void select(std::size_t index, std::shared_ptr<const Forecast> runner_up = {});
  void show_answer();

  Selection selection_;
  QLabel* problem_;
  QFrame* veil_;
  QLabel* question_;
  QLabel* answer_;
  QLabel* more_;
  std::array<Card, 4> cards_{};
  QTabWidget* tabs_ = new QTabWidget;
  std::vector<View*> views_;
  CompareView* compare_;
  RunView* run_;
};

}  // namespace meshplan::gui
