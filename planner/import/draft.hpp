// What the readers of other tools' configs share.
#pragma once

#include <map>
#include <set>

#include "base/documents/fields.hpp"
#include "base/messages/import.hpp"
#include "model/arch/limits.hpp"

namespace meshplan::configs {

// The spellings that a setting has in a config.
using Names = std::initializer_list<std::string_view>;
using Meanings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// Settings by the job's dotted keys. Keys without a section, such as `accumulation`, are steps toward them.
class Draft {
 public:
  // Two files that state different values are refused.
  void state(const std::string& key, const std::string& text, const Value& source);

  // Gives way to what is stated. The first stays, and is listed if it has a reason.
  void assume(const std::string& key, const std::string& text, const Message& reason = {});
  void assume(const std::string& key, Count count, const Message& reason = {});
  void assume_flag(const std::string& key, bool on) { assume(key, on ? "true" : "false"); }

  // Wins over what is stated or assumed. The first stays.
  void insist(const std::string& key, Value value);

  // A key that is not set has an empty text.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const { return !text(key).empty(); }
  [[nodiscard]] Count count(const std::string& key, Count fallback) const;

  struct Entry {
    enum class Strength : std::uint8_t { assumed, stated, insisted };

    Value value;
    Strength strength = Strength::assumed;
    Message reason;
  };

  std::map<std::string, Entry> entries;
  Messages remarks;  // They are listed with what is assumed.
  Messages ignored;
  std::set<std::filesystem::path> files;  // These have been read.
  std::vector<Value> references;          // They name further configs.
};

// A config that remembers which of its keys were read.
class Source {
 public:
  Source(const Value& document, Draft& into) : draft(into), document_(document) {}

  [[nodiscard]] const Value& document() const { return document_; }

  // The value under the first of the dotted names that is there, in any letter case. "auto" counts as absent.
  const Value* take(Names names);
  std::optional<bool> flag(Names names);
  bool is_on(Names names) { return flag(names) == true; }
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }

  // Each states the key if the config has the setting, and says whether it had.
  bool count(const std::string& key, Names names, Range range = kBatchRange);
  bool truth(const std::string& key, Names names);
  bool when(const std::string& key, const std::string& text, Names names);

  // Each meaning follows its words, which `|` separates. Another word is refused, and an empty meaning states
  // nothing.
  bool word(const std::string& key, Names names, Meanings meanings);

  void list_unread();

  Draft& draft;

 private:
  [[nodiscard]] const Value* find(std::string_view name) const;
  void collect_unread(const Value& value, std::vector<std::string>& keys) const;

  const Value& document_;
  std::set<const Value*> taken_;
};

// Each returns false, having read nothing, if the config is not of its kind.
bool read_deepspeed(Source& source);
bool read_accelerate(Source& source);
bool read_trainer(Source& source);  // This reads TrainingArguments, TRL and Axolotl.
bool read_automodel(Source& source);
bool read_torchtitan(Source& source);
bool read_megatron(Source& source);
bool read_workload(Source& source);

// Reads a shell script or a bare list of arguments.
bool read_script(const Value& script, Draft& draft);

void read_model_name(Source& source, Names names);

}  // namespace meshplan::configs
