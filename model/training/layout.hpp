// How a step is spread over GPUs.
#pragma once

#include <cstdint>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

enum class Strategy : std::uint8_t { ddp, zero1, zero2, zero3, fsdp, hsdp };
constexpr auto enum_names(Strategy /*tag*/) {
  return names("ddp", "zero1", "zero2", "zero3", "fsdp", "hsdp");
}

enum class ContextKind : std::uint8_t { ring, ulysses };
constexpr auto enum_names(ContextKind /*tag*/) { return names("ring", "ulysses"); }

enum class Schedule : std::uint8_t { gpipe, one_f_one_b, interleaved };
constexpr auto enum_names(Schedule /*tag*/) { return names("gpipe", "1f1b", "interleaved"); }

enum class Recompute : std::uint8_t { none, attention, selective, full };
constexpr auto enum_names(Recompute /*tag*/) { return names("none", "attention", "selective", "full"); }

enum class Offload : std::uint8_t { none, optimizer, all };
constexpr auto enum_names(Offload /*tag*/) { return names("none", "optimizer", "all"); }

enum class TableSharding : std::uint8_t { replicated, table, row };
constexpr auto enum_names(TableSharding /*tag*/) { return names("replicated", "table", "row"); }

struct Layout {
  Strategy strategy = Strategy::ddp;
  Count shard_group = 0;  // hsdp only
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

  [[nodiscard]] Count chunks() const { return pp * virtual_stages; }
  [[nodiscard]] Count gpus_per_replica() const { return tp * pp * cp; }

  friend bool operator==(const Layout&, const Layout&) = default;
};

}  // namespace meshplan
