#include "gui/views/window.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QSplitter>
#include <QStatusBar>
#include <QToolBar>
#include <utility>

#include "base/files.hpp"
#include "exec/machine/machine.hpp"
#include "gui/i18n/words.hpp"
#include "gui/views/export_dialog.hpp"
#include "gui/views/text_dialog.hpp"
#include "gui/widgets/theme.hpp"
#include "report/commands/diagnosis.hpp"
#include "report/commands/export.hpp"
#include "report/commands/html.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::gui {
namespace {

constexpr int kMostRecent = 10;
constexpr int kNoticeMilliseconds = 6000;
// Planning that takes longer than this says so.
constexpr int kSlowMilliseconds = 150;

QString job_filter() { return App::tr("Jobs") + " (*.yaml *.yml *.json)"; }

void remember(const std::filesystem::path& path) {
  QSettings settings;
  QStringList recent = settings.value("recent").toStringList();
  recent.prepend(text_of(path.string()));
  recent.removeDuplicates();
  settings.setValue("recent", recent.mid(0, kMostRecent));
}

}  // namespace

void restore_appearance() {
  const QSettings settings;
  const bool is_dark =
      settings.value("dark", QApplication::palette().window().color().lightness() < 128).toBool();
  set_theme(is_dark ? chart::Theme::dark : chart::Theme::light);
  const QString usual = QLocale::system().language() == QLocale::Japanese ? "ja" : "en";
  set_language(settings.value("language", usual).toString() == "ja" ? Language::ja : Language::en);
}

Window::Window(Catalogue catalogue) : catalogue_(std::move(catalogue)) {
  setWindowIcon(app_icon());
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(1340, 700);
  slow_.setSingleShot(true);
  connect(&slow_, &QTimer::timeout, this, [this] { statusBar()->showMessage(App::tr("Planning…")); });
  connect(&document_.history(), &QUndoStack::cleanChanged, this, &Window::show_title);
  document_.on_change = [this] {
    form_->show_document();
    replan();
  };
  build();
}

// The widgets refer to members, so they go first.
Window::~Window() {
  document_.on_change = {};
  document_.history().disconnect();
  delete takeCentralWidget();
}

void Window::build() {
  const Tab tab = results_ != nullptr ? results_->tab() : Tab::plans;
  delete takeCentralWidget();
  qDeleteAll(menuBar()->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  delete findChild<QToolBar*>();
  delete std::exchange(actions_, new QObject(this));
  need_result_.clear();
  form_ = new Form(document_, catalogue_);
  results_ = new Results([this](const JobEdits& edits) { attempt(this, [&] { document_.edit(edits); }); },
                         [this](const Value& value) { document_.adopt(value); }, pinned_);
  results_->on_select = [this] { show_selection(); };
  results_->show_tab(tab);
  auto* halves = new QSplitter;
  halves->addWidget(form_);
  halves->addWidget(results_);
  halves->setChildrenCollapsible(false);
  halves->setHandleWidth(1);
  halves->setStretchFactor(1, 1);
  halves->setSizes({350, 1000});
  setCentralWidget(halves);
  QToolBar* bar = addToolBar("meshplan");
  bar->setMovable(false);
  add_file_menu(bar);
  add_plan_menu(bar);
  add_view_menu();
  statusBar()->clearMessage();
  show_title();
  replan();
}

QAction* Window::add_action(QMenu* menu, const QString& text, const char* name, const QKeySequence& keys,
                            const std::function<void()>& act) {
  auto* action = new QAction(text, actions_);
  action->setObjectName(name);
  action->setShortcut(keys);
  connect(action, &QAction::triggered, this, act);
  menu->addAction(action);
  return action;
}

void Window::add_file_menu(QToolBar* bar) {
  QMenu* menu = menuBar()->addMenu(App::tr("&File"));
  add_action(menu, App::tr("New"), "new", QKeySequence::New, [this] {
    if (may_discard()) document_.reset();
    show_title();
  });
  bar->addAction(add_action(menu, App::tr("Open…"), "open", QKeySequence::Open, [this] {
    open_asking({ask_to_open(this, App::tr("Open a job"),
                             job_filter() + ";;" + App::tr("Configs, data and logs") + " (*)")});
  }));
  QMenu* recent = menu->addMenu(App::tr("Open recent"));
  recent->setObjectName("recent");
  connect(menu, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : QSettings().value("recent").toStringList())
      recent->addAction(QString(path).replace("&", "&&"), this,
                        [this, path] { open_asking({path.toStdString()}); });
    recent->setEnabled(!recent->isEmpty());
  });
  bar->addAction(add_action(menu, App::tr("Save"), "save", QKeySequence::Save, [this] { save(false); }));
  add_action(menu, App::tr("Save as…"), "save as", {"Ctrl+Shift+S"}, [this] { save(true); });
  menu->addSeparator();
  add_action(menu, App::tr("Quit"), "quit", {"Ctrl+Q"}, [this] { close(); });

  menu = menuBar()->addMenu(App::tr("&Edit"));
  QUndoStack& history = document_.history();
  QAction* undo =
      add_action(menu, App::tr("Undo"), "undo", QKeySequence::Undo, [&history] { history.undo(); });
  QAction* redo = add_action(menu, App::tr("Redo"), "redo", {}, [&history] { history.redo(); });
  redo->setShortcuts({{"Ctrl+Shift+Z"}, {"Ctrl+Y"}});
  undo->setEnabled(history.canUndo());
  redo->setEnabled(history.canRedo());
  connect(&history, &QUndoStack::canUndoChanged, undo, &QAction::setEnabled);
  connect(&history, &QUndoStack::canRedoChanged, redo, &QAction::setEnabled);
  bar->addSeparator();
  bar->addActions({undo, redo});
}

