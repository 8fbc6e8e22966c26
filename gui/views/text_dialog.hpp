#pragma once

#include <QWidget>

namespace meshplan::gui {

// Shows what a command would print, without blocking the window.
void show_text(QWidget* parent, const QString& title, const std::string& words, const char* name);

}  // namespace meshplan::gui
