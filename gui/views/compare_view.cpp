#include "gui/views/compare_view.hpp"

#include "gui/i18n/words.hpp"
#include "report/commands/what_if.hpp"

namespace meshplan::gui {

CompareView::CompareView(std::vector<Case>& pinned) : pinned_(pinned) {
  QHBoxLayout* row = make_row(column());
  make_button(row, App::tr("Pin this scenario"), "pin", [this] { pin(); });
  unpin_ = make_button(row, App::tr("Remove the last pin"), "unpin", [this] {
    pinned_.pop_back();
    refresh();
  });
  row->addStretch(1);
  words_ = make_label(column(), Role::plain, {}, "differences");
  table_ = new Table(column(), "comparison");
}

void CompareView::pin() {
  if (selection().forecast() == nullptr) return;
  pinned_.push_back(
      {"#" + std::to_string(pinned_.size() + 1), selection().outcome->job(), *selection().forecast()});
  refresh();
}

void CompareView::refresh() {
  std::vector<Case> cases = pinned_;
  if (const Forecast* forecast = selection().forecast())
    cases.push_back({App::tr("the current job").toStdString(), selection().outcome->job(), *forecast});
  unpin_->setEnabled(!pinned_.empty());
  table_->show_rows(cases.empty() ? std::vector<Row>() : comparison_rows(cases));
  if (pinned_.empty())
    return set_text(words_, App::tr("Pin this scenario, then change the job to see what differs."));
  set_sentences(words_, explain_differences(cases));
}

}  // namespace meshplan::gui
