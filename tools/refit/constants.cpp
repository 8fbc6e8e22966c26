#include "tools/refit/constants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "planner/calibration/run_data.hpp"

namespace meshplan::refit {
namespace {

struct FittedSwitch {
  std::string_view name;
  Bounds bounds;  // They are assumed, and are in the unit of the name.
  bool is_of_memory = false;
};

constexpr std::array<FittedSwitch, 10> kFittedSwitches{{{"saved_fragmentation", {0.005, 1, 0.7}, true},
                                                        {"recorded_share", {0.02, 1, 0.6}, true},
                                                        {"routing_us", {50, 10000, 0.8}},
                                                        {"hook_us", {5, 3000, 0.8}},
                                                        {"pointwise_efficiency", {0.4, 1, 0.2}},
                                                        {"launch_us", {4, 100, 0.6}},
                                                        {"collective_launch_us", {20, 1000, 0.6}},
                                                        {"step_overhead_ms", {0.5, 100, 0.8}},
                                                        {"fragmentation", {0.005, 1, 0.7}, true},
                                                        {"caching", {0.005, 1.5, 0.8}, true}}};

bool is_of_software(std::string_view profile) {
  return profile.starts_with("frameworks") || profile.starts_with("data_parallel");
}

void set_switch(Stack& stack, std::string_view name, double value) {
  visit_switches([&]<class T>(T Stack::* member, const Switch& row) {
    if (row.name != name) return;
    if constexpr (std::is_same_v<T, Seconds>) stack.*member = value * row.unit;
    if constexpr (std::is_same_v<T, double>) stack.*member = value;
  });
}

FittedConstant read_constant(const Fields& fields) {
  const double prior = fields.number("prior", kPositive);
  if (!is_of_software(fields.string("in"))) {
    const auto constant = fields.choice<Constant>("constant");
    Bounds bounds = bounds_of(constant);
    bounds.doubt = fields.maybe_number("doubt", kPositive).value_or(bounds.doubt);
    return {.name = std::string(name_of(constant)),
            .of_node = constant,
            .is_of_memory = is_of_memory(constant),
            .unknown = {prior, bounds}};
  }
  const std::string name = fields.string("constant");
  const auto* row = std::ranges::find(kFittedSwitches, name, &FittedSwitch::name);
  if (row == kFittedSwitches.end()) throw std::runtime_error(name + " has no bounds in kFittedSwitches.");
  return {.name = name, .is_of_memory = row->is_of_memory, .unknown = {prior, row->bounds}};
}

void find_heirs(FittedConstant& fitted) {
  static const auto kFrameworks = all_frameworks();
  for (const auto& framework : kFrameworks) {
    for (std::string name = framework->name; !name.empty() && std::ranges::count(fitted.except, name) == 0;
         name = read_framework(scalar(name, {}))->extends) {
      if (std::ranges::count(fitted.profiles, "frameworks/" + name) > 0)
        fitted.heirs.push_back(framework->name);
    }
  }
}

// A fabric's file does not say whether it lies inside a node or between them.
std::string key_in_profile(std::string name) {
  for (const std::string_view prefix : {"intra_node_", "network_", "pcie_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

}  // namespace

bool FittedConstant::applies_to(const Node& node) const {
  return std::ranges::any_of(profiles, [&](std::string_view profile) {
    const std::string_view stem = profile.substr(profile.find('/') + 1);
    if (profile.starts_with("gpus")) return stem == node.gpu.name;
    if (profile.starts_with("generations"))
      return stem == node.gpu.generation.name ||
             (stem == "common" && std::ranges::count(except, node.gpu.generation.name) == 0);
    return profile.starts_with("fabrics") &&
           (stem == node.intra_node.fabric.name || stem == node.network.fabric.name);
  });
}

bool FittedConstant::applies_to(const Workload& workload) const {
  const Framework& framework = *workload.framework;
  const std::string& library = framework.strategies[workload.layout.strategy].library;
  return std::ranges::count(heirs, framework.name) > 0 ||
         std::ranges::count(profiles, "data_parallel/" + library) > 0;
}

FittedConstants read_constants(const Value& list) {
  FittedConstants constants;
  for (const Value& entry : read_list(list)) {
    const Fields fields(entry, {"constant", "prior", "doubt", "in", "each"});
    for (const Value& group : read_list(fields.at("each"))) {
      constants.push_back(read_constant(fields));
      for (const Value& name : read_list(group))
        constants.back().profiles.push_back(fields.string("in") + "/" + read_string(name));
    }
  }
  for (FittedConstant& fitted : constants) {
    for (const FittedConstant& other : constants) {
      if (&other == &fitted || other.name != fitted.name) continue;
      for (const std::string& profile : other.profiles)
        fitted.except.push_back(profile.substr(profile.find('/') + 1));
    }
    find_heirs(fitted);
  }
  return constants;
}

Node adjusted(Node node, const FittedConstants& constants, std::span<const double> values) {
  for (std::size_t j = 0; j < constants.size(); ++j) {
    const std::optional<Constant>& constant = constants[j].of_node;
    if (constant && constants[j].applies_to(node)) set_constant(node, *constant, values[j]);
  }
  return node;
}

Scenario adjusted(Scenario scenario, const FittedConstants& constants, std::span<const double> values) {
  for (std::size_t j = 0; j < constants.size(); ++j) {
    if (constants[j].applies_to(scenario.workload))
      set_switch(scenario.workload.stack, constants[j].name, values[j]);
  }
  return on_node(scenario, adjusted(scenario.cluster->node, constants, values));
}

void write_number(const std::filesystem::path& file, const std::string& lead, double value) {
  std::string text = read_text(file);
  std::size_t at = text.find(lead);
  while (at != std::string::npos && at > 0 && (text[at - 1] == '_' || std::isalnum(text[at - 1]) != 0))
    at = text.find(lead, at + 1);
  if (at == std::string::npos) throw std::runtime_error(file.string() + ": lacks " + lead + ".");
  at += lead.size();
  const std::string before = text;
  text.replace(at, text.find_first_not_of("0123456789.e+-", at) - at,
               fmt::format("{:g}", std::stod(fmt::format("{:.3g}", value))));
  if (text != before) write_file(file, text);
}

void write_constants(const std::filesystem::path& root, const FittedConstants& constants,
                     std::span<const double> values) {
  for (std::size_t j = 0; j < constants.size(); ++j) {
    for (const std::string& profile : constants[j].profiles) {
      write_number(
          root / (is_of_software(profile) ? "model/profiles" : "hwprofiles/data") / (profile + ".yaml"),
          key_in_profile(constants[j].name) + ": ", values[j]);
    }
  }
}

}  // namespace meshplan::refit
