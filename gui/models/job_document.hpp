// The job that is being edited: its file, and its history.
#pragma once

#include <QUndoStack>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "planner/job/job_edit.hpp"

namespace meshplan::gui {

class JobDocument {
 public:
  // A worked example.
  JobDocument();

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] QUndoStack& history() { return history_; }

  // As a field shows it. Empty where the job leaves it open.
  [[nodiscard]] std::string text_at(const std::string& key) const;

  // An empty text leaves the key open. Keystrokes in one field are undone together.
  void type(const std::string& key, const std::string& text);

  // The edits are undone together.
  void edit(const JobEdits& edits);

  // Each is KEY=VALUE, as `--set` takes it.
  void apply(const std::vector<std::string>& settings);

  void reset();

  // These throw, and then change nothing.
  void open(const std::filesystem::path& path, Value value);
  void save(const std::filesystem::path& path);

  // That plans the same job.
  [[nodiscard]] std::string command() const;

  std::function<void()> on_change;

 private:
  class Edit;

  void replace(Value value);
  void push(Value value, const std::string& key);

  Value value_;
  std::filesystem::path path_;
  std::map<std::string, std::string> comments_;  // of the file, by the section that they go above
  QUndoStack history_;
};

}  // namespace meshplan::gui
