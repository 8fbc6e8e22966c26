// What the readers of other tools' configs share.
#pragma once

#include <map>
#include <set>

#include "base/documents/fields.hpp"
#include "base/messages/import.hpp"
#include "model/arch/limits.hpp"
#include "planner/import/config_files.hpp"

namespace meshplan::configs {

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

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

  // Replaces what the files say, where one setting overrides another.
  void replace(const std::string& key, const std::string& text);

  // Wins over all else. The first stays.
  void insist(const std::string& key, Value value);

  // The files set the key to something that is not known, so no default may stand in for it.
  void withhold(const std::string& key, const Message& reason);

  // A key that is not set has an empty text.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const { return !text(key).empty(); }
  [[nodiscard]] Count count(const std::string& key, Count fallback) const;

  struct Entry {
    enum class Strength : std::uint8_t { assumed, withheld, stated, insisted };

    Value value;
    Strength strength = Strength::assumed;
    Message reason;
  };

  // The first of the keys that is withheld, or null.
  [[nodiscard]] const Entry* withheld(Names keys) const;

  std::map<std::string, Entry> entries;
  std::map<std::string, Value> exported;  // `meshplan export` wrote these as variables.
  Messages remarks;                       // They are listed with what is assumed.
  Messages ignored;
  Messages not_understood;  // These may bear on memory or time.
  Messages missing;
  ConfigFiles files;
};

// Why a word of a script has no value, and what would give it one.
Message why_unknown(const std::string& variable);

// A config that remembers which of its keys were read.
class Source {
 public:
  Source(const Value& document, Draft& into) : draft(into), document_(document) {}

  [[nodiscard]] const Value& document() const { return document_; }

  // The value under the first of the dotted names that is there, in any letter case. "auto" counts as absent.
  // So does a value that only running a script would tell, for which `key` is withheld.
  const Value* take(Names names, const std::string& key = "");
  std::optional<bool> flag(Names names, const std::string& key = "");
  bool is_on(Names names, const std::string& key = "") { return flag(names, key) == true; }
  std::optional<double> number(Names names, const std::string& key = "");

  // It is folded, and empty where it is absent.
  std::string choice(Names names, const std::string& key = "");

  // The items of a list, or of a text with commas or spaces between them.
  std::vector<std::string> list(Names names, const std::string& key = "");

  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] bool has_any(Names names) const;

  // Each states the key if the config has the setting, and says whether it had.
  bool count(const std::string& key, Names names, Range range = kBatchRange);
  bool figure(const std::string& key, Names names, Range range);
  bool truth(const std::string& key, Names names);
  bool when(const std::string& key, const std::string& text, Names names);

  // Each meaning follows its words, which `|` separates. Another word is refused, and an empty meaning states
  // nothing.
  bool word(const std::string& key, Names names, Meanings meanings);

  // Counts a key as read, whatever its value.
  void pass_over(std::string_view name) { taken_.insert(find(name)); }

  // Says that a setting is planned as something else.
  void approximate(Names names, const Message& instead);

  // Sorts the keys that were not read into those that are harmless and those that may not be.
  void list_unread();

  Draft& draft;

 private:
  void collect_unread(const Value& value, const std::string& path, std::vector<std::string>& keys) const;

  const Value& document_;
  std::set<const Value*> taken_;
};

void read_model_name(Source& source, const std::string& key, Names names);

// `base` with the entries of `top` over its own.
Value overlaid(Value base, const Value& top);

}  // namespace meshplan::configs
