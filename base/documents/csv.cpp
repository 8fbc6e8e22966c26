#include "base/documents/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr std::string_view kDigits = "0123456789";

using Columns = std::span<const std::string_view>;

struct Record {
  int line = 0;
  std::vector<std::string> cells;
};

struct Sheet {
  char separator = ',';
  std::vector<Record> records;
  std::optional<int> open_quote;  // It holds the line of a quote that is not yet closed.
  std::size_t header = 0;
  std::ptrdiff_t known_columns = 0;
};

// Text that was pasted from a web page brings no-break spaces with it.
std::string tidy(std::string cell) {
  for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    for (std::size_t at = cell.find(space); at != std::string::npos; at = cell.find(space, at))
      cell.replace(at, space.size(), " ");
  }
  return std::string(trim(cell));
}

Sheet split_cells(std::string_view text, char separator, bool has_comments = true) {
  Sheet sheet{separator};
  int line = 1;
  Record record{line, {""}};
  const auto end_record = [&] {
    std::ranges::transform(record.cells, record.cells.begin(), tidy);
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (!record.cells.empty() && !(has_comments && record.cells.front().starts_with('#')))
      sheet.records.push_back(record);
    record = {line, {""}};
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    std::string& cell = record.cells.back();
    if (c == '\n') ++line;
    if (sheet.open_quote) {
      if (c == '"' && text.substr(i + 1, 1) != "\"") {
        sheet.open_quote.reset();
        continue;
      }
      cell += c;
      if (c == '"') ++i;
    } else if (c == '"' && trim(cell).empty()) {
      sheet.open_quote = line;
    } else if (c == separator) {
      record.cells.emplace_back();
    } else if (c == '\n') {
      end_record();
    } else {
      cell += c;
    }
  }
  end_record();
  return sheet;
}

std::optional<std::string_view> column_named(std::string_view name, Columns columns) {
  const auto letters = [](std::string_view text) {
    std::string folded = fold(text);
    std::erase_if(folded, [](unsigned char c) { return std::ispunct(c) != 0 || std::isspace(c) != 0; });
    return folded;
  };
  const auto found = std::ranges::find(columns, letters(name), letters);
  return found == columns.end() ? std::nullopt : std::optional(*found);
}

Sheet find_table(std::string_view text, Columns columns, std::size_t most_rows = std::string::npos) {
  Sheet best;
  for (const char separator : {',', ';', '\t'}) {
    Sheet sheet = split_cells(text, separator);
    for (std::size_t i = 0; i < std::min(most_rows, sheet.records.size()); ++i) {
      const auto known = std::ranges::count_if(sheet.records[i].cells, [&](const std::string& cell) {
        return column_named(cell, columns).has_value();
      });
      if (known <= sheet.known_columns) continue;
      sheet.known_columns = known;
      sheet.header = i;
    }
    if (sheet.known_columns > best.known_columns) best = std::move(sheet);
  }
  return best;
}

// The digits and marks of a cell that is a number, which a sign, a currency or an exponent may surround.
std::string_view figure_in(std::string_view cell) {
  const std::size_t first = cell.find_first_of(kDigits);
  if (first == std::string_view::npos || cell.find_first_not_of("+-$USD ") < first) return {};
  const std::string_view figure = cell.substr(first, cell.find_first_not_of("0123456789,.", first) - first);
  const std::string_view rest = cell.substr(first + figure.size());
  const bool is_number = rest.find_first_not_of("$USD %eE+-0123456789") == std::string_view::npos;
  return is_number && kDigits.find(figure.back()) != std::string_view::npos ? figure : std::string_view();
}

// The decimal mark that a figure proves: 0 where it has none, or could be thousands, as 1,234 could.
char decimal_mark_of(std::string_view figure) {
  const std::size_t last = figure.find_last_of(",.");
  if (last == std::string_view::npos) return 0;
  const char mark = figure[last];
  if (figure.find(mark) != last) return 0;
  const bool could_group =
      figure.find_first_of(",.") == last && figure.size() - last == 4 && last <= 3 && figure[0] != '0';
  return could_group ? '\0' : mark;
}

// What the table's other figures say about those that prove nothing themselves; 0 if they do not agree.
char usual_decimal_mark(const Sheet& sheet) {
  bool comma = false;
  bool point = false;
  for (std::size_t i = sheet.header + 1; i < sheet.records.size(); ++i) {
    for (const std::string& cell : sheet.records[i].cells) {
      const char mark = decimal_mark_of(figure_in(cell));
      comma = comma || mark == ',';
      point = point || mark == '.';
    }
  }
  if (comma != point) return comma ? ',' : '.';
  return !comma && sheet.separator == ',' ? '.' : '\0';
}