void Window::add_plan_menu(QToolBar* bar) {
  QMenu* menu = menuBar()->addMenu(App::tr("&Plan"));
  QAction* pin_layout = add_action(menu, App::tr("Pin the layout"), "pin layout", {"Ctrl+L"}, [this] {
    const Selection& now = results_->selection();
    document_.edit(pinning_edits(now.outcome->job(), *now.forecast()));
  });
  QAction* free_layout = add_action(menu, App::tr("Layout to Auto"), "free layout", {"Ctrl+Shift+L"},
                                    [this] { document_.edit({{"layout", kOpen}}); });
  QAction* pin = add_action(menu, App::tr("Pin to compare"), "pin scenario", {"Ctrl+P"},
                            [this] { results_->pin_scenario(); });
  menu->addSeparator();
  QAction* copy = add_action(menu, App::tr("Copy the command"), "copy command", {"Ctrl+Shift+C"}, [this] {
    QApplication::clipboard()->setText(text_of(document_.command()));
    statusBar()->showMessage(App::tr("Copied: %1").arg(text_of(document_.command())), kNoticeMilliseconds);
  });
  QAction* files =
      add_action(menu, App::tr("Export launch files…"), "export", {"Ctrl+E"}, [this] { export_files(); });
  QAction* report =
      add_action(menu, App::tr("Save the report…"), "report", {"Ctrl+R"}, [this] { save_report(); });
  QAction* picture =
      add_action(menu, App::tr("Save the chart…"), "chart", {"Ctrl+Shift+E"}, [this] { save_chart(); });
  need_result_ = {pin_layout, pin, files, report, picture};
  for (QAction* action : need_result_) action->setEnabled(false);
  bar->addSeparator();
  bar->addActions({pin_layout, free_layout, pin});
  bar->addSeparator();
  bar->addActions({copy, files, report});
}

