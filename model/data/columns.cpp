#include "model/data/columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

using Json = nlohmann::json;

// No model takes a sequence this long, so such a column holds something else.
constexpr double kLongestStated = 1e9;
constexpr std::size_t kLongestQuoted = 40;

const std::map<std::string, ColumnKind>& column_kinds() {
  static const auto kKinds = [] {
    using enum ColumnForm;
    using enum ColumnRole;
    std::map<std::string, ColumnKind> kinds;
    const auto add = [&](ColumnForm form, ColumnRole role, std::initializer_list<std::string> spellings) {
      for (const std::string& name : spellings) kinds.emplace(fold(name), ColumnKind{form, role});
    };
    const auto add_counts = [&](ColumnRole role, const std::string& part) {
      for (const std::string word : {"input_ids", "token_ids", "tokens"})
        add(ids, role, {part + word, word + part});
      for (const std::string word :
           {"length", "lengths", "len", "num_tokens", "n_tokens", "token_count", "token_length", "seq_len",
            "seq_length", "sequence_length", "total_tokens"})
        add(length, role, {part + word, word + part});
      if (role != whole) add(ids, role, {part + "ids"});
    };
    add_counts(whole, "");
    add_counts(prompt, "prompt");
    add_counts(answer, "completion");
    add_counts(answer, "response");
    add_counts(chosen, "chosen");
    add_counts(rejected, "rejected");
    add(chat, whole, {"messages", "conversations", "conversation"});
    add(text, whole, {"text", "content", "document", "sentence"});
    add(text, prompt,
        {"system", "system_prompt", "history", "instruction", "context", "input", "prompt", "question",
         "query", "problem"});
    add(text, answer, {"completion", "output", "response", "answer", "solution"});
    add(text, chosen, {"chosen", "chosen_response", "response_chosen"});
    add(text, rejected, {"rejected", "rejected_response", "response_rejected"});
    return kinds;
  }();
  return kKinds;
}

struct Cell {
  const std::string* name;
  const Json* value;
  ColumnForm form;
};

using Cells = std::vector<Cell>;

std::string shown(const Json& value) {
  return value.is_string() ? value.get<std::string>()
                           : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A count of tokens is whole, so a mark before three digits groups thousands and any other begins a fraction.
std::optional<double> typed_length(std::string_view typed) {
  std::string figure = as_typed(typed);
  std::erase_if(figure, [](char c) { return c == ' ' || c == '\''; });
  for (std::size_t at = 0; (at = figure.find_first_of(".,", at)) != std::string::npos; ++at) {
    const std::size_t end = std::min(figure.size(), figure.find_first_not_of("0123456789", at + 1));
    const bool groups = end - at == 4 && figure.find_first_of("eE") == std::string::npos;
    figure[at] = groups ? '_' : '.';
  }
  return parse_number(figure);
}

double stated_length(const Cell& cell, const Origin& origin) {
  const Json& value = *cell.value;
  if (value.is_array()) return real(std::ssize(value.size() == 1 && value[0].is_array() ? value[0] : value));
  const std::string text = value.is_number() ? "" : shown(value);
  // CSV holds a list as Python or NumPy prints it, or as ids between spaces.
  if (cell.form == ColumnForm::ids && text.find_first_of("[ ") != std::string::npos) {
    if (text.find("...") != std::string::npos)
      throw InputError(
          origin, {.key = *cell.name, .reason = msg::data_list_is_shortened, .hint = msg::data_save_lists});
    double ids = 0;
    for (std::size_t at = 0; (at = text.find_first_not_of("[], \r\n", at)) != std::string::npos; ++ids)
      at = text.find_first_of("[], \r\n", at);
    return ids;
  }
  const std::optional<double> length = value.is_number() ? value.get<double>() : typed_length(text);
  if (length && *length >= 0 && *length <= kLongestStated) return std::ceil(*length);
  throw InputError(origin, {*cell.name, msg::quoted(shown(value).substr(0, kLongestQuoted)),
                            msg::data_not_a_length, msg::data_give_token_count});
}

const Json* first_of(const Json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const auto found = object.find(key); found != object.end() && !found->is_null()) return &*found;
  }
  return nullptr;
}

// A message's content may be a list of parts, of which only the text counts here.
std::string content_of(const Json& message) {
  if (!message.is_object()) return shown(message);
  std::string text;
  if (const Json* content = first_of(message, {"content", "value", "text"})) {
    if (!content->is_array()) text = shown(*content);
    for (const Json& part : content->is_array() ? *content : Json::array()) {
      const Json* words = part.is_object() ? first_of(part, {"text"}) : &part;
      if (words != nullptr) text += shown(*words);
    }
  }
  for (const char* key : {"reasoning_content", "thinking", "tool_calls"}) {
    if (const Json* more = first_of(message, {key})) text += shown(*more);
  }
  return text;
}

// ShareGPT has other words for the same roles. A bare list of turns starts with the user's.
std::string role_of(const Json& message, std::size_t turn) {
  const Json* given = first_of(message, {"role", "from"});
  if (given == nullptr) return turn % 2 == 0 ? "user" : "assistant";
  const std::string role = shown(*given);
  if (role == "human") return "user";
  return role == "gpt" ? "assistant" : role;
}

