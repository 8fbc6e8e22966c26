#include "gui/views/form.hpp"

#include <QAbstractItemView>
#include <QCompleter>
#include <QEvent>
#include <QKeyEvent>
#include <QStyle>
#include <QTimer>
#include <algorithm>

#include "base/messages/job.hpp"
#include "base/text.hpp"
#include "gui/i18n/words.hpp"

namespace meshplan::gui {
namespace {

constexpr int kLabelWidth = 122;
constexpr int kProblemMargin = 70;
constexpr int kMostDraggedNodes = 64;
constexpr int kNodesFieldWidth = 72;
constexpr int kScrollBarRoom = 24;

QString automatic(const std::string& filled) {
  if (filled.empty()) return App::tr("Auto");
  const QString value =
      filled == "true" ? App::tr("yes") : (filled == "false" ? App::tr("no") : text_of(filled));
  return App::tr("Auto (%1)").arg(value);
}

void set_wrong(QWidget* editor, bool wrong) {
  if (editor->property("wrong").toBool() == wrong) return;
  editor->setProperty("wrong", wrong);
  editor->style()->unpolish(editor);
  editor->style()->polish(editor);
}

}  // namespace

// The lists here only order the fields. A key with a label that none of them names ends its section.
Form::Form(JobDocument& document, Catalogue catalogue)
    : document_(document), catalogue_(std::move(catalogue)) {
  auto* content = new QWidget;
  column_ = new QVBoxLayout(content);
  column_->setSpacing(4);
  add_model();
  add_training();
  add_cluster();
  begin_section(App::tr("Goal"));
  add_rest("goal.");
  begin_section(App::tr("Layout"));
  add_each("layout.", {"strategy", "tp", "pp", "micro_batch", "recompute"});
  begin_fold(App::tr("More"), "more layout");
  add_each("layout.", {"offload", "shard_group", "cp", "cp_kind"});
  add_rest("");
  column_->addStretch(1);
  setWidget(content);
  setWidgetResizable(true);
  setFrameShape(NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumWidth(320);
  show_document();
}

void Form::add_model() {
  begin_section(App::tr("Model"));
  auto* browse = new QToolButton;
  browse->setText("…");
  browse->setToolTip(App::tr("Open a config.json, or drop one on the window"));
  browse->setAccessibleName(browse->toolTip());
  connect(browse, &QToolButton::clicked, this, [this] {
    const auto path = ask_to_open(this, App::tr("Open a model's config"), "JSON (*.json)");
    if (!path.empty()) document_.type("model", path.string());
  });
  auto* list = new QToolButton;
  list->setText("▾");
  list->setToolTip(App::tr("List the presets"));
  list->setAccessibleName(list->toolTip());
  add("model", {list, browse});
  connect(list, &QToolButton::clicked, this, [line = fields_.at("model").line] {
    line->setFocus();
    line->completer()->setCompletionPrefix({});
    line->completer()->complete();
  });
  fields_.at("model").line->setPlaceholderText(App::tr("A preset, a hub id or a config.json"));
  begin_fold(App::tr("Or a shape"), "shape");
  add_rest("model.");
}

void Form::add_training() {
  begin_section(App::tr("Training"));
  add_each("training.", {"task", "method", "seq_len", "global_batch", "tokens", "precision"});
  begin_fold(App::tr("Data"), "data");
  auto* browse = new QToolButton;
  browse->setText("…");
  browse->setToolTip(App::tr("Open a data file"));
  browse->setAccessibleName(browse->toolTip());
  connect(browse, &QToolButton::clicked, this, [this] {
    const auto path =
        ask_to_open(this, App::tr("Open a data file"), "JSON, CSV, Parquet (*.jsonl *.json *.csv *.parquet)");
    if (!path.empty()) document_.type("training.lengths", path.string());
  });
  add("training.lengths", {browse});
  fields_.at("training.lengths").line->setPlaceholderText(App::tr("A file, or mean=500, std=300"));
  add_each("training.", {"samples", "epochs", "batching", "tokenizer", "eval_samples", "eval_every"});
  begin_fold(App::tr("Reference, teacher and rollout"), "task");
  add_each("training.", {"reference", "teacher"});
  add_rest("training.rollout.");
  begin_fold(App::tr("More"), "more training");
  add_each("training.", {"framework", "steps", "optimizer", "lora.rank", "lora.targets", "attention",
                         "fused_kernels", "fused_loss", "overlap", "images", "image_size", "audio_seconds"});
  add("trials");
  add_rest("training.");
  add_rest("run.");
}

void Form::add_cluster() {
  begin_section(App::tr("Cluster"));
  add("cluster.node");
  Field& node = fields_.at("cluster.node");
  for (int i = 1; i < node.listed; ++i) {
    try {
      const Node each = catalogue_.node(scalar(node.choices->itemText(i).toStdString(), {}));
      node.choices->setItemText(
          i, QString("%1 × %2 · %3").arg(each.gpus).arg(text_of(each.gpu.title), node.choices->itemText(i)));
    } catch (const InputError& error) {
      node.choices->setItemData(i, as_tooltip(say(error.message())), Qt::ToolTipRole);
    }
  }
  node.choices->addItem(App::tr("This machine"), kLocalNode);
  node.choices->view()->setMinimumWidth(node.choices->view()->sizeHintForColumn(0) + kScrollBarRoom);
  ++node.listed;
  nodes_ = new QSlider(Qt::Horizontal);
  nodes_->setObjectName("node slider");
  nodes_->setAccessibleName(say(msg::label_cluster_nodes()));
  nodes_->setRange(1, kMostDraggedNodes);
  nodes_->installEventFilter(this);
  connect(nodes_, &QSlider::valueChanged, this,
          [this](int count) { document_.type("cluster.nodes", std::to_string(count)); });
  add("cluster.nodes", {nodes_});
  fields_.at("cluster.nodes").line->setFixedWidth(kNodesFieldWidth);
  add("cluster.spot");
  begin_fold(App::tr("More"), "more cluster");
  add_each("cluster.", {"gpus", "gpu", "gpu_types", "providers", "max_nodes"});
  add_rest("cluster.");
}

void Form::add_each(const std::string& prefix, std::initializer_list<const char*> keys) {
  for (const char* key : keys) add(prefix + key);
}

void Form::add_rest(std::string_view prefix) {
  for (const JobKey& key : job_keys()) {
    const std::string path(key.path);
    if (key.label != nullptr && key.path.starts_with(prefix) && !fields_.contains(path)) add(path);
  }
}

void Form::begin_rows() {
  rows_ = new QFormLayout(new QWidget);
  rows_->setContentsMargins(0, 0, 0, 0);
  rows_->setVerticalSpacing(4);
  column_->addWidget(rows_->parentWidget());
}

void Form::begin_section(const QString& title) {
  make_label(column_, Role::section, title);
  fold_ = nullptr;
  begin_rows();
}

void Form::begin_fold(const QString& title, const char* name) {
  fold_ = new QToolButton;
  fold_->setObjectName(name);
  fold_->setProperty("role", "fold");
  fold_->setCheckable(true);
  column_->addWidget(fold_);
  begin_rows();
  const auto show_rows = [fold = fold_, rows = rows_->parentWidget(), title](bool open) {
    fold->setText((open ? "▾ " : "▸ ") + title);
    rows->setVisible(open);
  };
  connect(fold_, &QToolButton::toggled, this, show_rows);
  show_rows(false);
}

QLineEdit* Form::make_line(const JobKey& key) {
  auto* line = new QLineEdit;
  line->setAcceptDrops(false);
  const auto commit = [this, line, path = std::string(key.path)] {
    if (line->text().toStdString() != document_.text_at(path))
      document_.type(path, line->text().toStdString());
  };
  if (!key.names_file) {
    connect(line, &QLineEdit::textEdited, this, commit);
    return line;
  }
  // Half a hub id is not worth a request, nor half a path a read, so each is taken once it is whole.
  QStringList names;
  for (const std::string& name : key.choices_in(catalogue_)) names << text_of(name);
  auto* search = new QCompleter(names, line);
  search->setFilterMode(Qt::MatchContains);
  search->setCaseSensitivity(Qt::CaseInsensitive);
  search->setMaxVisibleItems(16);
  line->setCompleter(search);
  connect(search, qOverload<const QString&>(&QCompleter::activated), this, commit);
  connect(line, &QLineEdit::editingFinished, this, commit);
  return line;
}

QComboBox* Form::make_choices(const JobKey& key) {
  auto* choices = new QComboBox;
  choices->addItem(automatic(""), "");
  for (const std::string& name : key.choices_in(catalogue_)) choices->addItem(text_of(name), text_of(name));
  if (key.type == JobKey::Type::flag) {
    choices->addItem(App::tr("yes"), "true");
    choices->addItem(App::tr("no"), "false");
  }
  choices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  choices->setMaxVisibleItems(24);
  connect(choices, &QComboBox::activated, this, [this, choices, path = std::string(key.path)] {
    document_.type(path, choices->currentData().toString().toStdString());
  });
  return choices;
}

void Form::add(const std::string& key, const std::vector<QWidget*>& beside) {
  const JobKey& about = *find_job_key(key);
  const QString label = say(Message(*about.label, {}));
  const bool is_typed = key == "model" || key == "training.teacher" || key == "training.lora.targets" ||
                        (about.choices == nullptr && about.type != JobKey::Type::flag);
  Field& field = fields_[key] = {.fold = fold_};
  QWidget* editor = nullptr;
  if (is_typed) {
    editor = field.line = make_line(about);
  } else {
    editor = field.choices = make_choices(about);
    field.listed = field.choices->count();
  }
  editor->setObjectName(text_of(key));
  editor->setAccessibleName(label);
  editor->setToolTip(as_tooltip(say(Message(*about.help, {})) + "\n" + text_of(key)));
  editor->setFocusPolicy(Qt::StrongFocus);
  editor->installEventFilter(this);
  auto* cell = new QVBoxLayout;
  QHBoxLayout* row = make_row(cell);
  row->addWidget(editor);
  for (QWidget* helper : beside) row->addWidget(helper);
  field.problem = make_label(cell, Role::warning, {}, (key + " problem").c_str());
  if (key == "model") return rows_->addRow(cell);
  auto* name = new QLabel(label);
  name->setBuddy(editor);
  name->setMinimumWidth(kLabelWidth);
  rows_->addRow(name, cell);
}

// Scrolling past a field must not change it, and undo is the document's, not a field's own.
bool Form::eventFilter(QObject* watched, QEvent* event) {
  if (watched == widget()) return QScrollArea::eventFilter(watched, event);
  const auto* editor = qobject_cast<QWidget*>(watched);
  const auto* key = event->type() == QEvent::ShortcutOverride ? dynamic_cast<QKeyEvent*>(event) : nullptr;
  const bool passes_on =
      (event->type() == QEvent::Wheel && editor != nullptr && !editor->hasFocus() &&
       editor->focusPolicy() == Qt::StrongFocus) ||
      (key != nullptr && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)));
  if (passes_on) event->ignore();
  return passes_on || QScrollArea::eventFilter(watched, event);
}

