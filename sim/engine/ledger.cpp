#include "sim/engine/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sim/cost/rollout.hpp"

namespace meshplan {
namespace {

// CUDA queues about a thousand launches, which are those of this many layers.
constexpr Count kLayersOfLead = 32;

// Assumed: the logistic scale of the error of host memory, as a share of it. Few runs show it.
constexpr double kHostError = 0.06;

// Assumed: a forked loader worker comes to own this much, with its prefetched batches.
constexpr Bytes kLoaderWorker = 0.5 * kGiB;

// Under sequence parallelism, each layer that the host is ahead by holds the whole outputs of its two
// branches.
Bytes awaiting_reuse(const Workload& workload) {
  const Layout& layout = workload.layout;
  if (workload.stack.recorded_share == 0 || !layout.sequence_parallel || layout.tp == 1) return {};
  const Count layers = std::min(kLayersOfLead, ceil_div(workload.model().layers(), layout.pp) *
                                                   std::min(layout.pp, workload.micro_batches()));
  return 2 * real(layers * layout.tp) * stream_bytes(workload);
}

// PyTorch's stages allocate what every micro-batch will receive in each pass beforehand, in each chunk.
Bytes receive_buffers(const Workload& workload) {
  const Layout& layout = workload.layout;
  if (!workload.stack.holds_messages || layout.pp == 1) return {};
  return real(workload.micro_batches() * layout.virtual_stages) * stream_bytes(workload);
}

Bytes while_loading(const Scenario& scenario, const PersistentMemory& persistent) {
  const Workload& workload = scenario.workload;
  switch (workload.stack.loading) {
    case Loading::each_rank: return real(scenario.cluster->gpus_in_use_per_node()) * persistent.loaded;
    case Loading::one_rank: return persistent.loaded;
    case Loading::shards: break;
  }
  return {};
}

// What one rank keeps in host memory while it trains.
Bytes on_host(const Workload& workload, const PersistentMemory& persistent) {
  Bytes bytes = persistent.host;
  if (offloads_for_rollout(workload)) bytes += persistent.device.total();
  if (workload.stack.offload_activations && traits_of(workload.layout.recompute).checkpoints_layers)
    bytes += real(workload.model().layers()) * stream_bytes(workload);
  return bytes;
}

double communicators(const Workload& workload) {
  const Mesh mesh = workload.mesh();
  const bool has_experts = workload.model().find<Experts>() != nullptr;
  double count = 0;
  for (const Axis axis : {Axis::tensor, Axis::context, Axis::data, Axis::replica, Axis::expert_tensor,
                          Axis::expert, Axis::next_stage, Axis::world}) {
    count += mesh.size(axis) > 1 ? 1 : 0;
  }
  if (workload.stack.pair_communicators && workload.layout.pp > 1) {
    // One has been counted. The fullest stage is taken to have two neighbours if any has.
    const bool loops = has_ends_apart(workload.layout);
    const bool has_two_neighbours = workload.layout.pp > 2 || (loops && workload.layout.virtual_stages > 1);
    count += (has_two_neighbours ? 3 : 1) + (loops && workload.model().is_tied() ? 1 : 0);
  }
  return count + (has_experts && mesh.size(Axis::expert_data) > 1 ? 1 : 0);
}

// Weights and their gradients only pass through, and the compiler takes the batch in pieces as small as it
// must.
MemoryParts while_streaming(const MemoryParts& peak, const Layout& layout) {
  MemoryParts parts;
  for (const MemoryPart part : {MemoryPart::activations, MemoryPart::logits, MemoryPart::temporaries})
    parts[part] = peak[part] / real(layout.micro_batch);
  return parts;
}

MemoryParts in_place_of_saved(MemoryParts parts, const MemoryParts& live) {
  for (const MemoryPart part : {MemoryPart::activations, MemoryPart::logits}) parts[part] -= live[part];
  return parts;
}

// A block's totals are tracked beside the parts, which are copied only at a new peak.
struct FootprintTotals {
  Bytes kept;
  Bytes forward_peak;
  EnumMap<GradientWrite, Bytes> backward_peak;
  bool evaluates = false;
};

std::vector<FootprintTotals> totals_of(const ModelWork& work) {
  std::vector<FootprintTotals> totals;
  totals.reserve(work.kinds.size());
  for (const BlockWork& block : work.kinds) {
    FootprintTotals& each = totals.emplace_back(
        FootprintTotals{block.footprint.kept.total(), block.footprint.forward_peak.total()});
    each.evaluates = block.footprint.evaluation_peak != MemoryParts();
    for (const GradientWrite write : all_of<GradientWrite>())
      each.backward_peak[write] = block.footprint.backward_peak[write].total();
  }
  return totals;
}

MemoryParts only(MemoryPart part, Bytes bytes) {
  MemoryParts parts;
  parts[part] = bytes;
  return parts;
}

class LedgerKeeper {
 public:
  LedgerKeeper(const ModelWork& work, const MemoryParts& persistent, bool follows_actions)
      : work_(work),
        totals_(totals_of(work)),
        follows_actions_(follows_actions),
        ledger_{.peak = persistent, .end = persistent} {}

