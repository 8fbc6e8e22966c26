#pragma once

#include "model/training/layout.hpp"

namespace meshplan {

// From the simplest to run to the hardest. Context and expert parallelism do not change a layout's family.
enum class Family : std::uint8_t { ddp, fsdp, zero, three_d };
constexpr auto enum_names(Family /*tag*/) { return names("ddp", "fsdp", "zero", "3d"); }

constexpr Family family_of(const Layout& layout) {
  if (layout.tp > 1 || layout.pp > 1) return Family::three_d;
  if (layout.strategy == Strategy::ddp) return Family::ddp;
  return layout.strategy == Strategy::fsdp || layout.strategy == Strategy::hsdp ? Family::fsdp : Family::zero;
}

constexpr std::string_view title_of(Family family) {
  return EnumMap<Family, std::string_view>{{"DDP", "FSDP", "ZeRO", "3D"}}[family];
}

constexpr std::string_view title_of(Strategy strategy) {
  return EnumMap<Strategy, std::string_view>{{"DDP", "ZeRO-1", "ZeRO-2", "ZeRO-3", "FSDP", "HSDP"}}[strategy];
}

constexpr std::string_view title_of(const Layout& layout) {
  return family_of(layout) == Family::three_d ? title_of(Family::three_d) : title_of(layout.strategy);
}

}  // namespace meshplan
