// The engine's rules for a pipeline, applied to whole passes through a chunk, with nothing slowing anything
// else.
#include "sim/bounds/layout_bound.hpp"

namespace meshplan {
namespace {

// A longer step is played at two shorter lengths, and extrapolated from them. The longest path is convex in
// the length, so that is still a bound.
constexpr Count kPeriodsPlayed = 4;

struct MessageCost {
  Seconds send;   // A message holds its queue for this long.
  Seconds extra;  // It then takes this long to arrive.
};

struct ChunkCost {
  BlockTotals blocks;
  Seconds gradient_copies;
  Traffic gather;
  Traffic reduce;
  Seconds gathering;
  Seconds reducing;
  EnumMap<Pass, std::optional<Direction>> sends;
};

struct StageCost {
  EnumMap<Pass, EnumMap<Direction, MessageCost>> messages;
  Seconds tail;  // At least this follows the last backward.
  Seconds tie;
  Seconds busiest_link;
};

class PipelineBound {
 public:
  PipelineBound(const Scenario& scenario, const LayoutBound& blocks)
      : stack_(scenario.workload.stack),
        pipeline_(scenario.workload.pipeline()),
        costs_(scenario, blocks.network_rate()) {
    const Workload& workload = scenario.workload;
    const Chunks chunks = split_into_chunks(workload, blocks.work());
    chunks_.reserve(pipeline_.chunks());
    for (Count chunk = 0; chunk < pipeline_.chunks(); ++chunk) add_chunk(blocks.totals(chunks[chunk]));
    Comms comms;
    for (const Pass pass : all_of<Pass>()) {
      for (const Direction direction : all_of<Direction>())
        comms[pass][direction] = send_comms(workload, pass, direction);
    }
    for (Count stage = 0; stage < pipeline_.stages; ++stage) add_stage(stage, comms);
    const BlockWork& embedding = blocks.work().block(blocks.work().trained().first);
    if (stack_.overlap) stages_.front().tail = costs_.reduce(embedding.shards).longest();
    for (const Parameter& parameter : embedding.parameters) {
      if (parameter.tie == Tie::copied && parameter.trainable)
        stages_.front().tie =
            costs_.duration(tie_comms(costs_.rules, parameter.group, {parameter.elements()}));
    }
  }

  [[nodiscard]] Seconds step() const {
    const Pipeline shorter = pipeline_.with_periods(kPeriodsPlayed);
    const Pipeline longer = pipeline_.with_periods(kPeriodsPlayed + 1);
    const bool is_long = pipeline_.micro_batches > shorter.micro_batches + longer.micro_batches;
    Seconds passes = play(is_long ? longer : pipeline_);
    if (is_long)
      passes += (passes - play(shorter)) *
                real((pipeline_.micro_batches - longer.micro_batches) / pipeline_.period());
    for (const StageCost& stage : stages_) passes = std::max(passes, stage.busiest_link);
    return costs_.step(passes, update_);
  }

 private:
  using Comms = EnumMap<Pass, EnumMap<Direction, CommSequence>>;

  struct Clock {
    Seconds now;
    Seconds host;
    Seconds gathered;
    Seconds reduced;
    EnumMap<Direction, Seconds> queue;
    Seconds older_sends;
    std::optional<Seconds> last_send;
  };

  void add_chunk(const BlockTotals& totals) {
    const bool repeats = !chunks_.empty() && chunks_.back().blocks.time.total() == totals.time.total() &&
                         chunks_.back().blocks.shards.total().trainable == totals.shards.total().trainable;
    if (repeats) {
      chunks_.push_back(chunks_.back());
      return;
    }
    const Traffic gather = costs_.gather(totals.shards);
    const Traffic reduce = costs_.reduce(totals.shards);
    chunks_.push_back(
        {totals, costs_.gradient_copies(totals.shards), gather, reduce, gather.longest(), reduce.longest()});
  }

  void add_stage(Count index, const Comms& comms) {
    const double micro_batches = real(pipeline_.micro_batches);
    StageCost stage;
    EnumMap<Link, Seconds> busy;
    ParameterShards shards;
    EnumMap<Pass, EnumMap<Direction, double>> messages;
    for (Count held = 0; held < pipeline_.virtual_stages; ++held) {
      const Count number = pipeline_.chunk_at(index, held);
      ChunkCost& chunk = chunks_[number];
      busy += chunk.blocks.busy * micro_batches + chunk.gather.busy + chunk.reduce.busy;
      shards += chunk.blocks.shards;
      for (const Pass pass : all_of<Pass>()) {
        const std::optional<Direction> direction = pipeline_.direction_from(pass, number);
        chunk.sends[pass] = direction;
        if (direction) messages[pass][*direction] += micro_batches;
      }
    }
    for (const Pass pass : all_of<Pass>()) {
      for (const Direction direction : all_of<Direction>()) {
        if (messages[pass][direction] == 0) continue;
        MessageCost& message = stage.messages[pass][direction];
        for (const CommOp& comm : comms[pass][direction]) {
          const CommCost cost = costs_.interconnect.cost(comm, index);
          (comm.collective == Collective::send ? message.send : message.extra) = cost.duration;
          busy += cost.busy * messages[pass][direction];
        }
      }
    }
    stage.busiest_link = std::ranges::max(busy.values);
    stages_.push_back(stage);
    update_ = std::max(update_, costs_.update(shards));
  }

