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
  Form(JobDocument& document, Catalogue catalogue);

  void show_document();

  // What each open key came to, beside its "Auto".
  void show_filled(const std::vector<FilledKey>& keys);

  // Null clears the mark.
  void mark(const Problem* problem);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Field {
    QLineEdit* line = nullptr;  // A field has either a line or choices.
    QComboBox* choices = nullptr;
    QLabel* problem = nullptr;
    QToolButton* fold = nullptr;  // This button hides the field.
    int listed = 0;               // It counts the choices, without one that only the file has.
  };

  void add_model();
  void add_training();
  void add_cluster();

  void begin_section(const QString& title);
  void begin_fold(const QString& title, const char* name);
  void begin_rows();
  void add(const std::string& key, const std::vector<QWidget*>& beside = {});
  void add_each(const std::string& prefix, std::initializer_list<const char*> keys);
  void add_rest(std::string_view prefix);
  QLineEdit* make_line(const JobKey& key);
  QComboBox* make_choices(const JobKey& key);

  JobDocument& document_;
  Catalogue catalogue_;
  std::map<std::string, Field> fields_;
  QVBoxLayout* column_;
  QFormLayout* rows_ = nullptr;
  QToolButton* fold_ = nullptr;
  QSlider* nodes_ = nullptr;
};

}  // namespace meshplan::gui
