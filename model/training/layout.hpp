// How a step is spread over GPUs.
#pragma once

#include <optional>

#include "model/schedules/schedule.hpp"

namespace meshplan {

enum class Strategy : std::uint8_t { ddp, zero1, zero2, zero3, fsdp, hsdp };
constexpr auto enum_names(Strategy /*tag*/) {
  return names("ddp", "zero1", "zero2", "zero3", "fsdp", "hsdp");
}

// What a strategy shards over its data-parallel ranks.
struct StrategyTraits {
  bool optimizer = false;
  bool gradients = false;
  bool weights = false;
};

constexpr StrategyTraits traits_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::ddp: return {};
    case Strategy::zero1: return {.optimizer = true};
    case Strategy::zero2: return {.optimizer = true, .gradients = true};
    case Strategy::zero3:
    case Strategy::fsdp:
    case Strategy::hsdp: break;
  }
  return {.optimizer = true, .gradients = true, .weights = true};
}

enum class ContextKind : std::uint8_t { ring, ulysses };
constexpr auto enum_names(ContextKind /*tag*/) { return names("ring", "ulysses"); }

enum class Recompute : std::uint8_t { none, attention, selective, full };
constexpr auto enum_names(Recompute /*tag*/) { return names("none", "attention", "selective", "full"); }

struct RecomputeTraits {
  bool checkpoints_layers = false;  // A layer keeps its input, and backward runs it again from there.
};

constexpr RecomputeTraits traits_of(Recompute policy) {
  return {.checkpoints_layers = policy == Recompute::selective || policy == Recompute::full};
}

// The parts of a layer that Megatron can recompute on their own. Of a norm and of the experts' activation, it
// drops only the output.
enum class Submodule : std::uint8_t { layernorm, moe_act, mlp, moe };
constexpr auto enum_names(Submodule /*tag*/) { return names("layernorm", "moe_act", "mlp", "moe"); }

enum class Offload : std::uint8_t { none, optimizer, all };
constexpr auto enum_names(Offload /*tag*/) { return names("none", "optimizer", "all"); }

enum class TableSharding : std::uint8_t { replicated, table, row };
constexpr auto enum_names(TableSharding /*tag*/) { return names("replicated", "table", "row"); }

struct Layout {
  Strategy strategy = Strategy::ddp;
  Count shard_group = 0;  // Only hsdp has one.
  Count tp = 1;
  Count pp = 1;
  Count cp = 1;
  Count ep = 1;
  Count expert_tp = 1;
  bool sequence_parallel = false;
  ContextKind cp_kind = ContextKind::ring;
  Schedule schedule = Schedule::one_f_one_b;
  Count virtual_stages = 1;
  Count micro_batch = 1;
  Recompute recompute = Recompute::none;
  Offload offload = Offload::none;
  TableSharding tables = TableSharding::replicated;
  std::optional<Count>
      recompute_layers;  // Full recomputation covers this many of each stage's layers, or all.

  [[nodiscard]] Count chunks() const { return pp * virtual_stages; }
  [[nodiscard]] Count gpus_per_replica() const { return tp * pp * cp; }

  friend bool operator==(const Layout&, const Layout&) = default;
};

// A lone stage runs each backward straight after its forward, whichever schedule is named.
inline const PipelineSchedule& schedule_of(const Layout& layout) {
  return layout.pp > 1 ? *kSchedules[layout.schedule] : kOneFOneB;
}

// Whether the embedding and the head are on different stages.
inline bool has_ends_apart(const Layout& layout) {
  return layout.pp > 1 && schedule_of(layout).placement == Placement::loop;
}

}  // namespace meshplan
