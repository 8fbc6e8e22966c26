#include "model/data/row_sample.hpp"

#include <algorithm>
#include <functional>

#include "base/documents/csv.hpp"
#include "base/inputs.hpp"
#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/messages/documents.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "model/data/records.hpp"
#include "model/data/user_python.hpp"

namespace meshplan {
namespace {

// A tokenizer takes about a second over the first. A record's size says nothing of a length that it states,
// so more of those are read.
constexpr Bytes kContentBudget = 4 * kMiB;
constexpr Bytes kStatedBudget = 32 * kMiB;
constexpr Count kHeadBytes = 64 << 10;
constexpr std::size_t kMostColumnsNamed = 8;

// A row's cells, and how many rows of the data set a record stands for.
struct WeightedRow {
  nlohmann::json cells;
  double weight = 1;
};

struct RowFormat {
  Framing framing;
  std::function<WeightedRow(std::string record, const Origin&)> parse;
};

[[noreturn]] void refuse_file(const Origin& origin, const Message& reason, const Message& hint) {
  throw InputError(origin, {.reason = reason, .hint = hint});
}

[[noreturn]] void refuse_columns(const std::string& path, RowUse use, std::vector<std::string> present) {
  if (present.size() > kMostColumnsNamed) present.resize(kMostColumnsNamed);
  const Message lack = use == RowUse::pair ? msg::data_no_pair_columns : msg::data_no_usable_column;
  refuse_file({path}, present.empty() ? lack : msg::data_has_only(lack, joined(present, msg::list_and)),
              use == RowUse::pair ? msg::data_name_pair_columns : msg::data_name_columns);
}

// Python writes NaN, Infinity and lone surrogates, which JSON lacks. Their stand-ins are as long as they are.
nlohmann::json parse_record(std::string record, const Origin& origin) {
  nlohmann::json row = nlohmann::json::parse(record, nullptr, false);
  if (!row.is_discarded()) return row;
  for (const auto& [word, other] : {std::pair<std::string_view, std::string_view>{"NaN", "[ ]"},
                                    {"Infinity", "1e000300"},
                                    {"\\ud", "\\u0"}}) {
    for (std::size_t at = 0; (at = record.find(word, at)) != std::string::npos;)
      record.replace(at, word.size(), other);
  }
  row = nlohmann::json::parse(record, nullptr, false);
  if (row.is_discarded()) refuse_file(origin, msg::data_row_not_json, msg::data_mend_row);
  return row;
}

RowFormat json_format(std::string_view head, Count start) {
  const std::string_view text = trim(head);
  const std::size_t end = text.find('\n');
  const bool is_line =
      text.starts_with('{') && (end == std::string_view::npos || trim(text.substr(0, end)).ends_with('}'));
  return {{is_line ? Framing::Kind::lines : Framing::Kind::objects, ',', start},
          [](std::string record, const Origin& origin) {
            return WeightedRow{parse_record(std::move(record), origin)};
          }};
}

// A spreadsheet's row of sums has its label in a column that holds no sample.
bool is_total(const std::string& cell, const std::string& column) {
  constexpr auto kLabels = names("total", "total:", "grandtotal", "sum");
  constexpr std::size_t kLongestLabel = 16;
  return cell.size() < kLongestLabel && std::ranges::count(kLabels, fold(cell)) > 0 &&
         std::ranges::count(known_columns(), fold(column)) == 0;
}

RowFormat csv_format(std::string_view head, Count start, const std::string& path, RowUse use) {
  const std::optional<CsvHeader> header = find_csv_header(head, known_columns());
  if (!header) {
    if (head.find("\n{\"") != std::string_view::npos)
      refuse_file({path, 1}, msg::data_row_not_json, msg::data_mend_row);
    std::string first(trim(head).substr(0, std::min<std::size_t>(trim(head).find('\n'), 200)));
    std::erase(first, '"');
    refuse_columns(path, use, csv_cells(first, ',', {path}));
  }
  std::size_t offset = 0;
  for (int line = 0; line < header->line; ++line)
    offset = std::min(head.find('\n', offset), head.size() - 1) + 1;
  const auto parse = [header = *header](const std::string& record, const Origin& origin) {
    std::vector<std::string> cells = csv_cells(record, header.separator, origin);
    WeightedRow row{nlohmann::json::object()};
    if (cells.empty() || cells == header.names || is_total(cells.front(), header.names.front()))
      return WeightedRow{{}, 0};
    if (cells.size() > header.names.size() && header.names.size() == 1) cells = {record};
    if (cells.size() > header.names.size())
      refuse_file(origin, msg::data_too_many_cells, msg::csv_name_or_quote);
    for (std::size_t i = 0; i < cells.size(); ++i) row.cells[header.names[i]] = std::move(cells[i]);
    return row;
  };
  return {{Framing::Kind::csv, header->separator, start + static_cast<Count>(offset), header->line + 1},
          parse};
}

void add_row(RowSample& sample, DataRow row, double weight) {
  if (row.sequences.empty()) {
    sample.unusable += weight;
    return;
  }
  for (std::string& column : row.columns) {
    if (std::ranges::count(sample.columns, column) == 0) sample.columns.push_back(std::move(column));
  }
  sample.counting = std::max(sample.counting, row.counting);
  const bool is_pair = row.sequences.size() == 2;
  if (std::ranges::none_of(row.sequences, &RowSequence::needs_counting)) {
    sample.counted.push_back({row.sequences[0].tokens, is_pair ? row.sequences[1].tokens : 0, weight});
    return;
  }
  sample.uncounted.push_back({1, is_pair ? 1.0 : 0, weight});
  std::ranges::move(row.sequences, std::back_inserter(sample.sequences));
}

// `name` is the file as the user knows it, whose lines these are if `has_lines`.
RowSample sample_text(TextFile& file, const RowFormat& format, const std::string& name, RowUse use,
                      bool has_lines) {
  RowSample sample;
  std::vector<std::string> present;
  const auto read = [&](const RecordSpan& span, RowSample& into) {
    const Origin origin{name, has_lines ? span.line : 0};
    if (span.bytes > kLargestRecord)
      refuse_file(origin, msg::data_row_too_large(Bytes(real(kLargestRecord))), msg::data_one_sample_a_row);
    const WeightedRow row = format.parse(file.read(span.offset, span.bytes), origin);
    if (present.empty() && row.cells.is_object()) {
      for (const auto& cell : row.cells.items()) present.push_back(cell.key());
    }
    add_row(into, read_row(row.cells, use, origin), row.weight * span.weight);
  };
  const RecordSample records = find_records(file, format.framing);
  if (records.spans.empty()) refuse_file({name}, msg::data_has_no_rows, msg::file_check_it_is_right);
  RowSample first;
  read(records.spans.front(), first);
  // Parquet's token ids come as their counts.
  const bool is_stated = !first.counted.empty() && (first.counting == Counting::stated || !has_lines);
  const std::vector<RecordSpan> chosen = thinned(records.spans, is_stated ? kStatedBudget : kContentBudget);
  for (const RecordSpan& span : chosen) read(span, sample);
  if (sample.counted.empty() && sample.uncounted.empty()) {
    if (present.empty() && sample.unusable == 0)
      refuse_file({name}, msg::data_has_no_rows, msg::file_check_it_is_right);
    refuse_columns(name, use, present);
  }
  sample.has_longest = records.saw_all && (!is_stated || chosen.size() == records.spans.size());
  return sample;
}

RowSample sample_parquet(const std::string& path, RowUse use) {
  const Scratch scratch;
  const auto answer = ask_python(
      {{"do", "parquet"}, {"path", path}, {"columns", known_columns()}, {"output", scratch.file("rows")}});
  if (const auto* failure = std::get_if<PythonFailure>(&answer)) {
    refuse_file({path}, msg::data_parquet_unread(failure->reason),
                failure->is_missing ? msg::data_install("pyarrow") : msg::file_check_it_is_right);
  }
  const auto& found = std::get<nlohmann::json>(answer);
  if (found["rows"] == 0) refuse_file({path}, msg::data_has_no_rows, msg::file_check_it_is_right);
  TextFile file(scratch.file("rows"));
  if (file.size() == 0) refuse_columns(path, use, found["columns"]);
  const auto parse = [](std::string record, const Origin& origin) {
    nlohmann::json line = parse_record(std::move(record), origin);
    return WeightedRow{std::move(line[1]), line[0].get<double>()};
  };
  RowSample sample = sample_text(file, {{}, parse}, path, use, /*has_lines=*/false);
  sample.has_longest = sample.has_longest && found["saw_all"];
  // The file knows how many rows it has, which the weights only estimate.
  double weights = sample.unusable;
  for (const auto* rows : {&sample.counted, &sample.uncounted}) {
    for (const SampleLength& row : *rows) weights += row.weight;
  }
  for (auto* rows : {&sample.counted, &sample.uncounted}) {
    for (SampleLength& row : *rows) row.weight *= found["rows"].get<double>() / weights;
  }
  return sample;
}

}  // namespace

RowSample sample_rows(const std::filesystem::path& path, RowUse use) {
  note_input(path);
  const std::string name = path.string();
  std::string magic(8, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  if (magic.starts_with("PAR1")) return sample_parquet(name, use);
  for (const std::string_view packed : {"\x1F\x8B", "\x28\xB5\x2F\xFD", "PK\x03\x04", "BZh9", "\3757zXZ"}) {
    if (magic.starts_with(packed)) refuse_file({name}, msg::data_is_compressed, msg::data_unpack);
  }
  if (magic.starts_with("ARROW1") || magic.starts_with("\xFF\xFF\xFF\xFF"))
    refuse_file({name}, msg::data_is_arrow, msg::data_save_as_parquet);
  TextFile file(path);
  const std::string head = file.read(file.start(), kHeadBytes);
  if (trim(head).empty()) refuse_file({name}, msg::data_has_no_rows, msg::file_check_it_is_right);
  if (head.starts_with("version https://git-lfs"))
    refuse_file({name}, msg::data_is_lfs_pointer, msg::data_pull_lfs);
  const bool is_json = trim(head).starts_with('{') || trim(head).starts_with('[');
  return sample_text(file,
                     is_json ? json_format(head, file.start()) : csv_format(head, file.start(), name, use),
                     name, use, /*has_lines=*/true);
}

}  // namespace meshplan
