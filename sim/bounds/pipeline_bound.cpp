// The engine's rules for a pipeline, on whole turns, with nothing slowing anything else.
#include "model/lowering/buckets.hpp"
#include "model/lowering/schedule.hpp"
#include "sim/bounds/layout_bound.hpp"
#include "sim/bounds/transfer_costs.hpp"
#include "sim/engine/engine.hpp"

namespace meshplan {
namespace {

// A longer step is played at two shorter lengths, and carried on from them. The longest path is convex in the
// length, so that is still a bound.
constexpr Count kPeriodsPlayed = 4;

struct ChunkCost {
  BlockTotals blocks;
  Seconds overhead;  // of each backward after the first
  Traffic gather;
  Traffic reduce;
  Seconds gathering;
  Seconds reducing;
};

struct StageCost {
  EnumMap<Pass, Seconds> send;   // holds its queue
  EnumMap<Pass, Seconds> extra;  // until it has arrived
  Seconds tail;                  // after the last backward, at least
  Seconds tie;
  Seconds busiest_link;
};

class PipelineBound {
 public:
  PipelineBound(const Scenario& scenario, const LayoutBound& blocks)
      : workload_(scenario.workload),
        layout_(workload_.layout),
        pricer_(scenario, blocks.network_rate()),
        slowdown_(scenario.cluster->node.host_slowdown) {
    chunks_.reserve(layout_.chunks());
    for (const Chunk chunk : split_into_chunks(workload_, blocks.work())) add_chunk(blocks.totals(chunk));
    const EnumMap<Pass, CommSequence> comms{
        {send_comms(workload_, Pass::forward), send_comms(workload_, Pass::backward)}};
    for (Count stage = 0; stage < layout_.pp; ++stage) add_stage(stage, comms);
    if (workload_.stack.overlap)
      stages_.front().tail = pricer_.reduce(blocks.totals({0, 1}).shards).longest();
    for (const Parameter& parameter : blocks.work()[workload_.model().blocks.front()].parameters) {
      if (parameter.tie != Tie::copied || !parameter.trainable) continue;
      const Bytes bytes =
          pricer_.rules.owned(parameter.group, parameter.elements()) * pricer_.rules.storage().reduced;
      stages_.front().tie = pricer_.interconnect.cost({Collective::all_reduce, Axis::tied, bytes}).duration;
    }
  }

  [[nodiscard]] Seconds step() const {
    const Count all = workload_.micro_batches();
    const Count shorter = kPeriodsPlayed * layout_.pp + all % layout_.pp;
    const bool is_long = all > 2 * shorter + layout_.pp;
    Seconds passes = play(is_long ? shorter + layout_.pp : all);
    if (is_long) passes += (passes - play(shorter)) * real((all - shorter) / layout_.pp - 1);
    for (const StageCost& stage : stages_) passes = std::max(passes, stage.busiest_link);
    return slowdown_ * workload_.stack.step_overhead + passes + gradient_norm_time(pricer_.interconnect) +
           update_;
  }

 private:
  struct Clock {
    Count warm_up = 0;  // forward turns before the first backward
    EnumMap<Pass, Count> done;
    Seconds now;
    Seconds host;
    Seconds gathered;
    Seconds reduced;
    EnumMap<Pass, Seconds> queue;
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
    ChunkCost chunk{totals, pricer_.gradient_overhead(totals.shards), pricer_.gather(totals.shards),
                    pricer_.reduce(totals.shards)};
    chunk.gathering = chunk.gather.longest();
    chunk.reducing = chunk.reduce.longest();
    chunks_.push_back(chunk);
  }

  void add_stage(Count index, const EnumMap<Pass, CommSequence>& comms) {
    const double micro_batches = real(workload_.micro_batches());
    StageCost stage;
    EnumMap<Link, Seconds> busy;
    ParameterShards shards;
    for (Count chunk = index; chunk < layout_.chunks(); chunk += layout_.pp) {
      busy += chunks_[chunk].blocks.busy * micro_batches + chunks_[chunk].gather.busy +
              chunks_[chunk].reduce.busy;
      shards += chunks_[chunk].blocks.shards;
    }
    for (const Pass pass : all_of<Pass>()) {
      const bool ends_here = index == (pass == Pass::forward ? layout_.pp - 1 : 0);
      for (const CommOp& comm : comms[pass]) {
        const CommCost cost = pricer_.interconnect.cost(comm, index);
        (comm.collective == Collective::send ? stage.send : stage.extra)[pass] = cost.duration;
        busy += cost.busy * (micro_batches * real(layout_.virtual_stages - (ends_here ? 1 : 0)));
      }
    }
    stage.busiest_link = std::ranges::max(busy.values);
    stages_.push_back(stage);
    update_ = std::max(update_, pricer_.update(shards));
  }