void Window::add_view_menu() {
  QMenu* menu = menuBar()->addMenu(App::tr("&View"));
  for (const Tab tab : all_of<Tab>()) {
    add_action(menu, results_->title_of(tab), "", {QString("Ctrl+%1").arg(static_cast<int>(tab) + 1)},
               [this, tab] { results_->show_tab(tab); });
  }
  menu->addSeparator();
  QAction* dark = add_action(menu, App::tr("Dark theme"), "dark", {"Ctrl+D"}, [] {
    set_theme(theme() == chart::Theme::dark ? chart::Theme::light : chart::Theme::dark);
    QSettings().setValue("dark", theme() == chart::Theme::dark);
  });
  dark->setCheckable(true);
  dark->setChecked(theme() == chart::Theme::dark);
  menu->addSeparator();
  auto* languages = new QActionGroup(actions_);
  for (const auto& [each, title] : {std::pair{Language::en, "English"}, {Language::ja, "日本語"}}) {
    QAction* action = add_action(menu, title, title, {}, [this, chosen = each] {
      QSettings().setValue("language", text_of(name_of(chosen)));
      set_language(chosen);
      QTimer::singleShot(0, this, &Window::build);
    });
    languages->addAction(action)->setCheckable(true);
    action->setChecked(language() == each);
  }
  // A new language makes the views anew, which would end a run.
  connect(menu, &QMenu::aboutToShow, languages,
          [this, languages] { languages->setEnabled(!results_->is_running()); });
}

void Window::replan() {
  slow_.start(kSlowMilliseconds);
  planning_.start(
      [this, document = document_.value()](const std::stop_token& stop, const auto& post) {
        post([this, outcome = std::make_shared<const Outcome>(plan_document(document, catalogue_, stop))] {
          problem_.reset();
          form_->mark(nullptr);
          results_->show_outcome(outcome);
        });
      },
      [this](const InputError& error) { show_problem(error); });
}

void Window::show_selection() {
  const Selection& now = results_->selection();
  const SearchEffort& effort =
      now.outcome->capacity.clusters > 0 ? now.outcome->capacity.effort : now.outcome->capacity.plan.effort;
  slow_.stop();
  statusBar()->showMessage(say(describe_effort(effort)));
  for (QAction* action : need_result_) action->setEnabled(!problem_ && now.forecast() != nullptr);
  form_->show_filled(now.forecast() != nullptr
                         ? resolved_keys(now.outcome->job(), now.forecast()->prediction.scenario)
                         : std::vector<FilledKey>());
}

void Window::show_problem(const InputError& error) {
  problem_ = error;
  slow_.stop();
  statusBar()->clearMessage();
  const Problem* problem = error.problem();
  form_->mark(problem);
  results_->show_problem(problem != nullptr && !problem->key.empty()
                             ? text_of(problem->key) + ": " + describe_problem(*problem)
                             : say(error.message()));
  for (QAction* action : need_result_) action->setEnabled(false);
}

void Window::show_title() {
  const QString name =
      document_.path().empty() ? App::tr("Example") : text_of(document_.path().filename().string());
  setWindowTitle(name + "[*] – meshplan");
  setWindowModified(!document_.history().isClean());
}

void Window::open(const Paths& paths) {
  const QuickKind kind = paths.size() == 1 ? quick_kind(paths.front()) : QuickKind::other;
  if (kind == QuickKind::job) return open_job(paths.front());
  if (kind == QuickKind::model) return document_.type("model", absolute(paths.front()).string());
  statusBar()->showMessage(App::tr("Reading %1…").arg(text_of(paths.front().filename().string())));
  opening_.start(
      [this, paths, job = document_.path()](const std::stop_token& /*stop*/, const auto& post) {
        post([this, paths, dropped = read_dropped(paths, job, catalogue_)] {
          take_or_refuse(paths, dropped);
        });
      },
      [this](const InputError& error) { show_problem(error); });
}

// A problem with the files is shown as one with the job is, until the next edit.
void Window::take_or_refuse(const Paths& paths, const Dropped& dropped) {
  try {
    take(paths, dropped);
  } catch (const InputError& error) {
    show_problem(error);
  }
}