void use_decimal_point(Value& cell, char usual) {
  const std::string_view figure = figure_in(cell.text);
  const char own = decimal_mark_of(figure);
  const auto commas = std::ranges::count(figure, ',');
  if (own == 0 && usual == 0 && commas == 1)
    cell.refuse(msg::csv_ambiguous_comma, msg::csv_use_decimal_point);
  // Several points that do not group thousands are a date or a version.
  const bool groups = figure.size() > 4 && figure[figure.size() - 4] == '.';
  if ((own != 0 ? own : usual) != ',' || commas > 1 || (commas == 0 && !groups)) return;
  std::string plain(figure);
  std::erase(plain, '.');
  std::ranges::replace(plain, ',', '.');
  cell.text.replace(figure.data() - cell.text.data(), figure.size(), plain);
}

std::string csv_cell(std::string cell) {
  double number = 0;
  const char* end = cell.data() + cell.size();
  const std::size_t first = cell.find_first_not_of(" \n");
  const bool is_formula =
      first != std::string::npos && std::string_view("=+-@\t\r").find(cell[first]) != std::string_view::npos;
  if (is_formula && std::from_chars(cell.data(), end, number).ptr != end) cell.insert(0, "'");
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return fmt::format("\"{}\"", fmt::join(split(cell, '"'), "\"\""));
}

}  // namespace

Value parse_csv(std::string_view text, const std::string& file,
                std::initializer_list<std::string_view> columns) {
  const Sheet sheet = find_table(text, columns);
  if (sheet.known_columns == 0)
    throw InputError(
        {file}, {.reason = msg::csv_no_header, .hint = msg::csv_name_columns(joined(columns, msg::comma))});
  if (sheet.open_quote)
    throw InputError({file, *sheet.open_quote},
                     {.reason = msg::csv_unclosed_quote, .hint = msg::csv_close_quote});
  const Record& header = sheet.records[sheet.header];
  std::vector<std::string> keys;
  for (const std::string& name : header.cells) {
    const std::optional<std::string_view> known = column_named(name, columns);
    if (known && std::ranges::find(keys, *known) != keys.end())
      throw InputError({file, header.line},
                       {.key = name, .reason = msg::csv_repeated_column, .hint = msg::csv_keep_one_column});
    keys.emplace_back(known.value_or(name));
  }
  const char usual = usual_decimal_mark(sheet);
  Value rows{.kind = Value::Kind::list, .origin = {file, header.line}};
  for (std::size_t i = sheet.header + 1; i < sheet.records.size(); ++i) {
    const Record& record = sheet.records[i];
    if (record.cells == header.cells) continue;
    Value row{.kind = Value::Kind::map, .origin = {file, record.line}};
    if (record.cells.size() > keys.size()) {
      throw InputError(row.origin, {"", msg::quoted(record.cells.back()), msg::csv_cell_without_column,
                                    msg::csv_name_or_quote});
    }
    for (std::size_t column = 0; column < record.cells.size(); ++column) {
      if (record.cells[column].empty()) continue;
      Value& cell = row.items.emplace_back(scalar(record.cells[column], row.origin));
      cell.key = cell.path = keys[column];
      if (column_named(cell.key, columns)) use_decimal_point(cell, usual);
    }
    rows.items.push_back(std::move(row));
  }
  return rows;
}

Value read_csv(const std::filesystem::path& path, std::initializer_list<std::string_view> columns) {
  return parse_csv(read_text(path), path.string(), columns);
}

std::optional<CsvHeader> find_csv_header(std::string_view text, std::span<const std::string> columns) {
  // Further down, a cell that reads like a column's name is data.
  constexpr std::size_t kMostRowsToHeader = 8;
  const Sheet sheet =
      find_table(text, std::vector<std::string_view>(columns.begin(), columns.end()), kMostRowsToHeader);
  if (sheet.known_columns == 0) return std::nullopt;
  const Record& header = sheet.records[sheet.header];
  return CsvHeader{sheet.separator, header.cells, header.line};
}

std::vector<std::string> csv_cells(std::string_view record, char separator, const Origin& origin) {
  Sheet sheet = split_cells(record, separator, /*has_comments=*/false);
  if (sheet.open_quote)
    throw InputError(origin, {.reason = msg::csv_unclosed_quote, .hint = msg::csv_close_quote});
  return sheet.records.empty() ? std::vector<std::string>() : std::move(sheet.records.front().cells);
}

std::string to_csv(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (std::vector<std::string> row : rows) {
    for (std::string& cell : row) cell = csv_cell(printable(cell));
    text += fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

}  // namespace meshplan