  // Returns the most that was allocated during the action.
  MemoryParts end_action() { return larger(std::exchange(in_action_, {}), ledger_.end); }

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  void add(MemoryPart part, Bytes bytes) {
    ledger_.end[part] += bytes;
    held_ += bytes;
  }

  // Memory rises for a moment by `parts`, which come to `more`.
  void reach(Bytes more, const MemoryParts& parts, bool in_pass = true) {
    if (follows_actions_) in_action_ = larger(in_action_, ledger_.end + parts);
    if (in_pass && held_ + more > most_in_pass_) {
      most_in_pass_ = held_ + more;
      ledger_.pass_peak = ledger_.end + parts;
    }
    if (held_ + more <= most_) return;
    most_ = held_ + more;
    ledger_.peak = ledger_.end + parts;
  }

  void run(const Compute& compute) {
    const int kind = work_.blocks[compute.block];
    const Footprint& footprint = work_.kinds[kind].footprint;
    if (compute.pass == Pass::forward) return forward(footprint, totals_[kind], compute.micro_batch);
    if (compute.gradients == Gradients::weight) {
      if (compute.write != GradientWrite::in_place)
        reach(footprint.largest_gradient, only(MemoryPart::temporaries, footprint.largest_gradient));
      add(MemoryPart::activations, -1 * footprint.between_halves);
    } else if (compute.gradients == Gradients::input) {
      // What is left for the weights builds up while the saved tensors are freed.
      const Bytes growth =
          std::max(Bytes(), footprint.between_halves - footprint.kept[MemoryPart::activations]);
      reach(totals_[kind].backward_peak[compute.write] + growth,
            footprint.backward_peak[compute.write] + only(MemoryPart::activations, growth));
      keep(footprint, totals_[kind], -1);
      add(MemoryPart::activations, footprint.between_halves);
    } else {
      reach(totals_[kind].backward_peak[compute.write], footprint.backward_peak[compute.write]);
      keep(footprint, totals_[kind], -1);
    }
    if (compute.micro_batch <= 1) ledger_.filling_peak = ledger_.peak;
  }

 private:
  void forward(const Footprint& footprint, const FootprintTotals& totals, int micro_batch) {
    // Evaluation finds the weights as the first forward does, but none of its activations.
    if (micro_batch == 0 && totals.evaluates) {
      const MemoryParts parts = in_place_of_saved(footprint.evaluation_peak, ledger_.end);
      reach(parts.total(), parts);
    }
    reach(totals.forward_peak, footprint.forward_peak);
    keep(footprint, totals, 1);
  }

  void keep(const Footprint& footprint, const FootprintTotals& totals, double sign) {
    for (const MemoryPart part : {MemoryPart::activations, MemoryPart::logits})
      ledger_.end[part] += sign * footprint.kept[part];
    held_ += sign * totals.kept;
  }

