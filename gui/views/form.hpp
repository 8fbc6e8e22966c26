// The inputs. It shows a document and types into it, and keeps nothing of its own.
#pragma once

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QScrollArea>
#include <QSlider>
#include <QToolButton>
#include <map>
#include <vector>

#include "gui/models/job_document.hpp"
#include "gui/widgets/widgets.hpp"
#include "planner/job/job_keys.hpp"
#include "report/commands/json.hpp"

namespace meshplan::gui {

class Form : public QScrollArea {
 public:
  Form(JobDocument& document, const Catalogue& catalogue);

  void show_document();

  // What each open key came to, beside its "Auto".
  void show_filled(const std::vector<FilledKey>& keys);

  // Null clears the mark.
  void mark(const Problem* problem);

 protected:
  bool eventFilter(QObject* with_progress_line, QEvent* event) override;

 private:
  struct Field {
    QLineEdit* line = nullptr;  // one of these two
    QComboBox* choices = nullptr;
    QLabel* problem = nullptr;
    QToolButton* fold = nullptr;  // that hides it
    int listed = 0;               // choices, without one that only the file has
  };

  void add_model();
  void add_training();
  void add_cluster(const Catalogue& catalogue);
  void add_layout();

  void begin_section(const QString& title);
  void begin_fold(const QString& title, const char* name);
  void begin_rows();
  void add(const std::string& key, const QString& label, const std::vector<QWidget*>& beside = {});
  QLineEdit* make_line(const JobKey& key);
  QComboBox* make_choices(const JobKey& key);

  JobDocument& document_;
  std::vector<JobKey> keys_;
  std::map<std::string, Field> fields_;
  QVBoxLayout* column_;
  QFormLayout* rows_ = nullptr;
  QToolButton* fold_ = nullptr;
  QSlider* nodes_ = nullptr;
};

}  // namespace meshplan::gui
