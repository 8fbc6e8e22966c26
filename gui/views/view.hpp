#pragma once

#include <utility>

#include "gui/models/background.hpp"
#include "gui/models/outcome.hpp"
#include "gui/widgets/widgets.hpp"

namespace meshplan::gui {

// Changes the job.
using Apply = std::function<void(const JobEdits&)>;

// A tab of results. One that is hidden catches up when it is shown.
class View : public Sheet {
 public:
  void show_selection(const Selection& selection) {
    selection_ = selection;
    is_stale_ = true;
    if (isVisible()) catch_up();
  }

  [[nodiscard]] bool is_busy() const { return background_.is_busy(); }

  // Whether more is to come, beyond the answer, once the user stops editing.
  [[nodiscard]] virtual bool has_more_to_come() const { return false; }

 protected:
  virtual void refresh() {}

  [[nodiscard]] const Selection& selection() const { return selection_; }
  Background& background() { return background_; }

  void showEvent(QShowEvent* /*event*/) override { catch_up(); }

 private:
  void catch_up() {
    if (selection_.outcome && std::exchange(is_stale_, false)) refresh();
  }

  Selection selection_;
  bool is_stale_ = false;
  Background background_;
};

}  // namespace meshplan::gui
