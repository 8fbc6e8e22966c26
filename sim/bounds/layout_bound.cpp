// Every term here is a chain that the engine must run in order, or a queue or a link that it must drain.
#include "sim/bounds/layout_bound.hpp"

#include <algorithm>

namespace meshplan {
namespace {

// A host that takes this share of the device's time may come to set the pace. It is assumed, and only decides
// how long a step is played.
constexpr double kNearLaunchBound = 0.8;

// The first stage, and the pieces of it whose transfers nothing can hide.
struct FirstStage {
  BlockTotals all;
  ParameterShards first_block;  // Forward begins with it.
  ParameterShards embedding;    // Backward ends with it.
};

// Gradients are reduced in every backward, and sharded weights gathered in every pass. There is one stage.
Seconds sharded_passes(const StepCosts& costs, const FirstStage& stage, const ParameterShards& layers) {
  const Workload& workload = costs.scenario.workload;
  const Sharding& sharding = costs.rules.sharding();
  const Traffic once = costs.gather(stage.all.shards);
  const double reducing = sharding.defers_reduction ? 1 / real(workload.micro_batches()) : 1;
  Traffic traffic = costs.reduce(stage.all.shards) * reducing;
  Traffic hidden = costs.reduce(layers) * reducing;
  Seconds ends = costs.reduce(stage.embedding).longest() * reducing;
  Seconds overheads = costs.gradient_copies(stage.all.shards);
  if (sharding.weights) {
    const Traffic in_forward = costs.gather(layers);
    const Traffic again = sharding.reshards ? in_forward : Traffic();
    traffic = traffic + once + again;
    hidden = hidden + in_forward + again;
    ends += costs.gather(stage.first_block).longest();
    const ParameterShards gathered = stage.all.shards + layers * (sharding.reshards ? 1 : 0);
    overheads += costs.on_device(copy_out(costs.rules, gathered.total()));
  }
  const Seconds work = stage.all.time.total() + overheads;
  const Seconds each =
      workload.stack.overlap
          ? std::max({work + ends, traffic.longest(), stage.all.compute + overheads + hidden.drag,
                      std::ranges::max((traffic.busy + stage.all.busy).values)})
          : work + traffic.longest();
  const bool blocking_refresh =
      !sharding.weights && (!workload.stack.overlap || workload.stack.prefetch == 0);
  return real(workload.micro_batches()) * each + (blocking_refresh ? once.longest() : Seconds());
}

// What the first stage's one gather adds before the passes, and its one reduction after them.
std::pair<Seconds, Seconds> exposed_ends(const StepCosts& costs, const FirstStage& stage) {
  const Workload& workload = costs.scenario.workload;
  const bool overlap = workload.stack.overlap;
  const bool prefetches = costs.rules.sharding().weights || (overlap && workload.stack.prefetch > 0);
  const Seconds before = costs.gather(prefetches ? stage.first_block : stage.all.shards).longest();
  const Seconds after = costs.reduce(overlap ? stage.embedding : stage.all.shards).longest();
  if (workload.layout.pp > 1) return {before, after};
  const Seconds overhead = costs.gradient_copies(stage.all.shards);
  return {
      std::max(before, costs.gather(stage.all.shards).longest() - stage.all.time[Pass::forward]),
      std::max(after, costs.reduce(stage.all.shards).longest() - stage.all.time[Pass::backward] - overhead)};
}

// `passes` is what the passes hold at their peak, apart from gradients.
MemoryParts least_peak(const StateRules& rules, const ParameterShards& shards, MemoryParts passes) {
  const Workload& workload = rules.workload();
  MemoryParts update;
  update[MemoryPart::temporaries] = rules.update_scratch(shards);
  if (!rules.sharding().gradients && !rules.keeps_whole_gradients())
    update[MemoryPart::gradients] = rules.gradient_bytes(shards.total());
  if (workload.layout.pp == 1 && workload.micro_batches() > 1) {
    passes[MemoryPart::gradients] += update[MemoryPart::gradients];
  }
  return larger(passes, update);
}

}  // namespace

void BlockTotals::add(const BlockTotals& other, double times) {
  time += other.time * times;
  host += other.host * times;
  weights_time += other.weights_time * times;
  weights_host += other.weights_host * times;
  compute += other.compute * times;
  busy += other.busy * times;
  kept += other.kept * times;
  shards += other.shards * times;
}

LayoutBound::LayoutBound(const Scenario& scenario, ByteRate network_rate,
                         std::shared_ptr<const ModelWork> work)
    : network_rate_(network_rate),
      work_(work ? std::move(work) : std::make_shared<ModelWork>(work_of(scenario.workload))) {
  const StepCosts costs(scenario, network_rate);
  costs_ = price(scenario, *work_, costs.interconnect);
  const std::vector<int>& blocks = work_->blocks;
  runs_.reserve(costs_.size());
  for (int end = 1; end <= std::ssize(blocks); ++end) {
    const int kind = blocks[end - 1];
    if (end < std::ssize(blocks) && blocks[end] == kind) continue;
    const BlockWork& block = work_->kinds[kind];
    const auto& [forward, backward] = costs_[kind].values;
    const Seconds hooked = costs.on_host(hooks(scenario.workload.stack, block));
    const bool trains = end > work_->trained().first;
    runs_.push_back({end,
                     {{{forward.duration, backward.duration}},
                      {{forward.host + hooked, trains ? backward.host + hooked : Seconds()}},
                      backward.weights_device,
                      backward.weights_host,
                      forward.compute + backward.compute,
                      forward.busy + backward.busy,
                      block.footprint.kept.total(),
                      block.shards}});
  }
  whole_ = totals(Chunk{0, runs_.back().end});
}

void LayoutBound::for_each_run(Chunk chunk, auto visit) const {
  auto run = std::ranges::upper_bound(runs_, chunk.first, {}, &Run::end);
  for (int first = chunk.first; first < chunk.end; first = run++->end)
    visit(run->each, std::min(run->end, chunk.end) - first);
}

BlockTotals LayoutBound::totals(std::span<const Chunk> chunks) const {
  BlockTotals sum;
  for (const Chunk chunk : chunks)
    for_each_run(chunk, [&](const BlockTotals& each, double count) { sum.add(each, count); });
  return sum;
}

bool LayoutBound::is_near_launch_bound(const Stack& stack) const {
  return whole_.host.total() + stack.micro_batch_overhead > kNearLaunchBound * whole_.time.total();
}

// The first and last stages are the fullest and the slowest, or nearly, and a bound needs no others.
Bound LayoutBound::bound(const Scenario& scenario) const {
  const Workload& workload = scenario.workload;
  const Pipeline pipeline = workload.pipeline();
  const StepCosts costs(scenario, network_rate_);
  const StateRules& rules = costs.rules;
  const Chunks chunks = split_into_chunks(workload, *work_);
  const double micro_batches = real(pipeline.micro_batches);
  const PhaseWork& trained = work_->trained();

  Bound bound;
  FirstStage first{.first_block = work_->block(workload.task->trains_first ? trained.first : 0).shards,
                   .embedding = work_->block(trained.first).shards};
  Seconds passes;
  Seconds later_passes;  // These need not end before the first stage's do.
  Seconds host;
  Seconds update;
  Seconds with_update;
  for (Count index = 0; index < pipeline.stages; index += std::max<Count>(1, pipeline.stages - 1)) {
    BlockTotals stage;
    Bytes lightest = whole_.kept;
    for (Count held = 0; held < pipeline.virtual_stages; ++held) {
      const Bytes earlier = stage.kept;
      for (const Chunk chunk : chunks[pipeline.chunk_at(index, held)])
        for_each_run(chunk, [&](const BlockTotals& each, double count) { stage.add(each, count); });
      lightest = std::min(lightest, stage.kept - earlier);
    }
    if (index == 0) first.all = stage;
    // The first micro-batch has to come down to this stage. The last has to go back, which weight gradients
    // may cover.
    const bool splits = pipeline.schedule->splits_backward;
    Seconds ramp;
    for_each_run({trained.first, chunks[pipeline.chunk_at(index, 0)].back().first},
                 [&](const BlockTotals& each, double count) {
                   ramp += count * (splits ? each.time[Pass::forward] : each.time.total());
                 });
    Seconds& own = splits && index > 0 ? later_passes : passes;
    own = std::max(own, ramp + micro_batches * stage.time.total() +
                            (micro_batches - 1) * costs.gradient_copies(stage.shards));
    host = std::max(
        host, micro_batches * (stage.host.total() + costs.on_host(micro_batch_overhead(workload.stack))));
    const Seconds own_update = costs.update(stage.shards);
    update = std::max(update, own_update);
    with_update = std::max(with_update, stage.time.total() + own_update);

    MemoryParts held;
    held[MemoryPart::activations] = lightest * real(pipeline.in_flight(index));
    if (index == pipeline.stage_of(pipeline.chunks() - 1))
      held[MemoryPart::activations] +=
          work_->block(trained.end - 1).footprint.backward_peak[GradientWrite::in_place].total();
    // Only a lone stage is sure to hold all of its weights at once, and not if a phase runs between the
    // trained forward and its backward.
    if (rules.sharding().weights && !rules.sharding().reshards && pipeline.chunks() == 1 &&
        (trained.first == 0 || !workload.task->trains_first))
      held[MemoryPart::buffers] =
          rules.gathered_bytes(totals(chunks[pipeline.chunk_at(index, 0)].back()).shards.total());
    const PersistentMemory persistent = rules.persistent(stage.shards, pipeline.weight_versions(index));
    bound.memory =
        fuller(bound.memory,
               memory_use(scenario, persistent, persistent.device + least_peak(rules, stage.shards, held)));
  }
  // Without a flush, a pipeline neither fills nor drains, and a stage updates after every micro-batch.
  if (!pipeline.schedule->flushes) return {micro_batches * with_update, bound.memory};
  if (rules.sharding().reduces_each_micro_batch()) {
    passes = sharded_passes(costs, first, totals(Chunk{trained.first + 1, trained.end - 1}).shards);
  } else {
    const auto [before, after] = exposed_ends(costs, first);
    passes += before + after;
    // Under overlap a slow host hides all but the last bucket.
    if (!pipeline.schedule->splits_backward)
      host +=
          pipeline.stages == 1 && workload.stack.overlap ? costs.reduce(first.embedding).longest() : after;
  }
  bound.step = costs.step(std::max({passes, later_passes, host}), update);
  return bound;
}

}  // namespace meshplan
