#include "planner/calibration/nccl_tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <sstream>

#include "base/messages/calibration.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"
#include "sim/cost/collectives.hpp"

namespace meshplan {
namespace {

using Words = std::vector<std::string>;

// The tag that mpirun or srun puts before each line is left out.
Words words_of(std::string_view line) {
  line = trim(line);
  const std::size_t colon = line.find(':');
  if (colon != std::string_view::npos &&
      (line.starts_with('[') || line.find_first_not_of("0123456789") == colon))
    line.remove_prefix(colon + 1);
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

std::optional<Collective> collective_named(const std::string& text) {
  for (const Collective collective : all_of<Collective>()) {
    if (fold(text).find(fold(name_of(collective))) != std::string::npos) return collective;
  }
  return std::nullopt;
}

// A log that was captured from a terminal has escape sequences.
std::string without_colours(const std::string& text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\x1b') {
      plain += text[at];
    } else {
      at = std::min(text.size(), text.find_first_not_of("[0123456789;", at + 1));
    }
  }
  return plain;
}

// Rates are printed in GB/s with two decimals, and are allowed two of the last digit and 2% besides.
bool agree(double a, double b) { return std::abs(a - b) <= 0.02 + 0.02 * b; }

struct Row {
  int line = 0;
  double bytes = 0;
  double microseconds = 0;
  double algorithm_rate = 0;
  double bus_rate = 0;
  double in_place_microseconds = 0;
};

// Gathers the rows of one test, and adds them once it ends. A log may hold several tests.
class NcclLogParser {
 public:
  NcclLogParser(std::string file, Measurements& measurements)
      : file_(std::move(file)), measurements_(measurements) {}

  void read(const Words& words, int line) {
    const auto after = [&](std::string_view word) {
      const auto found = std::ranges::find(words, word);
      return found == words.end() || found + 1 == words.end() ? words.end() : found + 1;
    };
    const bool starts = after("starting:") != words.end();
    if (starts || after("nThread") != words.end()) finish();
    if (starts) named_ = collective_named(words.back());
    if (words.front() == "NCCL" && after("version") != words.end())
      measurements_.versions.push_back("NCCL " + *after("version"));
    if (words.front() == "#" && after("Rank") != words.end() && after("on") != words.end()) {
      const double rank = std::clamp(parse_number(*after("Rank")).value_or(0), 0.0, kGpuRange.most);
      ranks_ = std::max(ranks_, static_cast<Count>(rank) + 1);
      hosts_.insert(*after("on"));
      const auto bus =
          std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(']'); });
      std::string device;
      for (auto word = bus; word != words.end() && word + 1 != words.end(); ++word)
        device += " " + *(word + 1);
      measurements_.devices.emplace_back(trim(device));
    } else if (words.front() == "#" && after("algbw") != words.end()) {
      columns_.assign(words.begin() + 1, words.end());
    } else if (!columns_.empty() && words.front().find_first_not_of("0123456789") == std::string::npos) {
      read_row(words, line);
    }
  }

  void finish() {
    if (rows_.empty()) return;
    const std::optional<Collective> collective = ranks_ > 1 ? identify() : std::nullopt;
    if (!collective)
      leave_out(rows_.front().line, ranks_ < 2 ? msg::nccl_no_ranks : msg::nccl_unknown_collective);
    for (const Row& row : rows_) {
      if (!collective || row.bytes == 0) continue;
      if (!agree(per(Bytes(row.bytes), row.microseconds * kMicrosecond) / kGBPerSecond, row.algorithm_rate) ||
          !agree(row.algorithm_rate * bus_factor(*collective, ranks_), row.bus_rate)) {
        leave_out(row.line, msg::nccl_row_contradicts(*collective, ranks_));
        continue;
      }
      // The in-place time stands for a second repeat.
      const GroupCall call{*collective, Bytes(row.bytes), ranks_, std::ssize(hosts_)};
      measurements_.timings.push_back({fmt::format("{}:{}", file_, row.line),
                                       {call, row.microseconds * kMicrosecond,
                                        std::abs(row.in_place_microseconds / row.microseconds - 1) / 2}});
    }
    rows_.clear();
    hosts_.clear();
    named_.reset();
    ranks_ = 0;
  }

 private:
  void leave_out(int line, const Message& reason) {
    measurements_.left_out.push_back(describe({file_, line}, {.reason = reason}));
  }

  void read_row(const Words& words, int line) {
    const auto column = [&](std::string_view name) {
      return static_cast<std::size_t>(std::ranges::find(columns_, name) - columns_.begin());
    };
    const auto cell = [&](std::size_t index) { return index < words.size() ? words[index] : std::string(); };
    const auto number = [&](std::size_t index) { return parse_number(cell(index)).value_or(-1); };
    // The time, algbw, busbw and errors out of place are followed by the same four in place.
    const std::size_t time = column("time");
    const Row row{line, number(0), number(time), number(time + 1), number(time + 2), number(time + 4)};
    if (words.size() != columns_.size() || row.microseconds <= 0 || row.in_place_microseconds <= 0) {
      leave_out(line, msg::nccl_row_cut_short);
    } else if (number(column("#wrong")) > 0) {
      leave_out(line, msg::nccl_wrong_results);
    } else {
      rows_.push_back(row);
      reduces_ = column("redop") < words.size() && cell(column("redop")) != "none";
      has_root_ = number(column("root")) >= 0;
      is_checked_ = cell(time + 3) != "N/A";
      has_in_place_ = words.back() != "N/A";
    }
  }

  // Older versions do not name the test, so it is told from its columns and its two bandwidths.
  [[nodiscard]] std::optional<Collective> identify() const {
    if (named_) return named_;
    if (has_root_) return reduces_ ? std::nullopt : std::optional(Collective::broadcast);
    const Row& largest = *std::ranges::max_element(rows_, {}, &Row::bus_rate);
    std::vector<Collective> possible;
    for (const Collective each : {Collective::all_reduce, Collective::reduce_scatter, Collective::all_gather,
                                  Collective::all_to_all, Collective::send}) {
      const bool sums = each == Collective::all_reduce || each == Collective::reduce_scatter;
      const bool in_place = sums || each == Collective::all_gather;
      if ((each == Collective::send || sums == reduces_) && (!is_checked_ || in_place == has_in_place_) &&
          agree(largest.algorithm_rate * bus_factor(each, ranks_), largest.bus_rate))
        possible.push_back(each);
    }
    return possible.size() == 1 ? possible.front()
                                : collective_named(std::filesystem::path(file_).filename().string());
  }

  std::string file_;
  Measurements& measurements_;
  std::optional<Collective> named_;
  Count ranks_ = 0;
  std::set<std::string> hosts_;
  Words columns_;
  std::vector<Row> rows_;
  bool reduces_ = false;
  bool has_root_ = false;
  bool is_checked_ = false;
  bool has_in_place_ = false;
};

}  // namespace

bool is_nccl_tests(std::string_view text) {
  const std::string log = as_typed(text);
  return !trim(log).starts_with('{') && log.find("out-of-place") != std::string::npos &&
         log.find("algbw") != std::string::npos;
}

void read_nccl_tests(std::string_view text, const std::string& file, Measurements& measurements) {
  NcclLogParser parser(file, measurements);
  int number = 0;
  for (const std::string& line : split(without_colours(as_typed(text)), '\n')) {
    ++number;
    if (const Words words = words_of(line); !words.empty()) parser.read(words, number);
  }
  parser.finish();
}

}  // namespace meshplan