// CSV holds messages as JSON in a cell.
Json turns_in(const Json& value) {
  if (value.is_object()) return Json::array({value});
  if (value.is_array()) return value;
  const bool may_be_json = value.is_string() && value.get_ref<const std::string&>().starts_with("[{");
  return may_be_json ? Json::parse(value.get_ref<const std::string&>(), nullptr, false) : Json();
}

void append_cell(RowSequence& sequence, const Cell& cell, const Origin& origin) {
  if (cell.form <= ColumnForm::length) {
    sequence.tokens += stated_length(cell, origin);
  } else if (const Json turns = turns_in(*cell.value); turns.is_array()) {
    for (const Json& turn : turns)
      sequence.messages.push_back(
          {{"role", role_of(turn, sequence.messages.size())}, {"content", content_of(turn)}});
  } else {
    sequence.text += shown(*cell.value);
  }
}

// A row's cells by their role, each role in its most exact form.
EnumMap<ColumnRole, Cells> cells_of(const Json& row) {
  EnumMap<ColumnRole, Cells> cells;
  for (auto entry = row.begin(); entry != row.end(); ++entry) {
    const auto kind = column_kinds().find(fold(entry.key()));
    const bool is_blank = entry->is_string() ? entry->get_ref<const std::string&>().empty() : entry->empty();
    if (kind == column_kinds().end() || is_blank) continue;
    const auto [form, role] = kind->second;
    Cells& same = cells[role];
    if (!same.empty() && same.front().form > form) same.clear();
    // A prompt may have several parts. Other names for one thing are copies of it.
    if (same.empty() ||
        (role == ColumnRole::prompt && same.front().form == ColumnForm::text && form == ColumnForm::text))
      same.push_back({&entry.key(), &*entry, form});
  }
  return cells;
}

Cells operator+(Cells first, const Cells& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Some data sets keep a prompt column beside answers that begin with that prompt.
Cells after_prompt(const Cells& prompt, const Cells& answer) {
  const Json turns = answer.front().form == ColumnForm::text ? turns_in(*answer.front().value) : Json();
  const bool has_prompt = turns.is_array() && turns.size() > 1 && role_of(turns[0], 0) != "assistant";
  return has_prompt ? answer : prompt + answer;
}

Cells lone_sequence(const EnumMap<ColumnRole, Cells>& cells, RowUse use) {
  using enum ColumnRole;
  if (use == RowUse::prompt) return cells[prompt].empty() ? cells[whole] : cells[prompt];
  if (!cells[whole].empty()) return cells[whole];
  return cells[chosen].empty() ? cells[prompt] + cells[answer] : after_prompt(cells[prompt], cells[chosen]);
}

std::vector<Cells> pair_of_sequences(const EnumMap<ColumnRole, Cells>& cells, const Origin& origin) {
  using enum ColumnRole;
  const Cells& all = cells[whole];
  const bool is_chat = !all.empty() && all.front().form == ColumnForm::chat;
  if (cells[chosen].empty() && cells[rejected].empty()) {
    // One stated length says how long either half is.
    return !all.empty() && all.front().form <= ColumnForm::length ? std::vector<Cells>{all}
                                                                  : std::vector<Cells>();
  }
  // ms-swift has the chosen answer as the last of `messages`.
  if (is_chat && cells[chosen].empty()) return {all, all + cells[rejected]};
  if (cells[chosen].empty() || cells[rejected].empty()) {
    const auto [has, lacks] =
        cells[chosen].empty() ? std::pair(rejected, chosen) : std::pair(chosen, rejected);
    throw InputError(origin, {.reason = msg::data_half_a_pair(*cells[has].front().name, lacks),
                              .hint = msg::data_complete_pair});
  }
  const Cells& lead = is_chat ? all : cells[prompt];
  return {after_prompt(lead, cells[chosen]), after_prompt(lead, cells[rejected])};
}

}  // namespace

ColumnKind kind_of_column(const std::string& name) { return column_kinds().at(fold(name)); }

const std::vector<std::string>& known_columns() {
  static const auto kNames = [] {
    std::vector<std::string> known;
    for (const auto& entry : column_kinds()) known.push_back(entry.first);
    return known;
  }();
  return kNames;
}

DataRow read_row(const Json& row, RowUse use, const Origin& origin) {
  const bool pairs = use == RowUse::pair;
  if (!row.is_object()) return {};
  const EnumMap<ColumnRole, Cells> cells = cells_of(row);
  DataRow read;
  for (const Cells& parts :
       pairs ? pair_of_sequences(cells, origin) : std::vector<Cells>{lone_sequence(cells, use)}) {
    RowSequence& sequence = read.sequences.emplace_back();
    for (const Cell& cell : parts) {
      append_cell(sequence, cell, origin);
      if (std::ranges::count(read.columns, *cell.name) == 0) read.columns.push_back(*cell.name);
      if (cell.form == ColumnForm::ids) read.counting = Counting::token_ids;
    }
    if (sequence.tokens == 0 && !sequence.needs_counting()) return {};
  }
  // A rejected answer that follows whole messages takes the place of the last.
  if (read.sequences.size() == 2 && cells[ColumnRole::chosen].empty() &&
      read.sequences[0].messages.size() > 1)
    read.sequences[1].messages.erase(read.sequences[0].messages.size() - 1);
  return read;
}

}  // namespace meshplan
