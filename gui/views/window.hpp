// The main window: the document, the form and the results, and the actions on them.
#pragma once

#include <QMainWindow>
#include <QMenu>
#include <QTimer>

#include "gui/models/dropped.hpp"
#include "gui/views/form.hpp"
#include "gui/views/results.hpp"

namespace meshplan::gui {

class Window : public QMainWindow {
 public:
  explicit Window(Catalogue catalogue);
  ~Window() override;

  [[nodiscard]] JobDocument& document() { return document_; }
  [[nodiscard]] Results& results() const { return *results_; }

  // Opens a job or a model at once, and throws InputError. Data, logs and trainers' configs are read in the
  // background.
  void open(const Paths& paths);

  [[nodiscard]] bool is_busy() const {
    return planning_.is_busy() || opening_.is_busy() || results_->is_busy();
  }
  [[nodiscard]] const std::optional<InputError>& problem() const { return problem_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void build();
  void add_file_menu(QToolBar* bar);
  void add_plan_menu(QToolBar* bar);
  void add_view_menu();
  QAction* add_action(QMenu* menu, const QString& text, const char* name, const QKeySequence& keys,
                      const std::function<void()>& act);

  void replan();
  void show_selection();
  void show_problem(const InputError& error);
  void show_title();

  bool may_discard();
  bool save(bool ask_name);
  void open_job(const std::filesystem::path& path);
  void open_asking(const Paths& paths);
  void take_or_refuse(const Paths& paths, const Dropped& dropped);
  void take(const Paths& paths, const Dropped& dropped);
  void export_files();
  void save_report();
  void save_chart();

  Catalogue catalogue_;
  JobDocument document_;
  std::vector<Case> pinned_;
  std::optional<InputError> problem_;
  Form* form_ = nullptr;
  Results* results_ = nullptr;
  QObject* actions_ = nullptr;         // It owns every action.
  std::vector<QAction*> need_result_;  // These act on the plan.
  QTimer slow_;
  Background planning_;
  Background opening_;
  Background reporting_;
};

// Sets the theme and the language as the user last chose them, or else as the system has them.
void restore_appearance();

}  // namespace meshplan::gui
