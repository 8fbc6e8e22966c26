#include "gui/views/timeline_view.hpp"
#include "report/format/labels.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QScrollArea>
#include <algorithm>
#include <cmath>

namespace meshplan::gui {
namespace {

constexpr double kZoomStep = 1.4;
// Qt reports a notch of the wheel as this many eighths of a degree.
constexpr double kWheelNotch = 120;
// Zooming stops at this share of the step, since ticks lack the digits to tell closer times apart.
constexpr double kNarrowestShare = 1e-6;

}  // namespace

void TimelineView::show_timeline(std::shared_ptr<const TimelineChart> timeline) {
  timeline_ = std::move(timeline);
  picked_.reset();
  if (on_select) on_select({});
  if (!timeline_) return show_drawing({});
  shown_ = timeline_->whole();
  show_drawing([this](chart::Canvas canvas) {
    drawn_ = visibleRegion().boundingRect();
    canvas.height = drawn_.height();
    return timeline_->draw(canvas, shown_, drawn_.top(), picked_);
  });
}

void TimelineView::move_to(Seconds from, Seconds length) {
  shown_.from = std::clamp(from, Seconds(), timeline_->whole().to - length);
  shown_.to = shown_.from + length;
  redraw();
}

void TimelineView::zoom(double factor, double x) {
  const Seconds whole = timeline_->whole().to;
  const Seconds before = shown_.to - shown_.from;
  const Seconds length = std::clamp(before / factor, whole * kNarrowestShare, whole);
  const Seconds pivot = timeline_->time_at(canvas(), shown_, x);
  move_to(pivot - (pivot - shown_.from) * (length / before), length);
}

void TimelineView::pan(double pixels) {
  const Seconds shift =
      timeline_->time_at(canvas(), shown_, pixels) - timeline_->time_at(canvas(), shown_, 0);
  move_to(shown_.from + shift, std::min(shown_.to - shown_.from, timeline_->whole().to));
}

chart::Drawing TimelineView::whole_drawing() { return timeline_->draw(canvas(), shown_); }

Message TimelineView::tip_at(chart::Point at) {
  Message tip;
  if (const auto pick = timeline_->pick_at(canvas(), shown_, at)) {
    for (const Message& line : timeline_->describe(*pick)) tip = separated(msg::stacked, {tip, line});
  }
  return tip;
}

void TimelineView::select(std::optional<TimelineChart::Pick> pick) {
  picked_ = pick;
  if (on_select) on_select(pick ? timeline_->describe(*pick) : Messages());
  redraw();
}

// It returns false for a key that has nothing to do with the selection.
bool TimelineView::move_selection(int key) {
  const int spans = static_cast<int>(key == Qt::Key_Period) - static_cast<int>(key == Qt::Key_Comma);
  const int tracks = static_cast<int>(key == Qt::Key_Down) - static_cast<int>(key == Qt::Key_Up);
  if (spans == 0 && (!picked_ || (tracks == 0 && key != Qt::Key_F))) return false;
  TimelineChart::Pick pick;
  if (picked_) pick = tracks != 0 ? timeline_->across(*picked_, tracks) : timeline_->along(*picked_, spans);
  select(pick);
  const Span& span = timeline_->span_of(pick);
  const Seconds length =
      std::min(key == Qt::Key_F ? kZoomStep * (span.end - span.start) : shown_.to - shown_.from,
               timeline_->whole().to);
  if (key == Qt::Key_F || span.end <= shown_.from || span.start >= shown_.to)
    move_to((span.start + span.end - length) / 2, length);
  // A sheet scrolls its content inside a viewport.
  if (auto* sheet = qobject_cast<QScrollArea*>(parentWidget()->parentWidget()->parentWidget()))
    sheet->ensureVisible(0, y() + static_cast<int>(timeline_->y_of(canvas(), pick)));
  return true;
}

void TimelineView::paintEvent(QPaintEvent* event) {
  if (!drawn_.contains(visibleRegion().boundingRect())) redraw();
  Picture::paintEvent(event);
}

// A plain wheel is left to scroll the lanes.
void TimelineView::wheelEvent(QWheelEvent* event) {
  const QPoint delta = event->angleDelta();
  if (event->modifiers().testFlag(Qt::ControlModifier))
    return zoom(std::pow(kZoomStep, delta.y() / kWheelNotch), event->position().x());
  if (std::abs(delta.x()) > std::abs(delta.y())) return pan(-delta.x());
  event->ignore();
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  grip_ = event->position().x();
  pressed_ = event->pos();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton &&
      (event->pos() - pressed_).manhattanLength() < QApplication::startDragDistance())
    select(timeline_->pick_at(canvas(), shown_, {event->position().x(), event->position().y()}));
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton)) return Picture::mouseMoveEvent(event);
  pan(grip_ - event->position().x());
  grip_ = event->position().x();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  zoom(kZoomStep * kZoomStep * kZoomStep, event->position().x());
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
  const auto is = [&](std::initializer_list<int> keys) { return std::ranges::count(keys, event->key()) > 0; };
  if (is({Qt::Key_W, Qt::Key_Plus, Qt::Key_Equal})) return zoom(kZoomStep, width() / 2.0);
  if (is({Qt::Key_S, Qt::Key_Minus})) return zoom(1 / kZoomStep, width() / 2.0);
  if (is({Qt::Key_A, Qt::Key_Left})) return pan(-width() / 8.0);
  if (is({Qt::Key_D, Qt::Key_Right})) return pan(width() / 8.0);
  if (is({Qt::Key_0, Qt::Key_Home})) return move_to(Seconds(), timeline_->whole().to);
  if (is({Qt::Key_Escape})) return select({});
  if (!move_selection(event->key())) Picture::keyPressEvent(event);
}

}  // namespace meshplan::gui
