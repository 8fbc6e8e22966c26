// A framework is data: its profile picks among mechanisms, and no code branches on its name.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/documents/document.hpp"
#include "model/training/layout.hpp"
#include "model/training/stack.hpp"

namespace meshplan {

// A way to split the work beyond data parallelism.
enum class Parallelism : std::uint8_t { tp, pp, ring, ulysses, ep, expert_tp };
constexpr auto enum_names(Parallelism /*tag*/) {
  return names("tp", "pp", "ring", "ulysses", "ep", "expert_tp");
}

struct StrategySupport {
  bool runs = false;    // If it does not, `stack` is a stand-in for estimates.
  std::string library;  // It names the profile of its data parallelism.
  Stack stack;
  EnumMap<Parallelism, bool> with;
  EnumMap<Offload, bool> offload;
};

struct Framework {
  std::string name;
  std::string covers;
  std::string extends;         // It names the profile that this one starts from, if any.
  bool timed_in_runs = false;  // The reference data has timed runs of it.
  bool trains_any_module = false;
  bool splits_any_context = false;    // That includes windows, encoders and recurrent layers.
  EnumMap<Method, bool> offered_for;  // The planner may turn to it unasked for these.

  EnumMap<Strategy, StrategySupport> strategies;
  EnumMap<Schedule, bool> schedules;
  EnumMap<Recompute, bool> recompute;
  EnumMap<TaskKind, bool> tasks;
  EnumMap<Method, bool> methods;
  EnumMap<Precision, bool> precisions;
};

std::vector<std::string> framework_names();

// The framework that a value names.
std::shared_ptr<const Framework> read_framework(const Value& name);

std::shared_ptr<const Framework> default_framework(bool for_transformers, TaskKind task);
std::vector<std::shared_ptr<const Framework>> all_frameworks();

}  // namespace meshplan
