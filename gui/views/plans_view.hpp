// The best of each family, why the others lost, and the changes that are one click away.
#pragma once

#include "gui/views/view.hpp"
#include "gui/widgets/picture.hpp"
#include "gui/widgets/plan_tree.hpp"

namespace meshplan::gui {

class PlansView : public View {
 public:
  PlansView(Apply apply, decltype(PlanTree::on_select) select);

  [[nodiscard]] bool has_more_to_come() const override { return idle_.isActive() || offering_.is_busy(); }

 protected:
  void refresh() override;

 private:
  void show_outcome();
  void show_details();
  void show_remedies(const Capacity& capacity);
  void find_offers();
  void find_runners_up();

  Apply apply_;
  std::shared_ptr<const Outcome> shown_;
  std::vector<std::size_t> opened_;  // These families wait for their runners-up.
  PlanTree* tree_;
  QLabel* lost_;
  QVBoxLayout* remedies_ = new QVBoxLayout;
  Picture* steps_;
  QLabel* details_;
  QLabel* notes_;
  QTimer idle_;
  Background offering_;
};

}  // namespace meshplan::gui
