// Tables as spreadsheets save them, and as they can safely open them.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "base/documents/document.hpp"

namespace meshplan {

// The rows under the header as a list of maps, each cell a scalar that knows its line; `Fields` reads a row.
//
// The header is the first row that names the most of `columns`, whatever their letter case, spaces and
// punctuation, and they become its keys. Other columns keep their own names. Rows above it, empty rows, rows
// that start with `#` and empty cells are left out. Commas, semicolons or tabs may separate the cells.
// Numbers written with a decimal comma come back with a point.
Value parse_csv(std::string_view text, const std::string& file,
                std::initializer_list<std::string_view> columns);

Value read_csv(const std::filesystem::path& path, std::initializer_list<std::string_view> columns);

// For a file too large to hold, whose records the caller finds.
struct CsvHeader {
  char separator = ',';
  std::vector<std::string> names;
  int line = 0;
};

// The header in the start of a file, found as above.
std::optional<CsvHeader> find_csv_header(std::string_view text, std::span<const std::string> columns);

// The cells of one record, up to its last that is not empty. Throws if a quote stays open.
std::vector<std::string> csv_cells(std::string_view record, char separator, const Origin& origin);

// A cell that a spreadsheet would run as a formula gets an apostrophe in front. Numbers stay numbers.
std::string to_csv(const std::vector<std::vector<std::string>>& rows);

}  // namespace meshplan
