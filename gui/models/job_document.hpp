// The job that is being edited: its file, and its history.
#pragma once

#include <QUndoStack>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "planner/job/job_edit.hpp"

namespace meshplan::gui {

class JobDocument {
 public:
  // It starts as a worked example.
  JobDocument();

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] QUndoStack& history() { return history_; }

  // The text that a field shows. It is empty where the job leaves the key open.
  [[nodiscard]] std::string text_at(const std::string& key) const;

  // An empty text leaves the key open. Keystrokes in one field are undone together.
  void type(const std::string& key, const std::string& text);

  // The edits are undone together.
  void edit(const JobEdits& edits);

  // Makes another document the job, as an edit that can be undone.
  void adopt(Value value) { push(std::move(value), ""); }

  void reset();

  // These throw, and then change nothing.
  void open(const std::filesystem::path& path, Value value);
  void save(const std::filesystem::path& path);

  // The command line that plans the same job.
  [[nodiscard]] std::string command() const;

  std::function<void()> on_change;

 private:
  class Edit;

  void replace(Value value);
  void push(Value value, const std::string& key);

  Value value_;
  std::filesystem::path path_;
  std::map<std::string, std::string>
      comments_;  // The file's comments go above the section that is their key.
  QUndoStack history_;
};

}  // namespace meshplan::gui
