#include "gui/widgets/picture.hpp"

#include <QBuffer>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QToolTip>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "gui/i18n/words.hpp"
#include "gui/widgets/theme.hpp"
#include "gui/widgets/widgets.hpp"
#include "report/format/labels.hpp"

namespace meshplan::gui {
namespace {

// Saved pictures have this many pixels for each one of the layout.
constexpr double kSavedDensity = 2;

QFont sized(QFont font, double size, bool bold) {
  font.setPixelSize(static_cast<int>(size));
  font.setBold(bold);
  return font;
}

QPointF point_of(chart::Point point) { return {point.x, point.y}; }

void paint_text(QPainter& painter, const chart::Shape& shape, const QFont& font) {
  const QString text = say(shape.text);
  painter.setFont(sized(font, shape.size, shape.bold));
  const double width = QFontMetricsF(painter.font()).horizontalAdvance(text);
  painter.drawText(point_of(shape.points.front()) +
                       QPointF(-width * static_cast<int>(shape.anchor) / 2, chart::kBaseline * shape.size),
                   text);
}

void paint_drawing(QPainter& painter, const chart::Drawing& drawing, const QFont& font) {
  using Kind = chart::Shape::Kind;
  for (const chart::Shape& shape : drawing.shapes) {
    QColor colour = colour_of(shape.ink);
    colour.setAlphaF(static_cast<float>(shape.opacity));
    const QPointF first = point_of(shape.points.front());
    if (shape.kind == Kind::box) {
      // Filling whole pixels is sharp, and several times as fast.
      painter.fillRect(QRect(first.toPoint(), point_of(shape.points.back()).toPoint() - QPoint(1, 1)),
                       colour);
      continue;
    }
    painter.setRenderHint(QPainter::Antialiasing, shape.ink != chart::Ink::grid);
    QPolygonF points;
    for (const chart::Point point : shape.points) points << point_of(point);
    const bool is_filled = shape.kind == Kind::area || shape.kind == Kind::dot;
    painter.setPen(is_filled ? QPen(Qt::NoPen)
                             : QPen(colour, shape.size, shape.dashed ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(colour);
    if (shape.kind == Kind::line) painter.drawPolyline(points);
    if (shape.kind == Kind::area) painter.drawPolygon(points);
    if (shape.kind == Kind::dot) painter.drawEllipse(first, shape.size, shape.size);
    if (shape.kind == Kind::text) paint_text(painter, shape, font);
  }
}

QImage image_of(const chart::Drawing& drawing, const QFont& font) {
  QImage image((QSizeF(drawing.width, drawing.height) * kSavedDensity).toSize(), QImage::Format_RGB32);
  image.setDevicePixelRatio(kSavedDensity);
  image.fill(colour_of(chart::Ink::paper));
  QPainter painter(&image);
  paint_drawing(painter, drawing, font);
  painter.end();
  return image;
}

}  // namespace

std::string png_of(const QImage& image) {
  QBuffer bytes;
  if (!image.save(&bytes, "PNG")) throw Error(msg::app_picture_too_large());
  return bytes.data().toStdString();
}

Picture::Picture(QBoxLayout* box, const char* name) {
  setObjectName(name);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  setFixedHeight(1);
  box->addWidget(this, 0, Qt::AlignTop);
  hide();
}

void Picture::show_drawing(Draw draw) {
  draw_ = std::move(draw);
  cursor_ = -1;
  setVisible(static_cast<bool>(draw_));
  redraw();
}

void Picture::update_drawing(Draw draw) {
  const int cursor = cursor_;
  show_drawing(std::move(draw));
  cursor_ = cursor;
}

void Picture::show_chart(const chart::Chart& described, double most_height) {
  setAccessibleName(say(std::visit([](const auto& each) { return each.title; }, described)));
  show_drawing([described, most_height](chart::Canvas canvas) {
    canvas.height = natural_height(described);
    if (std::holds_alternative<chart::Plot>(described)) canvas.height = std::min(canvas.height, most_height);
    return draw(described, canvas);
  });
}

chart::Canvas Picture::canvas() const {
  return {real(width()), real(height()),
          [metrics = QFontMetricsF(sized(font(), chart::kTextSize, false))](const Message& text) {
            return metrics.horizontalAdvance(say(text));
          }};
}

void Picture::redraw() {
  drawing_.reset();
  if (isVisible()) static_cast<void>(drawing());
  update();
}

const chart::Drawing& Picture::drawing() {
  if (drawing_) return *drawing_;
  const chart::Drawing& made = drawing_.emplace(draw_ ? draw_(canvas()) : chart::Drawing());
  setFixedHeight(std::max(1, static_cast<int>(made.height)));
  return made;
}

void Picture::save(const std::filesystem::path& path) {
  chart::Drawing whole = whole_drawing();
  if (fold(path.extension().string()) != ".svg") return write_file(path, png_of(image_of(whole, font())));
  for (chart::Shape& shape : whole.shapes) {
    if (!shape.text.empty()) shape.text = msg::verbatim(say(shape.text).toStdString());
  }
  write_file(path, to_svg(whole, theme()));
}

void Picture::ask_and_save() {
  const auto path = ask_to_save(this, App::tr("Save the chart"), objectName().toStdString() + ".png",
                                "PNG (*.png);;SVG (*.svg)");
  if (!path.empty()) attempt(this, [&] { save(path); });
}

void Picture::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_drawing(painter, drawing(), font());
  if (!hasFocus()) return;
  painter.setBrush(Qt::NoBrush);
  painter.setPen(colour_of(chart::Ink::grid));
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
  painter.setPen(QPen(colour_of(chart::Ink::text), 2));
  const auto marked = std::ranges::find(drawing().shapes, cursor_, &chart::Shape::id);
  if (cursor_ < 0 || marked == drawing().shapes.end()) return;
  if (marked->kind == chart::Shape::Kind::box)
    return painter.drawRect(QRectF(point_of(marked->points.front()), point_of(marked->points.back())));
  painter.drawEllipse(point_of(marked->points.front()), 13, 13);
}

void Picture::resizeEvent(QResizeEvent* /*event*/) {
  if (drawing_ && drawing_->width != width()) redraw();
}

Message Picture::tip_at(chart::Point at) {
  const chart::Shape* shape = drawing().hit(at);
  setCursor(shape != nullptr && shape->id >= 0 && on_pick ? Qt::PointingHandCursor : Qt::ArrowCursor);
  return shape != nullptr ? shape->text : Message();
}

void Picture::mouseMoveEvent(QMouseEvent* event) {
  QToolTip::showText(event->globalPosition().toPoint(),
                     as_tooltip(say(tip_at({event->position().x(), event->position().y()}))), this);
}

void Picture::mousePressEvent(QMouseEvent* event) {
  const chart::Shape* shape = drawing().hit({event->position().x(), event->position().y()});
  if (event->button() == Qt::LeftButton && shape != nullptr && shape->id >= 0 && on_pick) on_pick(shape->id);
}

void Picture::keyPressEvent(QKeyEvent* event) {
  std::set<int> ids;
  for (const chart::Shape& shape : drawing().shapes) {
    if (shape.id >= 0 && on_pick) ids.insert(shape.id);
  }
  const int key = event->key();
  if (ids.contains(cursor_) && (key == Qt::Key_Return || key == Qt::Key_Space)) return on_pick(cursor_);
  if (ids.empty() || (key != Qt::Key_Left && key != Qt::Key_Right)) return QWidget::keyPressEvent(event);
  if (key == Qt::Key_Right) {
    cursor_ = cursor_ < *ids.rbegin() ? *ids.upper_bound(cursor_) : *ids.begin();
  } else {
    cursor_ = cursor_ > *ids.begin() ? *std::prev(ids.lower_bound(cursor_)) : *ids.rbegin();
  }
  const chart::Shape& marked = *std::ranges::find(drawing().shapes, cursor_, &chart::Shape::id);
  QToolTip::showText(mapToGlobal(point_of(marked.points.front()).toPoint()), as_tooltip(say(marked.text)),
                     this);
  update();
}

void Picture::contextMenuEvent(QContextMenuEvent* event) {
  QMenu menu;
  menu.addAction(App::tr("Save the chart…"), this, &Picture::ask_and_save);
  menu.exec(event->globalPos());
}

}  // namespace meshplan::gui
