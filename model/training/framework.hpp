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

// A switch that leaves the training the same, so that the planner may turn it on.
enum class SearchedSwitch : std::uint8_t {
  fused_loss,
  fused_kernels,
  model_kernels,
  flash_attention,
  fused_optimizer,
  expandable_segments,
  sync_each_batch,
  keep_gathered,
  offload_activations,
};
constexpr auto enum_names(SearchedSwitch /*tag*/) {
  return names("fused-loss", "fused-kernels", "model-kernels", "flash-attention", "fused-optimizer",
               "expandable-segments", "sync-each-batch", "keep-gathered", "offload-activations");
}
using Switches = EnumMap<SearchedSwitch, bool>;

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
  EnumMap<Method, bool> offered_for;  // The planner may point to it unasked for these.
  bool default_for_pretraining = false;

  Switches searches;
  bool recomputes_by_layers = false;     // It can recompute some of a stage's layers.
  bool takes_stage_layers = false;       // It can be told the layers of each chunk.
  bool copies_kv_heads = false;          // It lets tp exceed the number of key and value heads.
  bool runs_on_gpus = true;              // Otherwise it runs only on the parts that name it.
  std::string kernels_from;              // Its fused kernels and loss need this package, if any.
  std::vector<std::string> kernels_for;  // That has them only for these model types, if any are listed.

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

// Those that are offered for some method.
std::vector<std::shared_ptr<const Framework>> frameworks_on_offer();

}  // namespace meshplan
