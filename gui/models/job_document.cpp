#include "gui/models/job_document.hpp"

#include <algorithm>
#include <utility>

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "base/documents/writing.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "planner/export/template.hpp"
#include "planner/job/cluster_section.hpp"
#include "planner/job/job_file.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan::gui {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExample = R"(
model: llama-3.1-8b
training: {seq_len: 8192, global_batch: 128, tokens: 2B}
cluster: {node: p5.48xlarge, nodes: 2}
)";

// What a shape starts as when its first figure is typed.
constexpr const char* kFirstShape = "{layers: 32, hidden: 4096, heads: 32, ffn: 11008, vocab: 32000}";

bool is_json(const fs::path& path) { return fold(path.extension().string()) == ".json"; }

// A map as a field shows it: "mean=500, std=300".
Value map_of(const std::string& text, const Origin& origin) {
  Value map{.kind = Value::Kind::map, .origin = origin};
  for (const std::string& entry : split(text, ',')) {
    const std::size_t equals = std::min(entry.find('='), entry.size());
    const std::string name(trim(entry.substr(0, equals)));
    if (!name.empty())
      map.set(name, scalar(std::string(trim(entry.substr(std::min(equals + 1, entry.size())))), origin));
  }
  return map;
}

void drop_empty(Value& value) {
  for (Value& item : value.items) drop_empty(item);
  if (!value.is_map()) return;
  std::erase_if(value.items, [](const Value& item) {
    return item.kind == Value::Kind::null || (item.is_map() && item.items.empty());
  });
}

// Paths are made absolute, so that they hold wherever the job is saved or planned from.
void anchor_paths(Value& value) {
  for (Value& item : value.items) anchor_paths(item);
  const JobKey* key = find_job_key(value.path);
  if (value.kind != Value::Kind::scalar || value.text.empty() || key == nullptr || !key->names_file) return;
  std::error_code absent;
  if (const fs::path path = read_path(value); fs::exists(path, absent))
    value.text = fs::absolute(path).lexically_normal();
}

std::map<std::string, std::string> comments_in(const std::string& text, const Value& document) {
  std::map<std::string, std::string> comments;
  for (int number = 0; const std::string& line : split(text, '\n')) {
    ++number;
    const std::size_t at = line.starts_with('#') ? 0 : line.find(" #");
    if (at == std::string::npos) continue;
    auto section =
        std::ranges::find_if(document.items, [&](const Value& item) { return item.origin.line > number; });
    if (at > 0 && section != document.items.begin()) --section;
    comments[section == document.items.end() ? "" : section->key] +=
        std::string(trim(line.substr(at))) + "\n";
  }
  return comments;
}

std::string yaml_with(std::map<std::string, std::string> comments, const Value& document) {
  std::string text;
  for (const Value& section : document.items)
    text +=
        std::exchange(comments[section.key], {}) + to_yaml({.kind = Value::Kind::map, .items = {section}});
  for (const auto& [key, lines] : comments) text += lines;
  return text;
}

void add_flags(std::string& command, const Value& value) {
  // The names of nodes hold dots, so prices are set as a whole.
  if (value.is_map() && value.path != "cluster.prices") {
    for (const Value& item : value.items) add_flags(command, item);
    return;
  }
  constexpr auto kAsFlags = names("model", "cluster.node", "cluster.nodes", "training.seq_len",
                                  "training.global_batch", "training.tokens");
  if (std::ranges::count(kAsFlags, value.path) > 0 && value.kind == Value::Kind::scalar) {
    command +=
        " " + std::string(find_job_key(value.path)->flag.name) + " " + quote(value.text, Syntax::shell);
  } else {
    command += " --set " + quote(value.path + "=" + std::string(trim(to_yaml(value))), Syntax::shell);
  }
}

}  // namespace

class JobDocument::Edit : public QUndoCommand {
 public:
  Edit(JobDocument& document, Value after, std::string key)
      : document_(document), before_(document.value_), after_(std::move(after)), key_(std::move(key)) {}

