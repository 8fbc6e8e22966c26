#include "tools/refit/slots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/files.hpp"

namespace meshplan::refit {
namespace {

Bounds bounds_of(FrameworkConstant constant) {
  return EnumMap<FrameworkConstant, Bounds>{{{{0.4, 1, 0.2},
                                              {4, 100, 0.6},
                                              {20, 1000, 0.6},
                                              {1, 100, 0.8},
                                              {0.02, 0.6, 0.4},
                                              {0.01, 1.5, 0.8}}}}[constant];
}

void set_constant(Stack& stack, FrameworkConstant constant, double value) {
  switch (constant) {
    case FrameworkConstant::pointwise_efficiency: stack.pointwise_efficiency = value; break;
    case FrameworkConstant::launch_us: stack.launch = value * kMicrosecond; break;
    case FrameworkConstant::collective_launch_us: stack.collective_launch = value * kMicrosecond; break;
    case FrameworkConstant::step_overhead_ms: stack.step_overhead = value * kMillisecond; break;
    case FrameworkConstant::fragmentation: stack.fragmentation = value; break;
    case FrameworkConstant::caching: stack.caching = value; break;
  }
}

}  // namespace

// A fabric's file does not say whether it lies inside a node or between them.
std::string Slot::key() const {
  std::string name = std::visit([](auto each) { return std::string(name_of(each)); }, constant);
  for (const std::string_view prefix : {"intra_node_", "network_", "pcie_"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

bool Slot::is_of_memory() const {
  return std::visit(
      Overloaded{[](Constant each) { return meshplan::is_of_memory(each); },
                 [](FrameworkConstant each) { return each >= FrameworkConstant::fragmentation; }},
      constant);
}

bool Slot::bears_on(const Node& node) const {
  return std::ranges::any_of(owners, [&](std::string_view owner) {
    const std::string_view name = owner.substr(owner.find('/') + 1);
    if (owner.starts_with("gpus")) return name == node.gpu.name;
    if (owner.starts_with("generations"))
      return name == node.gpu.generation.name ||
             (name == "common" && std::ranges::count(except, node.gpu.generation.name) == 0);
    return owner.starts_with("fabrics") &&
           (name == node.intra_node.fabric.name || name == node.network.fabric.name);
  });
}

bool Slot::bears_on(const Framework& framework) const {
  return std::ranges::count(owners, "frameworks/" + framework.name) > 0;
}

Slots read_slots(const Value& list) {
  Slots slots;
  for (const Value& entry : read_list(list)) {
    const Fields fields(entry, {"constant", "prior", "in", "each"});
    const std::string folder = fields.string("in");
    Slot slot;
    slot.constant = folder == "frameworks"
                        ? decltype(slot.constant)(fields.choice<FrameworkConstant>("constant"))
                        : fields.choice<Constant>("constant");
    slot.unknown = {fields.number("prior", kPositive),
                    std::visit([](auto each) { return bounds_of(each); }, slot.constant)};
    for (const Value& group : read_list(fields.at("each"))) {
      slots.push_back(slot);
      for (const Value& name : read_list(group))
        slots.back().owners.push_back(folder + "/" + read_string(name));
    }
  }
  for (Slot& slot : slots) {
    for (const Slot& other : slots) {
      if (&other == &slot || other.constant != slot.constant) continue;
      for (const std::string& owner : other.owners) slot.except.push_back(owner.substr(owner.find('/') + 1));
    }
  }
  return slots;
}

Node adjusted(Node node, const Slots& slots, std::span<const double> values) {
  for (std::size_t j = 0; j < slots.size(); ++j) {
    if (slots[j].bears_on(node)) set_constant(node, std::get<Constant>(slots[j].constant), values[j]);
  }
  return node;
}

Scenario adjusted(Scenario scenario, const Slots& slots, std::span<const double> values) {
  for (std::size_t j = 0; j < slots.size(); ++j) {
    if (slots[j].bears_on(*scenario.workload.framework))
      set_constant(scenario.workload.stack, std::get<FrameworkConstant>(slots[j].constant), values[j]);
  }
  scenario.cluster = std::make_shared<Cluster>(
      Cluster{adjusted(scenario.cluster->node, slots, values), scenario.cluster->gpus});
  return scenario;
}

void write_number(const std::filesystem::path& file, const std::string& lead, double value) {
  std::string text = read_text(file);
  std::size_t at = text.find(lead);
  while (at != std::string::npos && at > 0 && (text[at - 1] == '_' || std::isalnum(text[at - 1]) != 0))
    at = text.find(lead, at + 1);
  if (at == std::string::npos) throw InputError({file.string()}, {.reason = "lacks " + lead});
  at += lead.size();
  const std::string before = text;
  text.replace(at, text.find_first_not_of("0123456789.e+-", at) - at,
               fmt::format("{:g}", std::stod(fmt::format("{:.3g}", value))));
  if (text != before) write_file(file, text);
}

void write_slots(const std::filesystem::path& root, const Slots& slots, std::span<const double> values) {
  for (std::size_t j = 0; j < slots.size(); ++j) {
    for (const std::string& owner : slots[j].owners) {
      write_number(
          root / (owner.starts_with("frameworks") ? "model/profiles" : "hwprofiles/data") / (owner + ".yaml"),
          slots[j].key() + ": ", values[j]);
    }
  }
}

}  // namespace meshplan::refit
