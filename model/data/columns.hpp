// What a row of a data set says about its length, under the column names that trainers use.
#pragma once

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "model/data/lengths.hpp"

namespace meshplan {

// One sequence: the tokens that are known, and what has yet to be counted.
struct RowSequence {
  double tokens = 0;
  std::string text;
  nlohmann::json messages = nlohmann::json::array();  // Each has a `role` and a `content`.

  [[nodiscard]] bool needs_counting() const { return !text.empty() || !messages.empty(); }
};

struct DataRow {
  std::vector<RowSequence> sequences;  // There are none if the row holds nothing usable, and two for a pair.
  std::vector<std::string> columns;
  Counting counting = Counting::stated;
};

// What a column holds, from the most exact to the least.
enum class ColumnForm : std::uint8_t { ids, length, chat, text };
constexpr auto enum_names(ColumnForm /*tag*/) { return names("ids", "length", "chat", "text"); }

enum class ColumnRole : std::uint8_t { whole, prompt, answer, chosen, rejected };
constexpr auto enum_names(ColumnRole /*tag*/) {
  return names("whole", "prompt", "answer", "chosen", "rejected");
}

struct ColumnKind {
  ColumnForm form;
  ColumnRole role;
};

// The name is one of a row's `columns`.
ColumnKind kind_of_column(const std::string& name);

// Every name that is understood, folded.
const std::vector<std::string>& known_columns();

// Throws InputError on a length that is none, and on half a pair.
DataRow read_row(const nlohmann::json& row, RowUse use, const Origin& origin);

}  // namespace meshplan
