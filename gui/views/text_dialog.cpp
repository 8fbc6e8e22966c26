#include "gui/views/text_dialog.hpp"

#include <QDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace meshplan::gui {

void show_text(QWidget* parent, const QString& title, const std::string& words, const char* name) {
  constexpr QSize kSize(820, 480);
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  auto* text = new QPlainTextEdit(QString::fromStdString(words));
  text->setObjectName(name);
  text->setReadOnly(true);
  text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  (new QVBoxLayout(dialog))->addWidget(text);
  dialog->resize(kSize);
  dialog->show();
}

}  // namespace meshplan::gui
