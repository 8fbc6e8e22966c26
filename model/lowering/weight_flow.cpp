#include "model/lowering/weight_flow.hpp"

#include <algorithm>
#include <utility>

namespace meshplan {

WeightFlow::WeightFlow(const StageWriter& out)
    : out_(out),
      sharded_(out.rules.sharding().weights),
      prefetch_(out.workload.stack.overlap ? out.workload.stack.prefetch : 0) {
  for (int i = 0; i < out.buckets(); ++i) {
    const Bucket& bucket = out.stage.buckets[i];
    const CommSequence comms = gather_comms(out.rules, bucket.group, bucket.shard);
    states_.push_back(sharded_ || !comms.empty() ? State::absent : State::present);
    transfers_.push_back(out.define({Purpose::gather, i, comms}));
  }
  missing_ = std::ranges::count(states_, State::absent);
  if (missing_ > 0) buckets_of_ = out.buckets_by_block();
}

void WeightFlow::begin_step() {
  if (sharded_) return;
  for (int bucket = out_.buckets() - 1; bucket >= 0; --bucket) {
    fetch(bucket);
    if (prefetch_ == 0) await(bucket);
  }
}

void WeightFlow::before(Pass pass, int block, Chunk chunk, const PhaseWork& phase) {
  if (missing_ == 0) return;
  for (const int bucket : buckets_of_[block + phase.to_weights]) fetch(bucket);
  for (const int bucket : buckets_of_[block + phase.to_weights]) await(bucket);
  const Stack& stack = out_.workload.stack;
  const bool is_head = block == phase.end - 1;
  if (pass == Pass::forward && is_head) hold_last_gather(block + phase.to_weights);
  // As accelerate wraps a model, no hook fires before the head's backward.
  if (pass == Pass::backward && stack.wraps_as_accelerate && stack.master == MasterWeights::shards &&
      (is_head || stack.fsdp_version == 1))
    return;
  for (int ahead = 1; ahead <= prefetch_; ++ahead) {
    const int next = pass == Pass::forward ? block + ahead : block - ahead;
    if (next < chunk.first || next >= chunk.end) break;
    for (const int bucket : buckets_of_[next + phase.to_weights]) fetch(bucket);
  }
}

void WeightFlow::after(Pass pass, int block, const PhaseWork& phase) {
  if (last_gather_) out_.add(Free{*last_gather_});
  last_gather_.reset();
  const Sharding& sharding = out_.rules.sharding();
  if (!sharded_ || sharding.once_per_step || buckets_of_.empty()) return;
  // Weights stay for backward unless they are resharded. The head's always do, since its backward comes next.
  const bool trains = phase.phase.kind == PhaseKind::train;
  if (pass == Pass::forward && trains && (!sharding.reshards || block == phase.end - 1)) return;
  const int holder = block + phase.to_weights;
  for (const int index : buckets_of_[holder]) {
    const Bucket& bucket = out_.stage.buckets[index];
    if (holder == (pass == Pass::forward ? bucket.last_block() : bucket.first_block())) drop(index);
  }
}

void WeightFlow::end_backward() {
  if (!sharded_) return;
  for (int bucket = 0; bucket < out_.buckets(); ++bucket) drop(bucket);
}

// FSDP2 keeps a gather's own buffer until the next unit's, and so that of the head until forward ends.
void WeightFlow::hold_last_gather(int block) {
  if (!sharded_ || !out_.workload.stack.copies_out || out_.rules.sharding().once_per_step) return;
  for (const int index : buckets_of_[block]) {
    const Bucket& bucket = out_.stage.buckets[index];
    if (last_gather_ || bucket.first_block() != block) continue;
    last_gather_ = {BufferKind::gather_output, index, out_.rules.gathered_bytes(bucket.shard)};
    out_.add(Allocate{*last_gather_});
  }
}

Buffer WeightFlow::buffer(int bucket) const {
  const Bucket& unit = out_.stage.buckets[bucket];
  // FSDP2 keeps a gather's own buffer until the next unit's, which a module of one unit does not have.
  const bool is_held_twice = out_.workload.stack.copies_out &&
                             unit.last_block() < out_.work.trained().first &&
                             out_.rules.storage().other_sharding == FrozenSharding::one_unit;
  const Bytes live = real(out_.workload.stack.live) * out_.rules.storage().activation;
  const Bytes bytes = (is_held_twice ? 2 : 1) * out_.rules.gathered_bytes(unit.shard);
  return {BufferKind::gathered_weights, bucket, std::max(Bytes(), bytes - live)};
}

void WeightFlow::fetch(int bucket) {
  if (states_[bucket] != State::absent) return;
  if (sharded_) out_.add(Allocate{buffer(bucket)});
  out_.add(Start{transfers_[bucket]});
  states_[bucket] = State::coming;
}

void WeightFlow::await(int bucket) {
  if (states_[bucket] != State::coming) return;
  out_.add(Wait{transfers_[bucket]});
  if (sharded_ && out_.workload.stack.copies_out)
    out_.add(copy_out(out_.rules, out_.stage.buckets[bucket].shard));
  states_[bucket] = State::present;
  --missing_;
}

void WeightFlow::drop(int bucket) {
  if (states_[bucket] != State::present) return;
  out_.add(Free{buffer(bucket)});
  states_[bucket] = State::absent;
  ++missing_;
}

}  // namespace meshplan
