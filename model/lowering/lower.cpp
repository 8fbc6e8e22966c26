#include "model/lowering/lower.hpp"

#include "model/lowering/buckets.hpp"
#include "model/lowering/gradient_flow.hpp"
#include "model/lowering/message_flow.hpp"
#include "model/lowering/weight_flow.hpp"

namespace meshplan {
namespace {

// FSDP1 reshards a frozen unit from a hook on its inputs. Under reentrant checkpoints, that hook keeps each
// layer's input, and the input's gradient, until backward ends (torch/distributed/fsdp/_runtime_utils.py).
Bytes held_input(const StateRules& rules) {
  const Workload& workload = rules.workload();
  const Stack& stack = workload.stack;
  const bool holds = stack.master == MasterWeights::shards && stack.fsdp_version == 1 && stack.reentrant &&
                     workload.recipe.method != Method::full &&
                     traits_of(workload.layout.recompute).checkpoints_layers;
  return holds ? 2 * stream_bytes(workload) : Bytes();
}

class StageLowering {
 public:
  StageLowering(const StageWriter& out, const SendRecvPlan& plan, const Pipeline& pipeline, Count stage)
      : out_(out),
        pipeline_(pipeline),
        weights_(out),
        gradients_(out, pipeline.accumulation()),
        messages_(out, plan, stage) {}

  void lower(const StageOrder& order, const Chunks& chunks, const ParameterShards& shards) {
    begin_step();
    for (const ScheduleAction& action : order) {
      messages_.before();
      if (action.pass == Pass::forward) {
        out_.add(micro_batch_overhead(out_.workload.stack));
        const Count first = out_.workload.task->trains_first ? chunks.phases - 1 : 0;
        for (Count turn = 0; turn < chunks.phases; ++turn) {
          const Count phase = (first + turn) % chunks.phases;
          forward(action.micro_batch, chunks[action.chunk][phase], out_.work.phases[phase]);
        }
      } else {
        backward(action, chunks[action.chunk].back());
      }
      messages_.after();
      if (pipeline_.schedule->flushes || action.pass == Pass::forward) continue;
      end_step(shards);
      begin_step();
    }
    messages_.end_backward();
    if (pipeline_.schedule->flushes) end_step(shards);
  }

 private:
  void begin_step() {
    out_.add(step_overhead(out_.workload.stack));
    gradients_.begin_step();
    weights_.begin_step();
  }

  void run(const Compute& compute, Chunk chunk, const PhaseWork& phase) {
    if (out_.workload.stack.hook > Seconds() && compute.gradients != Gradients::weight)
      out_.add(hooks(out_.workload.stack, out_.work.block(compute.block)));
    weights_.before(compute.pass, compute.block, chunk, phase);
    out_.add(compute);
  }

  void forward(int micro_batch, Chunk chunk, const PhaseWork& phase) {
    // Autocast caches each cast weight until forward ends, even those of blocks that save nothing.
    const Storage& storage = out_.rules.storage();
    const bool caches = storage.casts_weights && traits_of(out_.workload.layout.recompute).checkpoints_layers;
    Buffer cache{BufferKind::cast_weights};
    for (int block = chunk.first; block < chunk.end; ++block) {
      const bool at_peak = caches && block == chunk.end - 1;
      if (at_peak) out_.add(Allocate{cache});
      run({.pass = Pass::forward, .block = block, .micro_batch = micro_batch}, chunk, phase);
      weights_.after(Pass::forward, block, phase);
      if (at_peak) out_.add(Free{cache});
      if (caches && block > phase.first)
        cache.bytes += out_.work.block(block).shards.total().trainable * storage.activation;
    }
  }

