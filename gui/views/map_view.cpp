#include "gui/views/map_view.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/messages/report.hpp"
#include "gui/i18n/words.hpp"
#include "gui/models/suggested_values.hpp"
#include "report/charts/map_chart.hpp"

namespace meshplan::gui {
namespace {

// More values than this leave no room for a cell's figures.
constexpr std::size_t kMostValues = 12;

}  // namespace

MapView::MapView(Adopt adopt) : adopt_(std::move(adopt)) {
  add_side(down_, App::tr("Down"), "map down", "training.seq_len");
  add_side(across_, App::tr("Across"), "map across", "layout.micro_batch");
  status_ = make_label(column(), Role::faint, {}, "map status");
  picture_ = new Picture(column(), "map");
  picture_->setAccessibleName(App::tr("What if"));
  picture_->on_pick = [this](int id) {
    adopt_(varied(shown_->document, sweep_->variations, sweep_->rows.at(id).values));
  };
}

void MapView::add_side(Side& side, const QString& title, const char* name, const char* key) {
  constexpr int kTitleWidth = 50;
  QHBoxLayout* row = make_row(column());
  QLabel* label = make_label(row, Role::faint, title);
  label->setBuddy(side.key);
  label->setFixedWidth(kTitleWidth);
  for (const JobKey& each : job_keys()) {
    if (each.label != nullptr)
      side.key->addItem(say(Message(*each.label, {})) + " · " + text_of(each.path), text_of(each.path));
  }
  side.key->setObjectName(name);
  side.key->setCurrentIndex(side.key->findData(key));
  side.values->setObjectName(QString(name) + " values");
  side.values->setProperty("role", "on paper");
  side.values->setAccessibleName(App::tr("Values, with commas between them"));
  row->addWidget(side.key);
  row->addWidget(side.values, 1);
  connect(side.key, &QComboBox::activated, this, [this, values = side.values] {
    values->clear();
    values->setPlaceholderText({});
    fill();
  });
  connect(side.values, &QLineEdit::editingFinished, this, &MapView::fill);
}

// The suggestions stand as the field's placeholder, and stay while the job changes in the map's keys alone.
Variation MapView::variation_of(const Side& side) const {
  const std::string key = side.key->currentData().toString().toStdString();
  if (side.values->placeholderText().isEmpty())
    side.values->setPlaceholderText(
        text_of(fmt::format("{}", fmt::join(suggested_values(*find_job_key(key), *shown_), ", "))));
  const QString typed =
      side.values->text().trimmed().isEmpty() ? side.values->placeholderText() : side.values->text();
  if (typed.isEmpty()) throw InputError(msg::map_needs_values(key));
  Variation variation = read_variation(key + "=" + typed.toStdString());
  if (variation.values.size() > kMostValues) throw InputError(msg::map_too_many_values(kMostValues));
  return variation;
}

void MapView::refresh() {
  if (std::exchange(shown_, selection().outcome) == selection().outcome) return;
  if (sweep_ && rest_ == to_yaml(varied(shown_->document, sweep_->variations, {"null", "null"}))) return;
  for (const Side* side : {&down_, &across_}) side->values->setPlaceholderText({});
  sweep_.reset();
  fill();
}

void MapView::show_map() {
  picture_->update_drawing(
      [sweep = sweep_](const chart::Canvas& canvas) { return draw_map(*sweep, canvas); });
}

void MapView::fill() {
  const auto fail = [this](const InputError& error) {
    background().stop();
    sweep_.reset();
    picture_->show_drawing({});
    set_text(status_, say(error.message()));
  };
  if (!shown_) return;
  try {
    const std::vector variations{variation_of(down_), variation_of(across_)};
    if (sweep_ && sweep_->variations == variations) return;
    rest_ = to_yaml(varied(shown_->document, variations, {"null", "null"}));
    sweep_ = std::make_shared<Sweep>(
        Sweep{variations, std::vector<SweepRow>(variations[0].values.size() * variations[1].values.size())});
  } catch (const InputError& error) {
    return fail(error);
  }
  set_text(status_, App::tr("Each cell is planned on its own. Click one to make it the job."));
  show_map();
  background().start(
      [this, outcome = shown_, variations = sweep_->variations](const std::stop_token& stop,
                                                                const auto& post) {
        sweep(outcome->document, variations, outcome->job().catalogue, {.stop = stop},
              [&](std::size_t index, const SweepRow& row) {
                post([this, index, row] {
                  sweep_->rows.at(index) = row;
                  show_map();
                });
              });
      },
      fail);
}

}  // namespace meshplan::gui
