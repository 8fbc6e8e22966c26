#include "model/lowering/lower.hpp"

#include "model/lowering/buckets.hpp"
#include "model/lowering/gradient_flow.hpp"
#include "model/lowering/message_flow.hpp"
#include "model/lowering/weight_flow.hpp"

namespace meshplan {
namespace {

class StageLowering {
 public:
  StageLowering(const StageWriter& out, const SendRecvPlan& post, Count stage, Count micro_batches)
      : out_(out), weights_(out), gradients_(out, micro_batches), messages_(out, post, stage) {}

  void lower(const std::vector<TimedAction>& turns, const std::vector<Chunk>& chunks,
             const ParameterShards& shards) {
    out_.add(Overhead{.host = out_.workload.stack.step_overhead});
    gradients_.begin_step();
    weights_.begin_step();
    for (const TimedAction& turn : turns) {
      messages_.before(turn);
      if (turn.pass == Pass::forward) {
        forward(turn, chunks[turn.chunk]);
      } else {
        backward(turn, chunks[turn.chunk]);
      }
      messages_.after(turn);
    }
    messages_.end_backward();
    weights_.end_backward();
    gradients_.end_backward();
    update(shards);
    gradients_.end_step();
  }

 private:
  void run(const Compute& compute, Chunk chunk) {
    const Seconds hook = out_.workload.stack.hook;
    const auto tensors = static_cast<double>(out_.block_work(compute.block).parameters.size());
    if (hook > Seconds()) out_.add(Overhead{.host = tensors * hook});
    weights_.before(compute.pass, compute.block, chunk);
    out_.add(compute);
    weights_.after(compute.pass, compute.block);
  }

  void forward(const TimedAction& turn, Chunk chunk) {
    out_.add(Overhead{.host = out_.workload.stack.micro_batch_overhead});
    // Autocast caches each cast weight until forward ends, even those of blocks that save nothing.
    const bool caches =
        out_.rules.storage().casts_weights && out_.workload.layout.recompute >= Recompute::selective;
    Buffer cache{BufferKind::cast_weights};
    for (int block = chunk.first; block < chunk.end; ++block) {
      const bool at_peak = caches && block == chunk.end - 1;
      if (at_peak) out_.add(Allocate{cache});
      run({.pass = Pass::forward, .block = block, .micro_batch = turn.micro_batch}, chunk);
      if (at_peak) out_.add(Free{cache});
      if (block > 0)
        cache.bytes += out_.block_work(block).shards.total().trainable * out_.rules.storage().activation;
    }
  }

  void backward(const TimedAction& turn, Chunk chunk) {
    const GradientWrite write = out_.rules.gradient_write(turn.micro_batch == 0);
    for (int block = chunk.end - 1; block >= chunk.first; --block) {
      const Compute compute{Pass::backward, write, block, turn.micro_batch};
      gradients_.before(compute);
      run(compute, chunk);
      gradients_.after(compute);
    }
    gradients_.end_turn();
  }

  void update(const ParameterShards& shards) {
    const Update step = out_.rules.update(shards);
    const Buffer scratch{BufferKind::update_scratch, 0, out_.rules.update_scratch(shards)};
    out_.add(GradientNorm{});
    out_.add(Allocate{scratch});
    out_.add(step);
    out_.add(Free{scratch});
    if (out_.workload.layout.offload != Offload::optimizer) return;
    const CommOp copy{Collective::send, Axis::to_device, step.elements * out_.rules.storage().weight};
    const int upload = out_.define({Purpose::upload, 0, CommSequence().add(copy)});
    out_.add(Start{upload});
    out_.add(Wait{upload});
  }

  const StageWriter& out_;
  WeightFlow weights_;
  GradientFlow gradients_;
  MessageFlow messages_;
};

}  // namespace

StepProgram lower(const Workload& workload, const ModelWork& work, Count micro_batches) {
  const Layout& layout = workload.layout;
  const StateRules rules(workload);
  const std::vector<std::vector<TimedAction>> turns = schedule_turns(layout, micro_batches);
  const SendRecvPlan post(layout, turns, micro_batches);
  StepProgram program{split_into_chunks(workload, work), post.messages(),
                      std::vector<StageProgram>(layout.pp)};
  for (Count index = 0; index < layout.pp; ++index) {
    std::vector<Chunk> chunks;
    ParameterShards shards;
    for (Count chunk = index; chunk < layout.chunks(); chunk += layout.pp) {
      chunks.push_back(program.chunks[chunk]);
      for (int block = chunks.back().first; block < chunks.back().end; ++block) {
        shards += work[workload.model().blocks[block]].shards;
      }
    }
    StageProgram& stage = program.stages[index];
    stage.persistent = rules.persistent(shards);
    stage.buckets = make_buckets(workload, work, chunks);
    // Room for the usual actions, since growing the list costs more than filling it.
    std::size_t blocks = 0;
    for (const Chunk& chunk : chunks) blocks += chunk.end - chunk.first;
    const std::size_t messages = layout.pp > 1 ? 2 * turns[index].size() : 0;
    stage.actions.reserve(blocks * micro_batches * (rules.sharding().reduces_each_micro_batch() ? 22 : 5) +
                          5 * messages + 8 * stage.buckets.size() + 16);
    stage.transfers.reserve(messages + 2 * stage.buckets.size() + 2);
    const StageWriter out{workload, work, rules, stage};
    StageLowering(out, post, index, micro_batches).lower(turns[index], program.chunks, shards);
  }
  return program;
}

}  // namespace meshplan