  // Whatever becomes of the parameters' gradients follows the half that makes those of the weights.
  void backward(const ScheduleAction& action, Chunk chunk) {
    const int micro_batch = action.micro_batch;
    const GradientWrite write = out_.rules.gradient_write(micro_batch % pipeline_.accumulation() == 0);
    if (action.gradients == Gradients::input) {
      for (int block = chunk.end - 1; block >= chunk.first; --block)
        run({Pass::backward, GradientWrite::in_place, block, micro_batch, Gradients::input}, chunk,
            out_.work.trained());
      return;
    }
    for (int block = chunk.end - 1; block >= chunk.first; --block) {
      const Compute compute{Pass::backward, write, block, micro_batch, action.gradients};
      gradients_.before(compute);
      run(compute, chunk, out_.work.trained());
      // FSDP1 joins a unit's gradients into one tensor while its weights are still gathered.
      const Stack& stack = out_.workload.stack;
      const bool joins = stack.master == MasterWeights::shards && stack.fsdp_version == 1;
      if (joins) gradients_.after(compute);
      weights_.after(Pass::backward, block, out_.work.trained());
      if (!joins) gradients_.after(compute);
      if (held_input_ > Bytes()) out_.add(Allocate{{BufferKind::held_inputs, block, held_input_}});
    }
    for (int block = chunk.first; held_input_ > Bytes() && block < chunk.end; ++block)
      out_.add(Free{{BufferKind::held_inputs, block, held_input_}});
    gradients_.end_chunk();
  }

  void end_step(const ParameterShards& shards) {
    weights_.end_backward();
    gradients_.end_backward();
    const Update update = out_.rules.update(shards);
    const Buffer scratch{BufferKind::update_scratch, 0, out_.rules.update_scratch(shards)};
    // Stages that update on their own cannot wait for a norm over all of them.
    if (pipeline_.schedule->flushes) out_.add(GradientNorm{});
    out_.add(Allocate{scratch});
    out_.add(update);
    out_.add(Free{scratch});
    const CommSequence upload = upload_comms(out_.rules, update);
    if (!upload.empty()) out_.add_blocking({Purpose::upload, 0, upload});
    gradients_.end_step();
  }

  const StageWriter& out_;
  const Pipeline& pipeline_;
  WeightFlow weights_;
  GradientFlow gradients_;
  MessageFlow messages_;
  Bytes held_input_ = held_input(out_.rules);
};

// Growing the lists would cost more than filling them. The counts are the most that the flows usually write.
void reserve_room(StageProgram& stage, Count block_passes, Count messages, const Sharding& sharding) {
  const Count for_each_block = sharding.reduces_each_micro_batch() ? 22 : 5;
  constexpr Count kForEachMessage = 5;
  constexpr Count kForEachBucket = 8;
  constexpr Count kForTheStep = 16;
  stage.actions.reserve(for_each_block * block_passes + kForEachMessage * messages +
                        kForEachBucket * stage.buckets.size() + kForTheStep);
  stage.transfers.reserve(messages + 2 * (stage.buckets.size() + 1));
}

}  // namespace

StepProgram lower(const Workload& workload, const ModelWork& work, Count micro_batches) {
  Pipeline pipeline = workload.pipeline();
  pipeline.micro_batches = micro_batches;
  const StateRules rules(workload);
  const Chunks chunks = split_into_chunks(workload, work);
  const std::vector<StageOrder> orders = pipeline.orders();
  const SendRecvPlan plan(pipeline, orders);
  StepProgram program{.messages = plan.messages, .stages = std::vector<StageProgram>(pipeline.stages)};
  for (Count chunk = 0; chunk < pipeline.chunks(); ++chunk) program.chunks.push_back(chunks[chunk].back());
  for (Count index = 0; index < pipeline.stages; ++index) {
    ParameterShards shards;
    Count blocks = 0;
    for (Count held = 0; held < pipeline.virtual_stages; ++held) {
      for (const Chunk chunk : chunks[pipeline.chunk_at(index, held)]) {
        for (int block = chunk.first; block < chunk.end; ++block, ++blocks)
          shards += work.block(block).shards;
      }
    }
    StageProgram& stage = program.stages[index];
    stage.persistent = rules.persistent(shards, pipeline.weight_versions(index));
    stage.buckets = make_buckets(rules, work, chunks, index);
    reserve_room(stage, blocks * micro_batches, pipeline.stages > 1 ? 2 * std::ssize(orders[index]) : 0,
                 rules.sharding());
    const StageWriter out{workload, work, rules, stage};
    StageLowering(out, plan, pipeline, index).lower(orders[index], chunks, shards);
  }
  return program;
}

}  // namespace meshplan
