// The best layout of each family, which opens into its runners-up.
#pragma once

#include <QBoxLayout>
#include <QTreeWidget>

#include "planner/search/plan.hpp"

namespace meshplan::gui {

class PlanTree : public QTreeWidget {
 public:
  explicit PlanTree(QBoxLayout* column);

  void show_choices(const Job& job, const std::vector<Choice>& choices);
  void show_runners_up(const Job& job, std::size_t choice, const std::vector<Choice>& runners_up);

  // The runner-up is null for the choice itself.
  std::function<void(std::size_t choice, std::shared_ptr<const Forecast> runner_up)> on_select;
  std::function<void(std::size_t choice)> on_open;  // It is called where the runners-up are not known yet.

 private:
  void fit_columns();
  void fit_height();
};

}  // namespace meshplan::gui