  // Runs the action's own work, and the transfers of state that go with the first and the last micro-batch.
  void run(Clock& clock, const ScheduleAction& action, Count micro_batches) const {
    const ChunkCost& chunk = chunks_[action.chunk];
    const bool forward = action.pass == Pass::forward;
    const bool writes_gradients = !forward && action.gradients != Gradients::input;
    const auto share = [&](Seconds whole, Seconds of_weights) {
      if (action.gradients == Gradients::both) return whole;
      return action.gradients == Gradients::weight ? of_weights : whole - of_weights;
    };
    Seconds work = share(chunk.blocks.time[action.pass], chunk.blocks.weights_time);
    if (writes_gradients && (action.micro_batch > 0 || first_backward_copies_)) work += chunk.gradient_copies;
    if (forward && action.micro_batch == 0) {
      // Sharded weights are asked for only now, and whole ones have been coming since the step began.
      clock.gathered = (costs_.rules.sharding().weights ? clock.now : clock.gathered) + chunk.gathering;
      work = std::max(work, clock.gathered - clock.now);
    }
    if (writes_gradients && action.micro_batch == micro_batches - 1)
      clock.reduced = (stack_.overlap ? std::max(clock.reduced, clock.now) : clock.reduced) + chunk.reducing;
    clock.host += share(chunk.blocks.host[action.pass], chunk.blocks.weights_host) +
                  (forward ? micro_batch_overhead_ : Seconds());
    clock.now = std::max(clock.now + work, clock.host);
  }

  [[nodiscard]] Seconds play(const Pipeline& pipeline) const {
    std::vector<Seconds> arrivals(pipeline.micro_batches);
    std::vector<Clock> clocks(pipeline.stages);
    const bool overlap = stack_.overlap;
    walk(pipeline, pipeline.orders(), [&](Count stage, const ScheduleAction& action) {
      Clock& clock = clocks[stage];
      Seconds& arrival = arrivals[action.micro_batch];
      const bool passes_on = action.gradients != Gradients::weight;
      clock.now = std::max({clock.now, passes_on ? arrival : Seconds(),
                            overlap ? clock.older_sends : clock.last_send.value_or(Seconds())});
      clock.older_sends = clock.last_send.value_or(Seconds());
      if (!overlap && (clock.last_send || (passes_on && pipeline.direction_into(action.pass, action.chunk))))
        clock.host = clock.now;
      run(clock, action, pipeline.micro_batches);
      clock.last_send.reset();
      const std::optional<Direction> direction = chunks_[action.chunk].sends[action.pass];
      if (!passes_on || !direction) return;
      const MessageCost& message = stages_[stage].messages[action.pass][*direction];
      Seconds& queue = clock.queue[*direction];
      queue = std::max(queue, clock.now) + message.send;
      arrival = queue + message.extra;
      if (!action.paired) clock.last_send = arrival;
    });
    Seconds end;
    for (Count stage = 0; stage < pipeline.stages; ++stage) {
      const Clock& clock = clocks[stage];
      const Seconds reduced =
          overlap ? std::max(clock.now + stages_[stage].tail, clock.reduced) : clock.now + clock.reduced;
      end = std::max(end, reduced + stages_[stage].tie);
    }
    return end;
  }

  const Stack& stack_;
  Pipeline pipeline_;
  StepCosts costs_;
  bool first_backward_copies_ = costs_.first_backward_copies();
  Seconds micro_batch_overhead_ = costs_.on_host(micro_batch_overhead(stack_));
  std::vector<ChunkCost> chunks_;
  std::vector<StageCost> stages_;
  Seconds update_;
};

}  // namespace

Seconds pipeline_bound(const Scenario& scenario, const LayoutBound& blocks) {
  const Workload& workload = scenario.workload;
  return workload.layout.pp > 1 && workload.schedule().flushes ? PipelineBound(scenario, blocks).step()
                                                               : Seconds();
}

}  // namespace meshplan
