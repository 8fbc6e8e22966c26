// More or fewer nodes, and other clusters.
#pragma once

#include "gui/views/view.hpp"
#include "gui/widgets/picture.hpp"
#include "planner/capacity/scaling.hpp"

namespace meshplan::gui {

class ScalingView : public View {
 public:
  explicit ScalingView(Apply apply);

 protected:
  void refresh() override;

 private:
  void show_scaling(const std::shared_ptr<const Scaling>& scaling, Count nodes);
  void show_frontier(const std::shared_ptr<const Capacity>& space, const Cluster& own);

  Apply apply_;
  std::shared_ptr<const Outcome> shown_;
  QLabel* status_;
  Picture* scaling_;
  Picture* frontier_;
  QLabel* advice_;
  Table* sizes_;
};

}  // namespace meshplan::gui
