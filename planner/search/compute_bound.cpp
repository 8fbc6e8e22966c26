#include "planner/search/compute_bound.hpp"

#include <algorithm>
#include <cmath>

#include "model/training/micro_batches.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// This leaves room for what differs between layouts that a bound treats alike, such as a tied table in a
// pipeline. It is assumed, and the tests check the search against simulating every layout.
constexpr double kSlack = 0.98;

// A kernel is priced as one of this many side by side, which fill every wave and share one launch.
constexpr double kCopies = 1 << 16;

Seconds ideal_time(const StreamOp& op, const Gpu& gpu) {
  return std::visit(Overloaded{[&](Gemm gemm) {
                                 gemm.batch *= kCopies;
                                 return kernel_time(gemm, gpu);
                               },
                               [&](FlashAttention attention) {
                                 attention.heads *= kCopies;
                                 return kernel_time(attention, gpu);
                               },
                               [&](const Pointwise& kernels) {
                                 return kernel_time(Pointwise{kernels.traffic * kCopies, 0}, gpu);
                               },
                               [](const auto&) { return Seconds(); }},
                    op) /
         kCopies;
}

// Each collective runs at the rate of an endless one, and slows nothing. Without an interconnect they are
// free.
Seconds ideal_time(const StreamOps& ops, const Gpu& gpu, const Interconnect* interconnect = nullptr) {
  Seconds time;
  Seconds arrival;
  for (const StreamOp& op : ops) {
    time += ideal_time(op, gpu);
    if (std::holds_alternative<Join>(op)) time = std::max(time, arrival);
    const auto* comm = std::get_if<CommOp>(&op);
    if (comm == nullptr || interconnect == nullptr) continue;
    arrival = time + interconnect
                             ->cost({comm->collective, comm->axis, comm->bytes * kCopies, comm->repeats,
                                     comm->fan_out})
                             .duration /
                         kCopies;
  }
  return time;
}

// The least that a GPU holds between steps, under any of these offloads that its host has room for.
Bytes least_resting(const Scenario& mesh, const ParameterShards& stage,
                    const EnumMap<Offload, bool>& offloads) {
  // Pinned buffers are rounded up, so a larger stage may take less than this one, but not less than half.
  constexpr double kLeastOfPinned = 0.5;
  const Cluster& cluster = *mesh.cluster;
  Bytes least{HUGE_VAL};
  Workload workload = mesh.workload;
  for (const Offload offload : all_of<Offload>()) {
    if (!offloads[offload]) continue;
    workload.layout.offload = offload;
    const PersistentMemory held = StateRules(workload).persistent(stage);
    const double share = workload.layout.pp > 1 ? kLeastOfPinned : kSlack;
    if (share * real(cluster.gpus_in_use_per_node()) * held.host <= cluster.node.host_memory)
      least = std::min(least, held.device.total());
  }
  return least;
}

}  // namespace

