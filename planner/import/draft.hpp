// What the readers of other tools' configs share.
#pragma once

#include <map>
#include <set>

#include "base/documents/fields.hpp"
#include "model/arch/limits.hpp"

namespace meshplan::configs {

// Settings by the job's dotted keys. Keys without a section, such as `accumulation`, are steps toward them.
class Draft {
 public:
  // Two files that state different values are refused.
  void state(const std::string& key, const std::string& text, const Value& source);

  // Gives way to what is stated. The first stays, and is listed if it has a reason.
  void assume(const std::string& key, const std::string& text, const std::string& reason = "");

  // Wins over everything.
  void insist(const std::string& key, Value value);

  [[nodiscard]] std::string text(const std::string& key) const;  // empty where it is not set
  [[nodiscard]] Count count(const std::string& key, Count fallback) const;

  struct Entry {
    enum class Strength : std::uint8_t { assumed, stated, insisted };

    Value value;
    Strength strength = Strength::assumed;
    std::string reason;
  };

  std::map<std::string, Entry> entries;
  Messages remarks;  // listed with what is assumed
  std::vector<std::string> ignored;
  std::vector<Value> references;  // to further configs
};

// A config that remembers which of its keys were read.
class Source {
 public:
  Source(const Value& document, Draft& into) : draft(into), document_(document) {}

  [[nodiscard]] const Value& document() const { return document_; }

  // Under the first of its dotted names that is there, in any letter case. Null for "auto".
  const Value* take(std::initializer_list<std::string_view> names);
  std::optional<bool> flag(std::initializer_list<std::string_view> names);
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  // Each states the key if the config has the setting, and says whether it had.
  bool count(const std::string& key, std::initializer_list<std::string_view> names,
             Range range = kBatchRange);
  bool truth(const std::string& key, std::initializer_list<std::string_view> names);
  bool when(const std::string& key, const std::string& text, std::initializer_list<std::string_view> names);

  // Refuses a word that is not among them. An empty meaning states nothing.
  bool word(const std::string& key, std::initializer_list<std::string_view> names,
            std::initializer_list<std::pair<std::string_view, std::string_view>> meanings);

  void list_unread();

  Draft& draft;

 private:
  [[nodiscard]] const Value* find(std::string_view name) const;
  void list_unread(const Value& value, std::vector<std::string>& keys) const;

  const Value& document_;
  std::set<const Value*> taken_;
};

// Each returns false, having read nothing, if the config is not of its kind.
bool read_deepspeed(Source& source);
bool read_accelerate(Source& source);
bool read_trainer(Source& source);  // TrainingArguments, TRL and Axolotl
bool read_automodel(Source& source);
bool read_torchtitan(Source& source);
bool read_megatron(Source& source);
bool read_workload(Source& source);

// A shell script or a bare list of arguments.
bool read_script(const Value& script, Draft& draft);

void read_model_name(Source& source, std::initializer_list<std::string_view> names);

}  // namespace meshplan::configs
