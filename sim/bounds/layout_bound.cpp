// Every term here is a chain that the engine must run in order, or a queue or a link that it must drain.
#include "sim/bounds/layout_bound.hpp"

#include <algorithm>

#include "model/lowering/buckets.hpp"
#include "model/lowering/schedule.hpp"
#include "sim/bounds/transfer_costs.hpp"
#include "sim/cost/kernels.hpp"
#include "sim/engine/engine.hpp"

namespace meshplan {
namespace {

// The first stage, and the pieces of it whose transfers nothing can hide.
struct FirstStage {
  BlockTotals all;
  BlockTotals embedding;
  BlockTotals layers;  // without a pipeline only
};

// Gradients are reduced in every backward, and sharded weights gathered in every pass. There is one stage.
Seconds sharded_passes(const Workload& workload, const TransferCosts& pricer, const FirstStage& stage) {
  const StateRules& rules = pricer.rules;
  const Sharding& sharding = rules.sharding();
  const double passes = real(workload.micro_batches());
  const Traffic once = pricer.gather(stage.all.shards);
  const Traffic reduce = pricer.reduce(stage.all.shards);
  Traffic traffic = reduce;
  Traffic hidden = pricer.reduce(stage.layers.shards);
  Seconds ends = pricer.reduce(stage.embedding.shards).longest();
  Seconds overheads = pricer.gradient_overhead(stage.all.shards);
  if (sharding.weights) {
    const Traffic layers = pricer.gather(stage.layers.shards);
    const Traffic again = sharding.reshards ? layers : Traffic();
    traffic = traffic + once + again;
    hidden = hidden + layers + again;
    ends += pricer.gather(stage.embedding.shards).longest();
    if (workload.stack.copies_out) {
      const ParameterShards copied = stage.all.shards + stage.layers.shards * (sharding.reshards ? 1 : 0);
      overheads += pricer.copy(2 * rules.gathered_bytes(copied.total()));
    }
  }
  const Seconds work = stage.all.time.total() + overheads;
  const Seconds each =
      workload.stack.overlap
          ? std::max({work + ends, traffic.longest(), stage.all.compute + overheads + hidden.drag,
                      std::ranges::max((traffic.busy + stage.all.busy).values)})
          : work + traffic.longest();
  const bool blocking_refresh =
      !sharding.weights && (!workload.stack.overlap || workload.stack.prefetch == 0);
  return passes * each + (blocking_refresh ? once.longest() : Seconds());
}

// What the first stage's one gather adds before the passes, and its one reduction after them.
std::pair<Seconds, Seconds> exposed_ends(const Workload& workload, const TransferCosts& pricer,
                                         const FirstStage& stage) {
  const bool overlap = workload.stack.overlap;
  const bool prefetches = pricer.rules.sharding().weights || (overlap && workload.stack.prefetch > 0);
  const Seconds before = pricer.gather((prefetches ? stage.embedding : stage.all).shards).longest();
  const Seconds after = pricer.reduce((overlap ? stage.embedding : stage.all).shards).longest();
  if (workload.layout.pp > 1) return {before, after};
  const Seconds overhead = pricer.gradient_overhead(stage.all.shards);
  return {
      std::max(before, pricer.gather(stage.all.shards).longest() - stage.all.time[Pass::forward]),
      std::max(after, pricer.reduce(stage.all.shards).longest() - stage.all.time[Pass::backward] - overhead)};
}

MemoryParts least_peak(const Workload& workload, const StateRules& rules, const BlockTotals& stage,
                       Bytes activations, Bytes on_top) {
  const Sharding& sharding = rules.sharding();
  MemoryParts passes;
  passes[MemoryPart::activations] = activations + on_top;
  if (sharding.weights && !sharding.reshards && workload.layout.virtual_stages == 1) {
    passes[MemoryPart::buffers] += rules.gathered_bytes(stage.shards.total());
  }
  MemoryParts update;
  update[MemoryPart::temporaries] = rules.update_scratch(stage.shards);
  if (!sharding.gradients && !rules.keeps_whole_gradients()) {
    update[MemoryPart::gradients] = stage.shards.total().trainable * rules.storage().gradient;
  }
  if (workload.layout.pp == 1 && workload.micro_batches() > 1) {
    passes[MemoryPart::gradients] += update[MemoryPart::gradients];
  }
  return larger(passes, update);
}

}  // namespace

void BlockTotals::add(const BlockTotals& other, double times) {
  time += other.time * times;
  host += other.host * times;
  compute += other.compute * times;
  busy += other.busy * times;
  kept += other.kept * times;
  shards += other.shards * times;
}

LayoutBound::LayoutBound(const Scenario& scenario, ByteRate network_rate,
                         std::shared_ptr<const ModelWork> work)
    : network_rate_(network_rate),
      work_(work ? std::move(work) : std::make_shared<ModelWork>(work_of(scenario.workload))),
      costs_(
          price(scenario, *work_, Interconnect(*scenario.cluster, scenario.workload.mesh(), network_rate))) {
  const std::vector<int>& blocks = scenario.workload.model().blocks;
  runs_.reserve(costs_.size());
  for (int end = 1; end <= std::ssize(blocks); ++end) {
    const int kind = blocks[end - 1];
    if (end < std::ssize(blocks) && blocks[end] == kind) continue;
    const BlockWork& block = (*work_)[kind];
    const auto& [forward, backward] = costs_[kind].values;
    const Seconds hooks = real(std::ssize(block.parameters)) * scenario.workload.stack.hook *
                          scenario.cluster->node.host_slowdown;
    runs_.push_back({end,
                     {{{forward.duration, backward.duration}},
                      {{forward.host + hooks, backward.host + hooks}},
                      forward.compute + backward.compute,
                      forward.busy + backward.busy,
                      block.footprint.kept.total(),
                      block.shards}});
  }
  whole_ = totals({0, runs_.back().end});
}

BlockTotals LayoutBound::totals(Chunk chunk) const {
  BlockTotals sum;
  auto run = std::ranges::upper_bound(runs_, chunk.first, {}, &Run::end);
  for (int first = chunk.first; first < chunk.end; first = run++->end)
    sum.add(run->each, std::min(run->end, chunk.end) - first);
  return sum;
}

bool LayoutBound::is_near_launch_bound(const Stack& stack) const {
  return whole_.host.total() + stack.micro_batch_overhead > 0.8 * whole_.time.total();
}

// The first and last stages are the fullest and the slowest, or nearly, and a bound needs no others.
Bound LayoutBound::bound(const Scenario& scenario) const {
  const Workload& workload = scenario.workload;
  const Layout& layout = workload.layout;
  const TransferCosts pricer(scenario, network_rate_);
  const std::vector<Chunk> chunks = split_into_chunks(workload, *work_);
  const double micro_batches = real(workload.micro_batches());
  const int head = chunks.back().end - 1;
  const Footprint& head_footprint = (*work_)[workload.model().blocks[head]].footprint;
  const double slowdown = scenario.cluster->node.host_slowdown;

  Bound bound;
  FirstStage first{.embedding = runs_.front().each};
  Seconds passes;
  Seconds host;
  Seconds update;
  for (Count index = 0; index < layout.pp; index += std::max<Count>(1, layout.pp - 1)) {
    BlockTotals stage;
    Bytes lightest = whole_.kept;
    for (Count chunk = index; chunk < layout.chunks(); chunk += layout.pp) {
      const BlockTotals more = totals(chunks[chunk]);
      stage.add(more, 1);
      lightest = std::min(lightest, more.kept);
    }
    if (index == 0) first.all = stage;
    // A micro-batch's way down to this stage, and the last one's way back.
    const Seconds ramp = index == 0 ? Seconds() : totals({0, chunks[index].first}).time.total();
    passes = std::max(passes, ramp + micro_batches * stage.time.total() +
                                  (micro_batches - 1) * pricer.gradient_overhead(stage.shards));
    host =
        std::max(host, micro_batches * (stage.host.total() + slowdown * workload.stack.micro_batch_overhead));
    update = std::max(update, pricer.update(stage.shards));

    const Bytes activations = lightest * real(turns_in_flight(layout, workload.micro_batches(), index));
    const Bytes on_top =
        index == layout.pp - 1 ? head_footprint.backward_peak[GradientWrite::in_place].total() : Bytes();
    const PersistentMemory persistent = pricer.rules.persistent(stage.shards);
    bound.memory = fuller(
        bound.memory,
        memory_use(scenario, persistent,
                   persistent.device + least_peak(workload, pricer.rules, stage, activations, on_top)));
  }
  if (pricer.rules.sharding().reduces_each_micro_batch()) {
    first.layers = totals({1, head});
    passes = sharded_passes(workload, pricer, first);
  } else {
    const auto [before, after] = exposed_ends(workload, pricer, first);
    passes += before + after;
    // Under overlap a slow host hides all but the last bucket.
    host +=
        layout.pp == 1 && workload.stack.overlap ? pricer.reduce(first.embedding.shards).longest() : after;
  }
  bound.step = slowdown * workload.stack.step_overhead + std::max(passes, host) +
               gradient_norm_time(pricer.interconnect) + update;
  // It neither fills nor drains.
  if (workload.recipe.relaxed.async_pipeline) bound.step = micro_batches * first.all.time.total();
  return bound;
}

}  // namespace meshplan
