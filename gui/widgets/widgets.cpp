#include "gui/widgets/widgets.hpp"

#include <QFileDialog>
#include <QHeaderView>
#include <QMessageBox>
#include <QScrollBar>

#include "gui/i18n/words.hpp"

namespace meshplan::gui {

namespace {

// To find a pleasing width, QLabel lays wrapped text out several times. Ours take the width that they are
// given.
class Label : public QLabel {
 public:
  using QLabel::QLabel;

  [[nodiscard]] QSize sizeHint() const override { return wordWrap() ? one_line() : QLabel::sizeHint(); }
  [[nodiscard]] QSize minimumSizeHint() const override {
    return wordWrap() ? one_line() : QLabel::minimumSizeHint();
  }

 private:
  [[nodiscard]] QSize one_line() const { return {1, fontMetrics().height()}; }
};

}  // namespace

QLabel* make_label(QBoxLayout* column, Role role, const QString& text, const char* name) {
  auto* label = new Label(text);
  label->setObjectName(name);
  label->setProperty("role", text_of(name_of(role)));
  label->setTextFormat(Qt::PlainText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setWordWrap(text.isEmpty() || column->direction() == QBoxLayout::TopToBottom);
  column->addWidget(label);
  if (text.isEmpty()) label->hide();
  return label;
}

void set_text(QLabel* label, const QString& text) {
  label->setText(text);
  label->setVisible(!text.isEmpty());
}

void set_sentences(QLabel* label, const Messages& sentences) {
  QStringList lines;
  for (const Message& sentence : sentences) lines << say(sentence);
  set_text(label, lines.join('\n'));
}

QPushButton* make_button(QBoxLayout* row, const QString& text, const char* name,
                         const std::function<void()>& on_click) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, button, on_click);
  row->addWidget(button);
  return button;
}

QHBoxLayout* make_row(QBoxLayout* column) {
  auto* row = new QHBoxLayout;
  column->addLayout(row);
  return row;
}

Sheet::Sheet() : column_(new QVBoxLayout) {
  auto* content = new QWidget;
  auto* outer = new QVBoxLayout(content);
  outer->addLayout(column_);
  outer->addStretch(1);
  column_->setSpacing(8);
  content->setBackgroundRole(QPalette::Base);
  setWidget(content);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
}

Table::Table(QBoxLayout* column, const char* name) {
  setObjectName(name);
  setEditTriggers(NoEditTriggers);
  setSelectionBehavior(SelectRows);
  setSelectionMode(SingleSelection);
  setTabKeyNavigation(false);
  setShowGrid(false);
  setWordWrap(false);
  setFrameShape(NoFrame);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setHorizontalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 10);
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
  horizontalHeader()->setHighlightSections(false);
  connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, &Table::fit);
  column->addWidget(this);
  hide();
}

void Table::show_rows(const std::vector<Row>& rows) {
  setVisible(rows.size() > 1);
  clearContents();
  if (rows.empty()) return;
  QStringList titles;
  for (const Cell& cell : rows.front()) titles << say(cell.text);
  setColumnCount(static_cast<int>(titles.size()));
  setHorizontalHeaderLabels(titles);
  setRowCount(static_cast<int>(rows.size()) - 1);
  for (int row = 0; row < rowCount(); ++row) {
    for (int index = 0; const Cell& cell : rows[row + 1]) {
      auto* item = new QTableWidgetItem(say(cell.text));
      QFont weight = font();
      weight.setBold(cell.tone == Tone::strong);
      item->setFont(weight);
      setItem(row, index++, item);
    }
  }
  resizeColumnsToContents();
  for (int index = 0; index < columnCount(); ++index) setColumnWidth(index, columnWidth(index) + 10);
  fit();
}

void Table::fit() {
  const QScrollBar* bar = horizontalScrollBar();
  setFixedHeight(horizontalHeader()->sizeHint().height() + verticalHeader()->length() + 2 +
                 (bar->maximum() > 0 ? bar->sizeHint().height() : 0));
}

std::filesystem::path ask_to_open(QWidget* parent, const QString& title, const QString& filter) {
  return QFileDialog::getOpenFileName(parent, title, {}, filter).toStdString();
}

std::filesystem::path ask_to_save(QWidget* parent, const QString& title,
                                  const std::filesystem::path& suggestion, const QString& filter) {
  QFileDialog dialog(parent, title, text_of(suggestion.string()), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(text_of(suggestion.extension().string()));
  QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& chosen) {
    dialog.setDefaultSuffix(chosen.section("*.", 1, 1).section(')', 0, 0).trimmed());
  });
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front().toStdString() : "";
}

bool attempt(QWidget* parent, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    QMessageBox box(QMessageBox::Warning, "meshplan", say(message_of(error)), QMessageBox::Ok, parent);
    box.setTextFormat(Qt::PlainText);
    box.exec();
    return false;
  }
}

QString as_tooltip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre'>" + text.toHtmlEscaped() + "</p>";
}

}  // namespace meshplan::gui
