// The real window, driven as a user would.
#pragma once

#include <gmock/gmock.h>

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QTest>
#include <stdexcept>

#include "base/files.hpp"
#include "base/process.hpp"
#include "exec/machine/machine.hpp"
#include "gui/views/window.hpp"

namespace meshplan::gui {

class WindowTest : public testing::Test {
 protected:
  static constexpr int kPatience = 120000;  // It is in milliseconds.

  void SetUp() override {
    window.show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window));
    settle();
  }

  template <class Widget>
  Widget* find(const QString& name, QObject* parent = nullptr) {
    auto* found = dynamic_cast<Widget*>((parent != nullptr ? parent : &window)->findChild<QObject*>(name));
    if (found == nullptr) throw std::runtime_error("no widget is called " + name.toStdString());
    return found;
  }

  std::string text(const QString& label) { return find<QLabel>(label)->text().toStdString(); }

  static void wait_until(const std::function<bool()>& holds) {
    ASSERT_TRUE(QTest::qWaitFor(holds, kPatience));
  }

  void settle() {
    wait_until([&] { return !window.is_busy(); });
    QTest::qWait(5);
  }

  void type(const QString& key, const QString& words) {
    auto* line = find<QLineEdit>(key);
    line->setFocus();
    line->selectAll();
    words.isEmpty() ? QTest::keyClick(line, Qt::Key_Delete) : QTest::keyClicks(line, words);
    QTest::keyClick(line, Qt::Key_Return);
    settle();
  }

  static void choose_in(QComboBox* choices, const QString& value) {
    const int index = choices->findData(value);
    ASSERT_GE(index, 0);
    while (choices->currentIndex() != index)
      QTest::keyClick(choices, choices->currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
  }

  void choose(const QString& key, const QString& value) {
    choose_in(find<QComboBox>(key), value);
    settle();
  }

  void trigger(const QString& action) {
    find<QAction>(action)->trigger();
    settle();
  }

  void click(const QString& button) { QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton); }

  void show(Tab tab) {
    window.results().show_tab(tab);
    settle();
  }

  // Answers the next dialog of that kind, from inside its event loop.
  template <class Dialog>
  void when_asked(const std::function<void(Dialog&)>& answer) {
    QTimer::singleShot(10, &window, [this, answer] {
      auto* dialog = dynamic_cast<Dialog*>(QApplication::activeModalWidget());
      dialog != nullptr ? answer(*dialog) : when_asked(answer);
    });
  }

  void will_name(const std::string& path) {
    when_asked<QFileDialog>([this, path](QFileDialog& dialog) {
      find<QAbstractItemView>("listView", &dialog)->clearSelection();
      find<QLineEdit>("fileNameEdit", &dialog)->setText(text_of(path));
      static_cast<QDialog&>(dialog).accept();
    });
  }

  void will_answer(QMessageBox::StandardButton button) {
    when_asked<QMessageBox>([button](QMessageBox& box) { box.button(button)->click(); });
  }

  void open(const std::string& job) {
    write_file(folder.file("job.yaml"), job);
    window.open({folder.file("job.yaml")});
    settle();
  }

  void drop(const std::vector<std::string>& names) {
    QList<QUrl> urls;
    for (const std::string& name : names) urls << QUrl::fromLocalFile(text_of(folder.file(name)));
    QMimeData files;
    files.setUrls(urls);
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent release({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &release);
    settle();
  }

  const Prediction& prediction() { return window.results().selection().forecast()->prediction; }

  Scratch folder;
  Window window{user_catalogue()};
};

}  // namespace meshplan::gui
