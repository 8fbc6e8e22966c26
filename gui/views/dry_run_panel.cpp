#include "gui/views/dry_run_panel.hpp"

#include <QProcess>
#include <algorithm>

#include "gui/i18n/words.hpp"
#include "report/commands/dry_run.hpp"

namespace meshplan::gui {

DryRunPanel::DryRunPanel(QBoxLayout* column, const std::function<void()>& on_start) {
  QHBoxLayout* row = make_row(column);
  const auto add_line = [&](QLineEdit* line, const QString& label, const char* name, const char* example,
                            int width) {
    make_label(row, Role::faint, label)->setBuddy(line);
    line->setObjectName(name);
    line->setPlaceholderText(example);
    row->addWidget(line, width);
  };
  add_line(command_, App::tr("Your script"), "dry-run command", "train.py --lr 2e-5", 3);
  add_line(python_, "Python", "dry-run python", "python3", 1);
  start_ = make_button(row, App::tr("Dry run"), "dry run", on_start);
  start_->setToolTip(App::tr("Runs your code, with your rights, on a virtual GPU of this cluster"));
  QObject::connect(command_, &QLineEdit::returnPressed, start_, &QPushButton::click);
  verdict_ = make_label(column, Role::section, {}, "dry-run verdict");
  findings_ = make_label(column, Role::plain, {}, "dry-run findings");
  notes_ = make_label(column, Role::warning, {}, "dry-run notes");
  for (const char* name : {"dry-run parts", "dry-run tensors", "dry-run modules", "dry-run waits"})
    tables_.push_back(new Table(column, name));
  clear();
}

DryRunOptions DryRunPanel::options() const {
  DryRunOptions options{.python = python_->text().trimmed().toStdString()};
  for (const QString& word : QProcess::splitCommand(command_->text()))
    options.command.push_back(word.toStdString());
  return options;
}

void DryRunPanel::clear() {
  for (QLabel* label : {verdict_, findings_, notes_}) set_text(label, {});
  for (Table* table : tables_) table->show_rows({});
}

void DryRunPanel::show_run(const DryRun& run) {
  set_text(verdict_, say(verdict_of(run)));
  Messages findings = findings_of(run);
  std::ranges::copy(advice_of(run), std::back_inserter(findings));
  set_sentences(findings_, findings);
  set_sentences(notes_, notes_of(run));
  std::vector<TitledTable> shown = tables_of(run);
  shown.insert(shown.begin(), {{}, breakdown_of(run)});
  for (std::size_t i = 0; i < shown.size(); ++i) {
    std::vector<Row>& rows = shown[i].rows;
    Row title(std::ranges::max(rows, {}, &Row::size).size(), Cell(""));
    if (!shown[i].title.empty()) title.front() = Cell(shown[i].title);
    rows.insert(rows.begin(), title);
    tables_.at(i)->show_rows(rows);
  }
}

void DryRunPanel::show_output(const std::string& output) { set_text(findings_, text_of(output)); }

}  // namespace meshplan::gui
