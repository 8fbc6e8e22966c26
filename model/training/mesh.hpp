// All rank arithmetic. Ranks run fastest over tp, then cp, dp and pp, so that the busiest groups share a
// node. Expert layers fold the same GPUs of a stage as expert_tp, then ep, then their own data axis.
#pragma once

#include <cstdint>

#include "model/training/layout.hpp"

namespace meshplan {

// Each axis has a communicator of its own.
enum class Axis : std::uint8_t {
  tensor,
  context,
  data,     // These ranks share out the state: dp x cp, or one shard group of HSDP.
  replica,  // These hold HSDP's copies of a shard.
  expert_tensor,
  expert,
  expert_data,
  next_stage,
  previous_stage,
  tied,  // The first and the last stage both hold a tied embedding.
  world,
  to_host,
  to_device,
};
constexpr auto enum_names(Axis /*tag*/) {
  return names("tensor", "context", "data", "replica", "expert-tensor", "expert", "expert-data", "next-stage",
               "previous-stage", "tied", "world", "to-host", "to-device");
}

// `size` ranks, `stride` apart.
struct Group {
  Count size = 1;
  Count stride = 1;

  [[nodiscard]] Count index_of(Count rank) const { return rank / stride % size; }
  [[nodiscard]] Count first(Count rank) const { return rank - index_of(rank) * stride; }
};

class Mesh {
 public:
  Mesh(const Layout& layout, Count gpus);

  [[nodiscard]] Count gpus() const { return gpus_; }
  [[nodiscard]] Count dp() const { return batch().size; }
  [[nodiscard]] Group group(Axis axis) const;
  [[nodiscard]] Count size(Axis axis) const { return group(axis).size; }

  // The ranks that see different sequences.
  [[nodiscard]] Group batch() const;
  [[nodiscard]] Group pipeline() const { return {layout_.pp, gpus_ / layout_.pp}; }

 private:
  Layout layout_;
  Count gpus_;
};

}  // namespace meshplan
