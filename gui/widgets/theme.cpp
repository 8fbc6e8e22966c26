#include "gui/widgets/theme.hpp"

#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QPixmap>

namespace meshplan::gui {
namespace {

chart::Theme current_theme = chart::Theme::light;

// The words with an @ stand for the theme's colours.
constexpr const char* kStyleSheet = R"(
QLabel[role="title"] { font-size: 16px; font-weight: 600; }
QLabel[role="section"] { font-weight: 600; color: @accent; padding-top: 8px; }
QLabel[role="figure"] { font-size: 17px; font-weight: 600; }
QLabel[role="faint"] { color: @faint; }
QLabel[role="warning"] { color: @alarm; }
QLabel[role="banner"] { border: 1px solid @alarm; border-left-width: 5px; border-radius: 4px; padding: 6px; }
QFrame[role="card"] { background: @side; border-radius: 8px; }
QLineEdit[role="on paper"] { border: 1px solid @grid; border-radius: 3px; padding: 2px; }
QLineEdit[role="on paper"]:focus { border-color: @accent; }
QLineEdit[wrong="true"], QComboBox[wrong="true"] { border: 2px solid @alarm; border-radius: 3px; }
QToolButton[role="fold"] { border: 1px solid transparent; color: @faint; }
QToolButton[role="fold"]:focus { border-color: @accent; }
QTabWidget::pane { border: 0; border-top: 1px solid @grid; }
QTabBar::tab { padding: 5px 14px; color: @faint; border-bottom: 3px solid transparent; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar::tab:selected:focus, QTabBar::tab:hover { background: @side; }
QTreeView::item { padding: 3px 6px 3px 0; }
QHeaderView { background: @paper; }
QHeaderView::section { background: @paper; color: @faint; border: 0; border-bottom: 1px solid @grid; padding: 4px 6px; }
QProgressBar { border: 0; background: @grid; max-height: 6px; }
QProgressBar::chunk { background: @accent; }
QFrame#veil { background: @veil; }
QToolBar { border: 0; border-bottom: 1px solid @grid; spacing: 4px; padding: 2px 6px; }
QSplitter::handle { background: @grid; }
)";

}  // namespace

chart::Theme theme() { return current_theme; }

QColor colour_of(chart::Ink ink) { return QColor::fromRgb(rgb_of(ink, current_theme)); }

void set_theme(chart::Theme theme) {
  using enum chart::Ink;
  current_theme = theme;
  const bool is_light = theme == chart::Theme::light;
  const QColor side = is_light ? QColor(0xf3f5f8) : QColor(0x292f38);
  // The charts' vermilion is too pale for small text on white.
  const QColor alarm = is_light ? QColor(0xb34700) : colour_of(vermilion).lighter(115);
  QPalette palette(is_light ? side : side.lighter(125), side);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colour_of(text));
    palette.setColor(QPalette::Disabled, role, colour_of(grey));
  }
  for (const auto role : {QPalette::Base, QPalette::ToolTipBase}) palette.setColor(role, colour_of(paper));
  palette.setColor(QPalette::AlternateBase, side);
  palette.setColor(QPalette::PlaceholderText, colour_of(faint));
  palette.setColor(QPalette::Highlight, QColor::fromRgb(rgb_of(blue, chart::Theme::light)));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  QString sheet = kStyleSheet;
  for (const auto& [name, colour] : {std::pair{"@paper", colour_of(paper)},
                                     {"@side", side},
                                     {"@text", colour_of(text)},
                                     {"@faint", colour_of(faint)},
                                     {"@grid", colour_of(grid)},
                                     {"@accent", colour_of(is_light ? blue : sky)},
                                     {"@alarm", alarm}})
    sheet.replace(name, colour.name());
  sheet.replace("@veil", "#a8" + colour_of(paper).name().mid(1));
  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::setPalette(palette);
  qApp->setStyleSheet(sheet);
}

// As gui/meshplan.svg, which Qt reads only with a plugin.
QIcon app_icon() {
  QPixmap pixels(128, 128);
  pixels.fill(Qt::transparent);
  QPainter painter(&pixels);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(0x1f242b));
  painter.drawRoundedRect(4, 4, 120, 120, 24, 24);
  for (int stage = 0; stage < 3; ++stage) {
    painter.setBrush(QColor(0x56b4e9));
    painter.drawRoundedRect(18 + 12 * stage, 24 + 29 * stage, 20, 22, 4, 4);
    painter.setBrush(QColor(0xe69f00));
    painter.drawRoundedRect(86 - 10 * stage, 24 + 29 * stage, 24, 22, 4, 4);
  }
  painter.end();
  return {pixels};
}

}  // namespace meshplan::gui
