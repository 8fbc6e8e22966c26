#include "planner/evidence/log_lines.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace meshplan {
namespace {

// NVML's bits for a hardware slowdown, the two thermal ones and the power brake. Busy GPUs always meet the
// power cap.
constexpr std::uint64_t kSlowdownBits = 0x8 | 0x20 | 0x40 | 0x80;
// At its power cap a healthy GPU keeps more than this share of its highest clock. It is assumed, as is the
// next.
constexpr double kLeastClock = 0.6;
constexpr double kBusyPercent = 50;
constexpr std::size_t kMostSampledGpus = 1024;

// The pattern has {} where the size stands.
std::optional<Bytes> size_in(const std::string& line, const char* pattern) {
  double number = 0;
  std::string unit;
  const RE2 whole(fmt::format(fmt::runtime(pattern), R"((\d{1,15}(?:\.\d+)?) (bytes|[KMGT]iB))"),
                  RE2::Latin1);
  if (!RE2::PartialMatch(line, whole, &number, &unit)) return std::nullopt;
  constexpr double kKibi = 1024;
  return Bytes(number * std::pow(kKibi, std::string_view("bKMGT").find(unit.front())));
}

}  // namespace

FailedAllocation failed_allocation(const std::string& line) {
  const auto size = [&](const char* pattern) { return size_in(line, pattern).value_or(Bytes()); };
  // Of each pair of wordings, a line has one.
  FailedAllocation failure{.asked = size("Tried to allocate {}"),
                           .capacity = size("{} total capacity") + size("total capaci?ty of {}"),
                           .free = size("{} (?:is )?free"),
                           .allocated = size("{} (?:already allocated|is allocated by PyTorch)"),
                           .unallocated = size("{} (?:cached|is reserved by PyTorch but)"),
                           .own = size_in(line, "this process has {}"),
                           .allowed = size_in(line, "{} allowed")};
  if (const std::optional<Bytes> reserved = size_in(line, "{} reserved in total"))
    failure.unallocated = *reserved - failure.allocated;
  // Under WSL the driver gives 2^64 bytes.
  if (failure.own > failure.capacity) failure.own.reset();
  return failure;
}

std::optional<FailingCode> failing_code(const std::string& line) {
  using enum FailingCode;
  static const std::array<std::pair<FailingCode, RE2>, 5> kPatterns{
      {{unknown, R"(Traceback \(most|run_backward)"},
       {optimizer, R"(torch[/\\]optim[/\\]|_foreach_|optimizer\.step\()"},
       {loss, R"(cross_entropy|log_softmax|lm_head\(|logits\.float\(|logits = )"},
       {attention, R"(attn_weights|attention_scores|attn\.softmax|eager_attention)"},
       {loading, R"(in _apply$|in from_pretrained$|in load_state_dict$)"}}};
  for (const auto& [code, pattern] : kPatterns) {
    if (RE2::PartialMatch(line, pattern)) return code;
  }
  return std::nullopt;
}

GpuTable::GpuTable(const std::string& header) {
  for (const std::string& title : split(header, ','))
    columns_.emplace_back(trim(title.substr(0, title.find('['))));
}

void GpuTable::add_row(const std::string& line, JobEvidence& evidence) const {
  const std::vector<std::string> cells = split(line, ',');
  if (cells.size() != columns_.size()) return;
  std::map<std::string_view, std::string> row;
  bool is_slowed = false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string& cell = row[columns_[i]] = trim(cells[i]);
    is_slowed |= columns_[i].ends_with("slowdown") && cell == "Active";
    is_slowed |= columns_[i].ends_with("reasons.active") &&
                 (std::strtoull(cell.c_str(), nullptr, 0) & kSlowdownBits) != 0;
  }
  const auto number = [&](std::string_view title) {
    return parse_number(row[title].substr(0, row[title].find(' ')));
  };
  // A header that is printed again has no number there.
  if (row.contains("utilization.gpu") && !(number("utilization.gpu") >= kBusyPercent)) return;
  const std::optional<double> clock = number("clocks.current.sm");
  is_slowed |= clock && *clock < kLeastClock * number("clocks.max.sm").value_or(0);
  const std::string index = format_number(number("index").value_or(0));
  if (evidence.gpus.size() >= kMostSampledGpus && !evidence.gpus.contains(index)) return;
  ++evidence.gpus[index].busy;
  evidence.gpus[index].slowed += is_slowed ? 1 : 0;
}

}  // namespace meshplan