  void undo() override { document_.replace(before_); }
  void redo() override { document_.replace(after_); }
  [[nodiscard]] int id() const override { return key_.empty() ? -1 : 0; }

  bool mergeWith(const QUndoCommand* other) override {
    const auto& next = dynamic_cast<const Edit&>(*other);
    if (next.key_ == key_) after_ = next.after_;
    return next.key_ == key_;
  }

 private:
  JobDocument& document_;
  Value before_;
  Value after_;
  std::string key_;
};

JobDocument::JobDocument() { reset(); }

void JobDocument::replace(Value value) {
  value_ = std::move(value);
  if (on_change) on_change();
}

void JobDocument::push(Value value, const std::string& key) {
  drop_empty(value);
  if (to_yaml(value) != to_yaml(value_)) history_.push(new Edit(*this, std::move(value), key));
}

std::string JobDocument::text_at(const std::string& key) const {
  const Value* value = &value_.nearest(key);
  if (value->path != key) return "";
  if (key == "model" && value->is_map()) return text_at("model.config");
  std::string text = value->text;
  for (const Value& item : value->items)
    text += (text.empty() ? "" : ", ") + (value->is_map() ? item.key + "=" : "") + item.text;
  return text;
}

void JobDocument::type(const std::string& key, const std::string& text) {
  Value next = value_;
  // With a line, a path starts from the job's folder.
  const Origin origin{path_.string(), path_.empty() ? 0 : 1};
  const bool is_named = !text_at("model").empty() || next.find("model") == nullptr;
  if (key.starts_with("model.") && key != "model.assume" && is_named)
    next.set("model", parse_yaml(kFirstShape, ""));
  // A section that the file got wrong gives way to what the form says.
  const Value& parent = next.nearest(key);
  if (parent.path != key && !parent.is_map() && !parent.path.empty() && parent.path != "model")
    next.set(std::string(parent.path), {});
  if (trim(text).empty()) {
    if (next.nearest(key).path == key) next.set(key, {});
  } else if (key == "training.lora.targets" ||
             (key == "cluster.nodes" && text.find(", ") != std::string::npos)) {
    Value list{.kind = Value::Kind::list, .origin = origin};
    for (const std::string& item : split(text, ','))
      list.items.push_back(scalar(std::string(trim(item)), origin));
    override_key(next, key, std::move(list));
  } else if (key == "training.lengths" && (text.starts_with("mean=") || text.starts_with("std="))) {
    override_key(next, key, map_of(text, origin));
  } else {
    override_key(next, key, scalar(text, origin));
  }
  push(std::move(next), key);
}

void JobDocument::edit(const JobEdits& edits) {
  Value next = value_;
  apply_edits(next, edits);
  push(std::move(next), "");
}

void JobDocument::reset() {
  path_.clear();
  comments_.clear();
  history_.clear();
  replace(parse_yaml(kExample, ""));
}

void JobDocument::open(const fs::path& path, Value value) {
  const fs::path whole = fs::absolute(path);
  static_cast<void>(Fields(value));
  spell_out_gpus(value);
  comments_ = comments_in(is_json(whole) || !is_regular_file(whole) ? "" : read_text(whole), value);
  drop_empty(value);
  path_ = whole;
  history_.clear();
  replace(std::move(value));
}

void JobDocument::save(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  Value value = value_;
  if (whole.parent_path() != path_.parent_path()) anchor_paths(value);
  write_file(whole, is_json(whole) ? to_json_text(value) : yaml_with(comments_, value));
  path_ = whole;
  value_ = std::move(value);
  history_.setClean();
}

std::string JobDocument::command() const {
  std::string command = "meshplan plan";
  if (!path_.empty() && history_.isClean()) return command + " " + quote(path_.string(), Syntax::shell);
  Value value = value_;
  anchor_paths(value);
  add_flags(command, value);
  return command;
}

}  // namespace meshplan::gui
