#include "gui/views/export_dialog.hpp"

#include <QFontDatabase>
#include <QFormLayout>
#include <QMessageBox>

#include "gui/i18n/words.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/targets/target.hpp"

namespace meshplan::gui {

ExportDialog::ExportDialog(QWidget* parent, Value document, Catalogue catalogue, std::filesystem::path folder)
    : QDialog(parent),
      document_(std::move(document)),
      catalogue_(std::move(catalogue)),
      folder_(std::move(folder)) {
  setWindowTitle(App::tr("Export launch files"));
  resize(900, 640);
  trainer_->addItem(App::tr("Auto"), "");
  launcher_->addItem(App::tr("None: start it on each node"), "");
  for (const Target& target : all_targets())
    (target.kind == TargetKind::trainer ? trainer_ : launcher_)
        ->addItem(text_of(target.name + " · " + target.written_for), text_of(target.name));

  script_->setPlaceholderText(App::tr("Your own training script, if any"));
  data_->setPlaceholderText(App::tr("For a trainer that loads it"));
  auto* column = new QVBoxLayout(this);
  auto* form = new QFormLayout;
  column->addLayout(form);
  for (const auto& [label, name, editor] :
       {std::tuple<QString, const char*, QWidget*>{App::tr("Trainer"), "trainer", trainer_},
        {App::tr("Launcher"), "launcher", launcher_},
        {App::tr("Script"), "script", script_},
        {App::tr("Data set"), "data", data_},
        {App::tr("Folder"), "folder", output_}}) {
    editor->setObjectName(name);
    form->addRow(label, editor);
  }
  files_->setExpanding(false);
  text_->setObjectName("preview");
  text_->setReadOnly(true);
  text_->setLineWrapMode(QPlainTextEdit::NoWrap);
  text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  column->addWidget(files_);
  column->addWidget(text_, 1);
  summary_ = make_label(column, Role::plain, {}, "export summary");
  notes_ = make_label(column, Role::warning, {}, "export notes");
  QHBoxLayout* buttons = make_row(column);
  buttons->addStretch(1);
  make_button(buttons, App::tr("Close"), "close", [this] { reject(); });
  write_ = make_button(buttons, App::tr("Write the files"), "write", [this] { write(); });
  for (QComboBox* choice : {trainer_, launcher_})
    connect(choice, &QComboBox::currentIndexChanged, this, &ExportDialog::preview);
  for (QLineEdit* line : {script_, data_, output_})
    connect(line, &QLineEdit::textChanged, this, &ExportDialog::preview);
  connect(files_, &QTabBar::currentChanged, this, [this](int index) {
    text_->setPlainText(export_ && index >= 0 ? text_of(export_->files.at(index).text) : QString());
  });
  preview();
}

void ExportDialog::preview() {
  ExportRequest request{.folder = output_->text().toStdString(),
                        .script = script_->text().toStdString(),
                        .data = data_->text().toStdString(),
                        .working_folder = folder_};
  for (const QComboBox* choice : {trainer_, launcher_}) {
    if (const QString name = choice->currentData().toString(); !name.isEmpty())
      request.targets.push_back(name.toStdString());
  }
  export_.reset();
  write_->setEnabled(false);
  background_.start(
      [this, request](const std::stop_token& /*stop*/, const auto& post) {
        post([this, result = render_export(document_, catalogue_, request)] { show_export(result); });
      },
      [this](const InputError& error) {
        while (files_->count() > 0) files_->removeTab(0);
        set_text(summary_, {});
        set_text(notes_, say(error.message()));
      });
}

void ExportDialog::show_export(const Export& result) {
  const int shown = files_->currentIndex();
  while (files_->count() > 0) files_->removeTab(0);
  export_ = result;
  for (const LaunchFile& file : result.files)
    files_->addTab(text_of(file.path.filename().string()).replace("&", "&&"));
  files_->setCurrentIndex(shown);
  set_text(summary_,
           say(describe_layout(result.forecast.prediction.scenario.workload)) + "\n" +
               App::tr("Start it in %1 with: %2").arg(text_of(folder_.string()), text_of(result.command)));
  set_sentences(notes_, result.notes);
  write_->setEnabled(true);
}

void ExportDialog::write() {
  if (!export_) return;
  const Export& result = *export_;
  std::error_code absent;
  const bool replaces =
      std::ranges::any_of(result.files, [&](const LaunchFile& file) { return exists(file.path, absent); });
  if (replaces &&
      QMessageBox::question(this, windowTitle(), App::tr("Some of these files exist. Replace them?")) !=
          QMessageBox::Yes)
    return;
  if (attempt(this, [&] { write_export(result, replaces); })) accept();
}

}  // namespace meshplan::gui
