#include "gui/views/diagnosis_dialog.hpp"

#include <QDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QVBoxLayout>

#include "planner/diagnosis/diagnose.hpp"
#include "report/commands/diagnosis.hpp"

namespace meshplan::gui {

bool show_diagnosis(QWidget* parent, const std::filesystem::path& file, const std::filesystem::path& job,
                    const Catalogue& catalogue) {
  constexpr QSize kSize(820, 480);
  if (JobEvidence evidence; !is_regular_file(file) || !read_evidence(file, evidence)) return false;
  std::vector<std::string> files{file.string()};
  if (!job.empty()) files.push_back(job.string());
  const QString words = QString::fromStdString(to_text(diagnose(files, catalogue), Colour::off));
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QString::fromStdString(file.filename().string()));
  auto* text = new QPlainTextEdit(words);
  text->setObjectName("diagnosis");
  text->setReadOnly(true);
  text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  (new QVBoxLayout(dialog))->addWidget(text);
  dialog->resize(kSize);
  dialog->show();
  return true;
}

}  // namespace meshplan::gui
