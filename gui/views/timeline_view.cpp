#include "gui/views/timeline_view.hpp"

#include <QKeyEvent>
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
  if (!timeline_) return show_drawing({});
  shown_ = timeline_->whole();
  show_drawing([this](chart::Canvas canvas) {
    drawn_ = visibleRegion().boundingRect();
    canvas.height = drawn_.height();
    return timeline_->draw(canvas, shown_, drawn_.top());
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

Message TimelineView::tip_at(chart::Point at) { return timeline_->describe_at(canvas(), shown_, at); }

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

void TimelineView::mousePressEvent(QMouseEvent* event) { grip_ = event->position().x(); }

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
  Picture::keyPressEvent(event);
}

}  // namespace meshplan::gui
