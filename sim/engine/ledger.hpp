// Memory over a step. A stage allocates in the order of its actions, so the ledger needs no clock.
#pragma once

#include "model/lowering/program.hpp"
#include "sim/cost/scenario.hpp"
#include "sim/cost/uncertainty.hpp"

namespace meshplan {

struct Ledger {
  MemoryParts peak;
  MemoryParts filling_peak;  // This is the peak up to the second backward, the first to meet held gradients.
  MemoryParts end;           // It equals the persistent memory when every allocation is freed.
  MemoryParts pass_peak;     // This is the peak while a block runs, and so not in the update.
};

MemoryPart part_of(BufferKind kind);

// `during_each`, if given, receives the most that is allocated during every action.
Ledger keep_ledger(const ModelWork& work, const StageProgram& stage,
                   std::vector<MemoryParts>* during_each = nullptr);

// The memory of one rank and its node.
struct MemoryUse {
  MemoryParts at_peak;  // These are its tensors.
  Bytes persistent;     // These tensors stay between steps.
  Bytes reserved;       // It adds what the allocator can neither use nor give back.
  Bytes device;         // It adds the context and NCCL's buffers, so the GPU must have this much.
  Bytes cached;         // The allocator also holds this while there is room, and nvidia-smi counts it.
  Bytes host;
  Count stage = 0;
  double error = 0;  // It is the logistic scale of the error of `device`, as a share of what is in doubt.

  [[nodiscard]] Bytes allocated() const { return at_peak.total(); }
};

// The tensors of a rank at a moment at which its ledger shows `parts`.
MemoryParts tensors_held(const Scenario& scenario, const MemoryParts& parts);

// It leaves out what a replay of the allocator finds, so it is the least that the rank may need.
MemoryUse memory_use(const Scenario& scenario, const PersistentMemory& persistent, const MemoryParts& peak,
                     const MemoryParts& pass_peak = {});

// The fuller GPU of the two, and the fuller host.
MemoryUse fuller(const MemoryUse& a, const MemoryUse& b);
MemoryUse fullest_of(const std::vector<MemoryUse>& stages);

enum class Limit : std::uint8_t { gpu_memory, host_memory };
constexpr auto enum_names(Limit /*tag*/) { return names("gpu-memory", "host-memory"); }

std::optional<Limit> limit_of(const MemoryUse& use, const Node& node);

// The chance that it fits both the GPU and the host. It is 0.5 at either limit.
double fit_probability(const MemoryUse& use, const Node& node);

inline bool is_safe(const MemoryUse& use, const Node& node) {
  return fit_probability(use, node) >= kSafeProbability;
}

// Whether it could go either way.
bool is_tight(const MemoryUse& use, const Node& node);

// The least host memory in which the use is safe.
Bytes safe_host_memory(const MemoryUse& use);

// The larger of the GPU's and the host's use over its capacity.
double fullness(const MemoryUse& use, const Node& node);

}  // namespace meshplan
