// Pinned scenarios beside the current one.
#pragma once

#include "gui/views/view.hpp"

namespace meshplan::gui {

class CompareView : public View {
 public:
  // The window keeps the pinned cases, since a change of language makes this view anew.
  explicit CompareView(std::vector<Case>& pinned);

  void pin();

 protected:
  void refresh() override;

 private:
  std::vector<Case>& pinned_;
  QPushButton* unpin_;
  QLabel* words_;
  Table* table_;
};

}  // namespace meshplan::gui
