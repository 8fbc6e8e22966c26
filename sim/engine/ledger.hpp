// Memory over a step. A stage allocates in the order of its actions, so the ledger needs no clock.
#pragma once

#include "model/lowering/program.hpp"
#include "sim/cost/errors.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

struct Ledger {
  MemoryParts peak;
  MemoryParts filling_peak;  // up to the second backward, the first to meet held gradients
  MemoryParts end;           // which equals the resting memory when every allocation is freed
};

// `after_each`, if given, receives what is allocated after every action.
Ledger keep_ledger(const Workload& workload, const ModelWork& work, const StageProgram& stage,
                   std::vector<MemoryParts>* after_each = nullptr);

// The four figures, for one rank and its node.
struct MemoryUse {
  MemoryParts at_peak;  // tensors
  Bytes persistent;     // tensors between steps
  Bytes reserved;       // with what the allocator can neither use nor give back
  Bytes device;         // with the context and NCCL's buffers: what the GPU must have
  Bytes cached;         // what the allocator also holds while there is room, and PyTorch and nvidia-smi count
  Bytes host;
  Count stage = 0;

  [[nodiscard]] Bytes allocated() const { return at_peak.total(); }
};

MemoryUse memory_use(const Scenario& scenario, const PersistentMemory& persistent, const MemoryParts& peak);

// The fuller GPU of the two, and the fuller host.
MemoryUse fuller(const MemoryUse& a, const MemoryUse& b);
MemoryUse fullest_of(const std::vector<MemoryUse>& stages);

enum class Limit : std::uint8_t { gpu_memory, host_memory };
constexpr auto enum_names(Limit /*tag*/) { return names("gpu-memory", "host-memory"); }

std::optional<Limit> limit_of(const MemoryUse& use, const Node& node);

// Within the memory model's own error of a limit, on either side.
bool is_tight(const MemoryUse& use, const Node& node);

// The larger of the GPU's and the host's use over its capacity.
double fullness(const MemoryUse& use, const Node& node);

}  // namespace meshplan