  // The turn's own work, and the state that goes with the first and the last micro-batch.
  void run(Clock& clock, const TimedAction& turn, const ChunkCost& chunk, Count micro_batches) const {
    const bool forward = turn.pass == Pass::forward;
    const bool overlap = workload_.stack.overlap;
    Seconds work = chunk.blocks.time[turn.pass];
    if (!forward && (turn.micro_batch > 0 || first_has_overhead_)) work += chunk.overhead;
    if (forward && turn.micro_batch == 0) {
      // Sharded weights are asked for only now, and whole ones have been coming since the step began.
      clock.gathered = (pricer_.rules.sharding().weights ? clock.now : clock.gathered) + chunk.gathering;
      work = std::max(work, clock.gathered - clock.now);
    }
    if (!forward && turn.micro_batch == micro_batches - 1)
      clock.reduced = (overlap ? std::max(clock.reduced, clock.now) : clock.reduced) + chunk.reducing;
    clock.host += chunk.blocks.host[turn.pass] + (forward ? loop_ : Seconds());
    clock.now = std::max(clock.now + work, clock.host);
  }

  // Returns false if the turn's input has not been sent yet. `arrivals` has each micro-batch's next chunk in
  // its way down and back, and when its input is there.
  bool take(Clock& clock, Count stage, TimedAction turn, Count micro_batches,
            std::vector<std::pair<Count, Seconds>>& arrivals) const {
    const Count chunk = turn.chunk + stage;
    const Count last = layout_.chunks() - 1;
    const bool forward = turn.pass == Pass::forward;
    auto& [place, arrival] = arrivals[turn.micro_batch];
    if (place != (forward ? chunk : 2 * last + 1 - chunk)) return false;
    const bool overlap = workload_.stack.overlap;
    const bool blocks = !overlap && (clock.last_send || chunk != (forward ? 0 : last));
    clock.now = std::max(std::max(clock.now, arrival),
                         overlap ? clock.older_sends : clock.last_send.value_or(Seconds()));
    clock.older_sends = clock.last_send.value_or(Seconds());
    if (blocks) clock.host = clock.now;
    run(clock, turn, chunks_[chunk], micro_batches);
    ++place;
    clock.last_send.reset();
    if (chunk == (forward ? last : 0)) return true;
    Seconds& queue = clock.queue[turn.pass];
    queue = std::max(queue, clock.now) + stages_[stage].send[turn.pass];
    arrival = queue + stages_[stage].extra[turn.pass];
    clock.last_send = arrival;
    return true;
  }

  [[nodiscard]] Seconds play(Count micro_batches) const {
    const EnumMap<Pass, std::vector<TimedAction>> turns{
        {turns_of(Pass::forward, layout_, micro_batches), turns_of(Pass::backward, layout_, micro_batches)}};
    const Count count = micro_batches * layout_.virtual_stages;
    std::vector<std::pair<Count, Seconds>> arrivals(micro_batches);
    std::vector<Clock> clocks(layout_.pp);
    for (Count stage = 0; stage < layout_.pp; ++stage)
      clocks[stage].warm_up = turns_in_flight(layout_, micro_batches, stage);
    // The first stage has the last turn of all.
    while (clocks.front().done[Pass::backward] < count) {
      for (Count stage = 0; stage < layout_.pp; ++stage) {
        Clock& clock = clocks[stage];
        while (clock.done[Pass::backward] < count) {
          const Pass pass =
              clock.done[Pass::forward] < std::min(count, clock.warm_up + clock.done[Pass::backward])
                  ? Pass::forward
                  : Pass::backward;
          if (!take(clock, stage, turns[pass][clock.done[pass]], micro_batches, arrivals)) break;
          ++clock.done[pass];
        }
      }
    }
    Seconds end;
    for (Count stage = 0; stage < layout_.pp; ++stage) {
      const Clock& clock = clocks[stage];
      end = std::max(end, (workload_.stack.overlap ? std::max(clock.now + stages_[stage].tail, clock.reduced)
                                                   : clock.now + clock.reduced) +
                              stages_[stage].tie);
    }
    return end;
  }

  const Workload& workload_;
  const Layout& layout_;
  TransferCosts pricer_;
  double slowdown_;
  bool first_has_overhead_ = pricer_.first_backward_has_overhead();
  Seconds loop_ = slowdown_ * workload_.stack.micro_batch_overhead;
  std::vector<ChunkCost> chunks_;
  std::vector<StageCost> stages_;
  Seconds update_;
};

}  // namespace

Seconds pipeline_bound(const Scenario& scenario, const LayoutBound& blocks) {
  const Workload& workload = scenario.workload;
  return workload.layout.pp == 1 || workload.recipe.relaxed.async_pipeline
             ? Seconds()
             : PipelineBound(scenario, blocks).step();
}

}  // namespace meshplan
