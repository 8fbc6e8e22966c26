// The fitted constants: which profiles hold each, and how to try another value.
#pragma once

#include "base/documents/fields.hpp"
#include "sim/cost/scenario.hpp"
#include "sim/fit.hpp"

namespace meshplan::refit {

enum class FrameworkConstant : std::uint8_t {
  pointwise_efficiency,
  launch_us,
  collective_launch_us,
  step_overhead_ms,
  fragmentation,
  caching
};
constexpr auto enum_names(FrameworkConstant /*tag*/) {
  return names("pointwise_efficiency", "launch_us", "collective_launch_us", "step_overhead_ms",
               "fragmentation", "caching");
}

// One number, which several profiles may share.
struct Slot {
  std::variant<Constant, FrameworkConstant> constant;
  std::vector<std::string> owners;  // such as "generations/hopper"
  std::vector<std::string> except;  // the profiles that have a number of their own, beside the common one
  Unknown unknown;

  [[nodiscard]] std::string key() const;
  [[nodiscard]] bool is_of_memory() const;
  [[nodiscard]] bool bears_on(const Node& node) const;
  [[nodiscard]] bool bears_on(const Framework& framework) const;
};

using Slots = std::vector<Slot>;

Slots read_slots(const Value& list);

Node adjusted(Node node, const Slots& slots, std::span<const double> values);
Scenario adjusted(Scenario scenario, const Slots& slots, std::span<const double> values);

// Replaces the number after `lead` in a file of the checkout.
void write_number(const std::filesystem::path& file, const std::string& lead, double value);
void write_slots(const std::filesystem::path& root, const Slots& slots, std::span<const double> values);

}  // namespace meshplan::refit
