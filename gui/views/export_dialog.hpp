// Launch files, shown before they are written.
#pragma once

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>
#include <optional>

#include "gui/models/background.hpp"
#include "gui/widgets/widgets.hpp"
#include "planner/export/export.hpp"

namespace meshplan::gui {

class ExportDialog : public QDialog {
 public:
  // Paths start from `folder`.
  ExportDialog(QWidget* parent, Value document, Catalogue catalogue, std::filesystem::path folder);

 private:
  void preview();
  void show_export(const Export& result);
  void write();

  Value document_;
  Catalogue catalogue_;
  std::filesystem::path folder_;
  QComboBox* trainer_ = new QComboBox;
  QComboBox* launcher_ = new QComboBox;
  QLineEdit* script_ = new QLineEdit;
  QLineEdit* data_ = new QLineEdit;
  QLineEdit* output_ = new QLineEdit("launch");
  QTabBar* files_ = new QTabBar;
  QPlainTextEdit* text_ = new QPlainTextEdit;
  QLabel* summary_;
  QLabel* notes_;
  QPushButton* write_;
  std::optional<Export> export_;
  Background background_;
};

}  // namespace meshplan::gui