ComputeBound::ComputeBound(const Job& job, const std::shared_ptr<const Framework>& framework,
                           WorkCache& cache) {
  const Architecture& model = *job.model.architecture;
  const Gpu& gpu = job.cluster->node.gpu;
  if (!gpu.peak[working_dtype(job.recipe.precision)] || !gpu.peak[linear_dtype(job.recipe.precision)]) return;
  // Sharding a table changes what is computed and held, so the unsplit model bounds nothing.
  if (model.find<Tables>() != nullptr) {
    least_work_ = {};
    return;
  }
  std::optional<Bytes> state;
  for (const Strategy strategy : all_of<Strategy>()) {
    if (!framework->strategies[strategy].runs || job.layout.strategy.value_or(strategy) != strategy) continue;
    for (const Recompute recompute : all_of<Recompute>()) {
      if (!framework->recompute[recompute] || job.layout.recompute.value_or(recompute) != recompute) continue;
      const Layout whole{.strategy = strategy,
                         .shard_group = strategy == Strategy::hsdp ? 1 : 0,
                         .micro_batch = job.recipe.global_batch,
                         .recompute = recompute,
                         .recompute_layers = job.layout.recompute_layers};
      Workload workload = workload_of(job, framework, whole);
      workload.gpus = 1;
      const BlockInputs inputs = BlockInputs::least(workload);
      const std::shared_ptr<const ModelWork> work = cache.of(*workload.task, inputs);
      Seconds& time = work_[strategy][recompute];
      ParameterShards all;
      for (int kind = 0; kind < std::ssize(work->kinds); ++kind) {
        const BlockWork& block = work->kinds[kind];
        const double count = real(std::ranges::count(work->blocks, kind));
        const double share = kSlack * count / real(inputs.batch.sequences);
        const Seconds again = ideal_time(block.recompute, gpu) * share;
        time += (ideal_time(block.forward, gpu) + ideal_time(block.backward, gpu)) * share + again;
        recomputation_[strategy][recompute] += again;
        all += block.shards * count;
      }
      least_work_ = std::min(least_work_, time);
      shards_[strategy] = all;
      const Bytes held = StateRules(workload).least_persistent(all.total());
      state = std::min(state.value_or(held), held);
    }
  }
  state_ = state.value_or(Bytes());
}

BlockBound ComputeBound::split(const Scenario& scenario, ByteRate network_rate, WorkCache& cache) const {
  if (least_work_ == Seconds()) return {};
  const Cluster& cluster = *scenario.cluster;
  Workload workload = scenario.workload;
  Layout& layout = workload.layout;
  layout.pp = 1;
  layout.micro_batch = scenario.workload.recipe.global_batch;
  layout.recompute = Recompute::none;
  // Inside one node or slice, the links that a group gets depend on how many of its GPUs are in use.
  const auto key = std::tuple(
      cluster.node.intra_node.domain ? cluster.gpus : std::min(cluster.gpus, cluster.node.gpus + 1),
      network_rate.value(), cluster.node.network.kind);
  const BlockInputs inputs = BlockInputs::least(workload);
  std::unique_lock lock(splits_->mutex);
  auto& kept = splits_->kept[inputs];
  if (const auto found = kept.find(key); found != kept.end()) return found->second;
  lock.unlock();

  const std::shared_ptr<const ModelWork> work = cache.of(*workload.task, inputs);
  const Interconnect interconnect(cluster, scenario.workload.mesh(), network_rate);
  const std::vector<int>& blocks = work->blocks;
  BlockBound bound;
  for (int kind = 0; kind < std::ssize(work->kinds); ++kind) {
    const double count = kSlack * real(std::ranges::count(blocks, kind));
    for (const StreamOps* ops : {&work->kinds[kind].forward, &work->kinds[kind].backward}) {
      bound.work += ideal_time(*ops, cluster.node.gpu, &interconnect) *
                    (count * real(layout.tp * layout.cp) / real(inputs.batch.sequences));
      // A head may work in more pieces on a larger micro-batch.
      if (kind != blocks.back()) bound.host += count * launch_time(*ops, scenario);
    }
  }
  lock.lock();
  return kept[key] = bound;
}

Seconds ComputeBound::step(const Job& job, const Cluster& cluster) const {
  const Node& node = cluster.node;
  const Bytes room =
      node.gpu.memory * real(cluster.gpus) +
      (job.layout.offload != Offload::none ? node.host_memory * real(cluster.nodes()) : Bytes());
  return state_ > room ? kForever
                       : least_work_ * (pace_of(job.recipe, cluster) * real(job.recipe.global_batch) /
                                        real(cluster.gpus));
}