void Window::take(const Paths& paths, const Dropped& dropped) {
  const QString name = text_of(paths.front().filename().string());
  statusBar()->clearMessage();
  std::visit(
      Overloaded{[&](TrainingData) { document_.type("training.lengths", absolute(paths.front()).string()); },
                 [&](const Diagnosis& diagnosis) {
                   show_text(this, name, to_text(diagnosis, Colour::off), "diagnosis");
                 },
                 [&](const Imported& imported) {
                   // A launcher's or DeepSpeed's config may name neither, and then the window's own stay.
                   Value job = imported.job;
                   for (const char* key : {"model", "cluster"}) {
                     const Value* own = document_.value().find(key);
                     if (job.find(key) == nullptr && own != nullptr) job.set(key, *own);
                   }
                   document_.adopt(job);
                   show_text(this, name, to_text(imported), "imported");
                 },
                 [&](const Unrecognised& unknown) {
                   // It may be a job with a mistake, which the form can point at.
                   const std::filesystem::path extension = paths.front().extension();
                   if (paths.size() > 1 ||
                       (extension != ".yaml" && extension != ".yml" && extension != ".json"))
                     throw unknown.reason;
                   open_job(paths.front());
                 }},
      dropped);
}

void Window::open_job(const std::filesystem::path& path) {
  Value value = read_document(path);
  if (!may_discard()) return;
  // It may have been saved over just now.
  document_.open(path, is_regular_file(path) ? read_document(absolute(path)) : std::move(value));
  remember(document_.path());
  show_title();
}

void Window::open_asking(const Paths& paths) {
  if (!paths.front().empty()) attempt(this, [&] { open(paths); });
}

bool Window::may_discard() {
  if (document_.history().isClean()) return true;
  const auto answer = QMessageBox::question(this, "meshplan", App::tr("Save the changes to this job?"),
                                            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel,
                                            QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
}

bool Window::save(bool ask_name) {
  std::filesystem::path path = document_.path();
  if (ask_name || path.empty())
    path = ask_to_save(this, App::tr("Save the job"), path.empty() ? "job.yaml" : path, job_filter());
  if (path.empty() || !attempt(this, [&] { document_.save(path); })) return false;
  remember(document_.path());
  show_title();
  return true;
}

void Window::export_files() {
  const std::filesystem::path folder =
      document_.path().empty() ? std::filesystem::current_path() : document_.path().parent_path();
  if (ExportDialog(this, results_->selection().document(), catalogue_, folder).exec() == QDialog::Accepted)
    statusBar()->showMessage(App::tr("The launch files are written."), kNoticeMilliseconds);
}

void Window::save_report() {
  const auto path = ask_to_save(this, App::tr("Save the report"), "plan.html", "HTML (*.html)");
  if (path.empty()) return;
  reporting_.start(
      [this, path, outcome = results_->selection().outcome](const std::stop_token& stop, const auto& post) {
        write_file(path, to_html(with_offers(*outcome, stop), {.stop = stop}));
        post([this, path] {
          statusBar()->showMessage(App::tr("Wrote %1.").arg(text_of(path.string())), kNoticeMilliseconds);
        });
      },
      [this](const InputError& error) { attempt(this, [&] { throw error; }); });
}

// Saves the chart that has the focus, or else the first on show.
void Window::save_chart() {
  Picture* chosen = nullptr;
  for (QWidget* widget : results_->findChildren<QWidget*>()) {
    auto* picture = dynamic_cast<Picture*>(widget);
    if (picture != nullptr && picture->isVisible() && (chosen == nullptr || picture->hasFocus()))
      chosen = picture;
  }
  if (chosen != nullptr) return chosen->ask_and_save();
  statusBar()->showMessage(App::tr("This view has no chart."), kNoticeMilliseconds);
}

void Window::closeEvent(QCloseEvent* event) {
  const bool keeps_run =
      results_->is_running() &&
      QMessageBox::question(this, "meshplan", App::tr("End the run that is under way?")) != QMessageBox::Yes;
  event->setAccepted(!keeps_run && may_discard());
}

void Window::dragEnterEvent(QDragEnterEvent* event) {
  const QList<QUrl> urls = event->mimeData()->urls();
  if (!urls.empty() && std::ranges::all_of(urls, &QUrl::isLocalFile)) event->acceptProposedAction();
}

void Window::dropEvent(QDropEvent* event) {
  Paths paths;
  for (const QUrl& url : event->mimeData()->urls()) paths.emplace_back(url.toLocalFile().toStdString());
  open_asking(paths);
}

}  // namespace meshplan::gui
