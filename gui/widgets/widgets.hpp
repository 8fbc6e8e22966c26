// The small parts that every view is made of.
#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QTableWidget>
#include <filesystem>
#include <functional>

#include "report/format/table.hpp"

namespace meshplan::gui {

// The style sheet in theme.cpp knows each by its name.
enum class Role : std::uint8_t { plain, title, section, figure, faint, warning, banner };
constexpr auto enum_names(Role /*tag*/) {
  return names("plain", "title", "section", "figure", "faint", "warning", "banner");
}

// The label never reads its text as markup, since users' names end up in it.
QLabel* make_label(QBoxLayout* column, Role role = Role::plain, const QString& text = {},
                   const char* name = "");

// Hides it while it has nothing to say.
void set_text(QLabel* label, const QString& text);
void set_sentences(QLabel* label, const Messages& sentences);

QPushButton* make_button(QBoxLayout* row, const QString& text, const char* name,
                         const std::function<void()>& on_click);
QHBoxLayout* make_row(QBoxLayout* column);

// A column that scrolls, on the charts' background.
class Sheet : public QScrollArea {
 public:
  Sheet();
  [[nodiscard]] QVBoxLayout* column() const { return column_; }

 private:
  QVBoxLayout* column_;
};

// A table that is as high as its rows.
class Table : public QTableWidget {
 public:
  Table(QBoxLayout* column, const char* name);

  // The first row is the heading.
  void show_rows(const std::vector<Row>& rows);
  void fit();
};

// These return an empty path if the user cancels.
std::filesystem::path ask_to_open(QWidget* parent, const QString& title, const QString& filter);
std::filesystem::path ask_to_save(QWidget* parent, const QString& title,
                                  const std::filesystem::path& suggestion, const QString& filter);

// Shows what it throws, and returns whether it got through.
bool attempt(QWidget* parent, const std::function<void()>& action);

QString as_tooltip(const QString& text);
inline QString text_of(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

}  // namespace meshplan::gui
