// The best of each family, and why the others lost.
#pragma once

#include "gui/views/view.hpp"
#include "gui/widgets/picture.hpp"

namespace meshplan::gui {

class PlansView : public View {
 public:
  PlansView(Apply apply, const std::function<void(std::size_t)>& select);

 protected:
  void refresh() override;

 private:
  void show_choices();
  void show_remedies();

  Apply apply_;
  std::shared_ptr<const Outcome> shown_;
  Table* table_;
  QLabel* lost_;
  QVBoxLayout* remedies_ = new QVBoxLayout;
  Picture* steps_;
  QLabel* details_;
  QLabel* notes_;
};

}  // namespace meshplan::gui