  const ModelWork& work_;
  std::vector<FootprintTotals> totals_;
  bool follows_actions_;
  MemoryParts in_action_;
  Ledger ledger_;  // Its end is what is allocated so far.
  Bytes held_ = ledger_.end.total();
  Bytes most_ = held_;
  Bytes most_in_pass_;
};

}  // namespace

MemoryPart part_of(BufferKind kind) {
  switch (kind) {
    case BufferKind::block_gradients:
    case BufferKind::gradient_shard:
    case BufferKind::whole_gradients:
    case BufferKind::tied_gradient: return MemoryPart::gradients;
    case BufferKind::held_inputs: return MemoryPart::activations;
    case BufferKind::cast_weights:
    case BufferKind::update_scratch: return MemoryPart::temporaries;
    default: return MemoryPart::buffers;
  }
}

Ledger keep_ledger(const ModelWork& work, const StageProgram& stage, std::vector<MemoryParts>* during_each) {
  LedgerKeeper keeper(work, stage.persistent.device, during_each != nullptr);
  for (const Action& action : stage.actions) {
    if (const auto* compute = std::get_if<Compute>(&action)) {
      keeper.run(*compute);
    } else if (const auto* allocate = std::get_if<Allocate>(&action)) {
      keeper.add(part_of(allocate->buffer.kind), allocate->buffer.bytes);
      keeper.reach({}, {}, false);
    } else if (const auto* free = std::get_if<Free>(&action)) {
      keeper.add(part_of(free->buffer.kind), -1 * free->buffer.bytes);
    }
    if (during_each != nullptr) during_each->push_back(keeper.end_action());
  }
  return keeper.ledger();
}

MemoryParts tensors_held(const Scenario& scenario, const MemoryParts& parts) {
  const Workload& workload = scenario.workload;
  MemoryParts held = workload.stack.streams_weights ? while_streaming(parts, workload.layout) : parts;
  // Sums of fractions of bytes leave a rounding error where a part has been freed.
  for (Bytes& part : held.values) part = part < kByte ? Bytes() : part;
  held[MemoryPart::rollout] = held_by_engine(scenario);
  held[MemoryPart::buffers] += receive_buffers(workload);
  return held;
}

MemoryUse memory_use(const Scenario& scenario, const PersistentMemory& persistent, const MemoryParts& peak,
                     const MemoryParts& pass_peak) {
  const Cluster& cluster = *scenario.cluster;
  MemoryUse use{.at_peak = tensors_held(scenario, peak),
                .persistent = persistent.device.total(),
                .error = kErrors[kind_of(scenario.workload)].memory};
  const Stack& stack = scenario.workload.stack;
  const Node& node = cluster.node;
  const Generation& generation = node.gpu.generation;
  const Bytes awaiting = awaiting_reuse(scenario.workload);
  const Bytes standing =
      use.persistent + use.at_peak[MemoryPart::rollout] + receive_buffers(scenario.workload);
  const Bytes churn = (use.allocated() - standing) * node.fragmentation_factor;
  const Bytes loose =
      pass_peak[MemoryPart::logits] + pass_peak[MemoryPart::temporaries] + pass_peak[MemoryPart::buffers];
  const Bytes lost =
      stack.fragmentation * loose + stack.saved_fragmentation * pass_peak[MemoryPart::activations];
  const Bytes unseen = pass_peak.total() + node.fragmentation_factor * lost - peak.total();
  use.reserved = use.allocated() + std::max(Bytes(), unseen) + awaiting * stack.recorded_share;
  use.reserved = std::max(use.reserved, persistent.quantised);
  if (scenario.rollout) {
    const MemoryParts generating = while_generating(scenario, persistent.device);
    use.reserved = std::max(use.reserved, generating.total());
    use.at_peak = larger(use.at_peak, generating);
  }
  use.device = use.reserved + generation.context + communicators(scenario.workload) * generation.communicator;
  use.cached = std::min(stack.caching * churn + (1 - stack.recorded_share) * awaiting,
                        std::max(Bytes(), node.gpu.memory - use.device));
  const double ranks = real(cluster.gpus_in_use_per_node());
  const Bytes training =
      ranks * (on_host(scenario.workload, persistent) + real(stack.loader_workers) * kLoaderWorker) +
      persistent.saved;
  use.host = ranks * generation.process + std::max(training, while_loading(scenario, persistent));
  return use;
}

MemoryUse fuller(const MemoryUse& a, const MemoryUse& b) {
  MemoryUse use = b.device > a.device ? b : a;
  use.host = std::max(a.host, b.host);
  return use;
}

MemoryUse fullest_of(const std::vector<MemoryUse>& stages) {
  return std::accumulate(stages.begin(), stages.end(), MemoryUse(), fuller);
}

std::optional<Limit> limit_of(const MemoryUse& use, const Node& node) {
  if (use.device > node.gpu.memory) return Limit::gpu_memory;
  if (use.host > node.host_memory) return Limit::host_memory;
  return std::nullopt;
}

double fullness(const MemoryUse& use, const Node& node) {
  return std::max(use.device / node.gpu.memory, use.host / node.host_memory);
}

double fit_probability(const MemoryUse& use, const Node& node) {
  return std::min(
      chance_within(use.device, node.gpu.memory, use.error * in_doubt(use.device, use.persistent)),
      chance_within(use.host, node.host_memory, kHostError * use.host));
}

bool is_tight(const MemoryUse& use, const Node& node) {
  const double probability = fit_probability(use, node);
  return probability < kSafeProbability && probability > 1 - kSafeProbability;
}

Bytes safe_host_memory(const MemoryUse& use) {
  return use.host * (1 + kHostError * std::log(kSafeProbability / (1 - kSafeProbability)));
}

}  // namespace meshplan