void Form::show_document() {
  for (const auto& [key, field] : fields_) {
    const std::string text = document_.text_at(key);
    if (field.fold != nullptr && !text.empty() && (key.starts_with("model.") || !isVisible()))
      field.fold->setChecked(true);
    if (field.line != nullptr) {
      const bool is_being_typed = field.line->hasFocus() && field.line->isModified() &&
                                  fold(field.line->text().toStdString()) == fold(text);
      if (!is_being_typed && field.line->text() != text_of(text)) field.line->setText(text_of(text));
      continue;
    }
    int index = 0;
    while (index < field.listed &&
           fold(field.choices->itemData(index).toString().toStdString()) != fold(text))
      ++index;
    field.choices->removeItem(field.listed);
    if (index == field.listed) field.choices->addItem(text_of(text), text_of(text));
    field.choices->setCurrentIndex(index);
  }
  const QSignalBlocker quiet(nodes_);
  nodes_->setValue(static_cast<int>(std::clamp<double>(
      parse_number(document_.text_at("cluster.nodes")).value_or(1), 1, kMostDraggedNodes)));
}

void Form::show_filled(const std::vector<FilledKey>& keys) {
  for (const auto& [key, field] : fields_) {
    if (key == "model" || key == "training.lengths") continue;
    const auto found = std::ranges::find(keys, key, &FilledKey::key);
    const bool is_filled = found != keys.end() && document_.text_at(key).empty();
    const QString text = automatic(is_filled ? found->value : "");
    if (field.choices != nullptr) field.choices->setItemText(0, text);
    if (field.line != nullptr)
      field.line->setPlaceholderText(is_filled || key.starts_with("layout.") || key == "cluster.nodes" ? text
                                                                                                       : "");
  }
}

void Form::mark(const Problem* problem) {
  for (const auto& [key, field] : fields_) {
    const bool is_wrong =
        problem != nullptr && (problem->key == key || (key == "model" && problem->key == "model.config"));
    set_wrong(field.line != nullptr ? static_cast<QWidget*>(field.line) : field.choices, is_wrong);
    set_text(field.problem, is_wrong ? describe_problem(*problem) : QString());
    if (is_wrong && field.fold != nullptr) field.fold->setChecked(true);
    if (is_wrong)
      QTimer::singleShot(0, this,
                         [this, label = field.problem] { ensureWidgetVisible(label, 0, kProblemMargin); });
  }
}

}  // namespace meshplan::gui
