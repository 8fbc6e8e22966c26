// Any two keys against each other, with a plan for each pair of values.
#pragma once

#include <QComboBox>
#include <QLineEdit>

#include "gui/views/view.hpp"
#include "gui/widgets/picture.hpp"

namespace meshplan::gui {

class MapView : public View {
 public:
  // Makes a document the job, as one edit.
  using Adopt = std::function<void(const Value&)>;

  explicit MapView(Adopt adopt);

 protected:
  void refresh() override;

 private:
  struct Side {
    QComboBox* key = new QComboBox;
    QLineEdit* values = new QLineEdit;
  };

  void add_side(Side& side, const QString& title, const char* name, const char* key);
  [[nodiscard]] Variation variation_of(const Side& side) const;
  void fill();
  void show_map();

  Adopt adopt_;
  Side down_;
  Side across_;
  QLabel* status_ = nullptr;
  Picture* picture_ = nullptr;
  std::shared_ptr<const Outcome> shown_;
  std::shared_ptr<Sweep> sweep_;
  std::string rest_;  // It is the job without the map's keys, which a click on a cell leaves the same.
};

}  // namespace meshplan::gui
