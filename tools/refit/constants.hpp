// The fitted constants: which profiles hold each, and how to try another value.
#pragma once

#include "base/documents/fields.hpp"
#include "sim/cost/scenario.hpp"
#include "sim/fit.hpp"

namespace meshplan::refit {

// One number, which several profiles may share.
struct FittedConstant {
  std::string name;
  std::optional<Constant> of_node;  // None for a switch of a framework's stack.
  bool is_of_memory = false;
  std::vector<std::string> profiles;  // Each is a path such as "generations/hopper".
  std::vector<std::string> except;    // These profiles have a number of their own, beside the common one.
  std::vector<std::string> heirs;     // These frameworks take it from one that they extend.
  Unknown unknown;

  [[nodiscard]] bool applies_to(const Node& node) const;
  [[nodiscard]] bool applies_to(const Workload& workload) const;
};

using FittedConstants = std::vector<FittedConstant>;

FittedConstants read_constants(const Value& list);

Node adjusted(Node node, const FittedConstants& constants, std::span<const double> values);
Scenario adjusted(Scenario scenario, const FittedConstants& constants, std::span<const double> values);

// Replaces the number after `lead` in a file of the checkout.
void write_number(const std::filesystem::path& file, const std::string& lead, double value);
void write_constants(const std::filesystem::path& root, const FittedConstants& constants,
                     std::span<const double> values);

}  // namespace meshplan::refit