MeshBound::MeshBound(const Scenario& mesh, const ComputeBound& compute, ByteRate network_rate,
                     BubbleRemedies remedies, const EnumMap<Offload, bool>& offloads)
    : batch_(real(mesh.workload.recipe.global_batch)),
      gpus_(real(mesh.workload.gpus)),
      remedies_(remedies),
      flushes_(mesh.workload.schedule().flushes),
      overlap_(mesh.workload.stack.overlap) {
  const Workload& workload = mesh.workload;
  const Layout& layout = workload.layout;
  const StepCosts costs(mesh, network_rate);
  // An expert layer's own dense parts may be split otherwise, but never more finely.
  ParameterShards stage = compute.shards(layout.strategy) * (1 / real(layout.pp));
  stage[ParameterGroup::dense] = stage[ParameterGroup::dense] * (1 / real(layout.tp));
  stage[ParameterGroup::expert] = stage[ParameterGroup::expert] * (1 / real(layout.ep * layout.expert_tp));
  const Bytes room = mesh.cluster->node.gpu.memory - least_resting(mesh, stage, offloads);
  const bool keeps_weights =
      costs.rules.sharding().weights && !costs.rules.sharding().reshards && layout.pp == 1;
  may_fit_ = room >= (keeps_weights ? kSlack * costs.rules.gathered_bytes(stage.total()) : Bytes());
  // At the last micro-batch's first block, those of all other blocks are still whole.
  may_accumulate_ = !costs.rules.sharding().defers_reduction ||
                    room >= kSlack * stage.total().trainable * size_of(Dtype::bf16);
  if (!flushes_) return;
  // These are priced at the rate of an endless transfer, which no mix of stages can beat.
  const Traffic gather = costs.gather(stage * kCopies);
  const Traffic reduce = costs.reduce(stage * kCopies);
  const Sharding& sharding = costs.rules.sharding();
  each_micro_batch_ = sharding.reduces_each_micro_batch();
  gather_ = each_micro_batch_ && !sharding.weights ? Seconds() : gather.longest() * (kSlack / kCopies);
  reduce_ = reduce.longest() * (kSlack / kCopies);
  busiest_link_ =
      each_micro_batch_ && sharding.weights ? (gather + reduce).longest() * (kSlack / kCopies) : reduce_;
  if (sharding.defers_reduction) busiest_link_ = gather_;
  if (layout.pp == 1) return;
  // However they are split, the middle stage sends each token of its share of the batch once.
  const double tokens =
      batch_ / real(workload.mesh().dp()) * mean_lengths(workload.recipe, 1).sequence / real(layout.cp);
  const Bytes sent =
      tokens * real(workload.model().hidden) / real(layout.tp) * costs.rules.storage().activation;
  messages_ = kSlack *
              costs.interconnect.cost({Collective::send, Axis::next_stage, sent}, layout.pp / 2 - 1).duration;
}

Seconds MeshBound::step(const Layout& layout, Seconds work, Seconds host) const {
  const Seconds passes = work * (batch_ / gpus_);
  const double count = batch_ * real(layout.gpus_per_replica()) / (gpus_ * real(layout.micro_batch));
  const double stages = real(layout.pp);
  const Seconds launching = host * (count / stages);
  if (each_micro_batch_) return std::max({passes, launching, count * busiest_link_});
  const bool may_split =
      layout.recompute == Recompute::none ? remedies_.splits_backward : remedies_.splits_with_recomputation;
  const bool stays_full =
      !flushes_ || (may_split && layout.pp > 1) || (remedies_.interleaves && std::fmod(count, stages) == 0);
  // However a plain pipeline of p stages is cut, m micro-batches take 1 / (1 - (1 - 1/m)^p) times the whole
  // model's pass, and not m/p.
  const double stretch =
      layout.pp == 1 || stays_full ? 1 : stages / count / (1 - std::pow(1 - 1 / count, stages));
  // A stage's state comes in during its first round of micro-batches, and leaves during its last.
  const double round = stays_full ? 2 * stages : 1;
  const Seconds between = passes * std::max(0.0, 1 - (overlap_ ? 2 : 1) * round / count);
  return std::max({passes * stretch, launching, messages_, between + gather_ + reduce_});
}

Seconds sample_work(const Layout& layout, const LayoutBound& blocks) {
  return blocks.whole().time.total() * (real(layout.tp * layout.cp) / real(layout.micro_batch));
}

}  // namespace meshplan
