#pragma once

#include <QColor>
#include <QIcon>

#include "report/charts/drawing.hpp"

namespace meshplan::gui {

// Of the whole application.
void set_theme(chart::Theme theme);
chart::Theme theme();

QColor colour_of(chart::Ink ink);
QIcon app_icon();

}  // namespace meshplan::gui
