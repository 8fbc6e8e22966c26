#include "model/lowering/gradient_flow.hpp"

#include <algorithm>
#include <utility>

namespace meshplan {

GradientFlow::GradientFlow(const StageWriter& out, Count accumulation)
    : out_(out),
      accumulation_(accumulation),
      each_micro_batch_(out.rules.sharding().reduces_each_micro_batch()),
      first_reduced_(out.rules.sharding().defers_reduction ? accumulation - 1 : 0),
      buckets_of_(out.buckets_by_block()),
      unreduced_(out.blocks()) {
  for (std::vector<int>& buckets : buckets_of_) {
    std::erase_if(buckets, [&](int bucket) { return out.stage.buckets[bucket].shard.trainable == 0; });
  }
  for (int i = 0; i < out.buckets(); ++i) {
    const Bucket& bucket = out.stage.buckets[i];
    transfers_.push_back(
        out.define({Purpose::reduce, i, reduce_comms(out.rules, bucket.group, bucket.shard)}));
  }
}

void GradientFlow::begin_step() {
  // Resident gradients are zeroed.
  out_.add(Overhead{out_.stage.persistent.device[MemoryPart::gradients]});
}

void GradientFlow::before(const Compute& backward) {
  if (backward.block != out_.blocks() - 1) open_staging();
  if (!each_micro_batch_ || backward.write != GradientWrite::in_place) return;
  std::vector<int> written = buckets_of_[backward.block];
  // A tied head writes into the embedding's gradient.
  if (out_.work.block(backward.block).borrowed > 0) {
    std::ranges::copy(buckets_of_[out_.work.trained().first], std::back_inserter(written));
  }
  for (const int bucket : written) {
    if (open_.insert(bucket).second) out_.add(Allocate{reduce_input(bucket)});
  }
}

void GradientFlow::after(const Compute& backward) {
  const int block = backward.block;
  const double borrowed = out_.work.block(out_.blocks() - 1).borrowed;
  if (borrowed > 0 && backward.write != GradientWrite::in_place && out_.workload.layout.pp == 1) {
    // A tied head's gradient waits in autograd for the embedding's.
    const Buffer tied{BufferKind::tied_gradient, 0, borrowed * out_.rules.storage().gradient};
    if (block == out_.blocks() - 1) out_.add(Allocate{tied});
    if (block == out_.work.trained().first) out_.add(Free{tied});
  }
  if (buckets_of_[block].empty() || defer(backward)) return;
  if (backward.write == GradientWrite::added) {
    out_.add(gradient_copy(out_.rules, backward.write, out_.work.block(block).shards.total()));
  } else if (backward.write == GradientWrite::fresh && each_micro_batch_) {
    out_.add(Allocate{block_gradients(block)});
    unreduced_[block] = static_cast<int>(buckets_of_[block].size());
  } else if (backward.write == GradientWrite::fresh) {
    hold(block_gradients(block));
  }
  if (!each_micro_batch_ && (backward.micro_batch + 1) % accumulation_ != 0) return;
  for (const int bucket : buckets_of_[block]) {
    if (out_.stage.buckets[bucket].first_block() != block) continue;
    if (each_micro_batch_) {
      reduce_into_shard(bucket, backward);
    } else if (out_.workload.stack.overlap) {
      reduce_whole(bucket);
    } else {
      deferred_.push_back(bucket);
    }
  }
}

void GradientFlow::open_staging() {
  const Bytes bucket = out_.rules.staging_bucket();
  if (bucket > Bytes() && !out_.rules.sharding().weights && !std::exchange(has_staging_, true))
    hold({BufferKind::staging, 0, bucket});
}

// Stage 3 flattens a full bucket into a tensor of its own to reduce it.
void GradientFlow::stage(int bucket) {
  const Bytes gradients = out_.rules.gradient_bytes(out_.stage.buckets[bucket].shard);
  staged_ += gradients;
  if (!out_.rules.sharding().weights || staged_ <= out_.rules.staging_bucket()) return;
  // A gradient that is larger than the bucket is flattened whole, and lives until then.
  Bytes bytes = out_.rules.staging_bucket();
  for (const Parameter& parameter : out_.work.block(out_.stage.buckets[bucket].first_block()).parameters) {
    const Bytes own = parameter.trained_elements() * out_.rules.storage().gradient;
    if (own > out_.rules.staging_bucket()) bytes = std::max(bytes, 2 * own);
  }
  const Buffer flat{BufferKind::staging, 0, bytes};
  out_.add(Allocate{flat});
  out_.add(Free{flat});
  staged_ = gradients;
}

bool GradientFlow::defer(const Compute& backward) {
  if (first_reduced_ == 0) return false;
  // FSDP accumulates whole gradients in the dtype that it will reduce them in.
  const Storage& storage = out_.rules.storage();
  const ParameterShard shard = out_.work.block(backward.block).shards.total();
  const Buffer whole{BufferKind::whole_gradients, backward.block,
                     shard.trainable * std::max(storage.gradient, storage.reduced)};
  if (backward.micro_batch == first_reduced_) {
    // FSDP1 adds a unit's new gradients to the held ones only once it has them all.
    if (out_.workload.stack.fsdp_version == 1) {
      unjoined_.push_back(whole);
    } else {
      out_.add(Free{whole});
    }
    return false;
  }
  if (backward.micro_batch == 0) out_.add(Allocate{whole});
  out_.add(gradient_copy(out_.rules, backward.write, shard));
  return true;
}

void GradientFlow::end_chunk() {
  staged_ = {};
  if (each_micro_batch_) await_reductions();
}

void GradientFlow::end_backward() {
  for (const int bucket : std::exchange(deferred_, {})) {
    reduce_whole(bucket);
    await_reductions();
  }
  await_reductions();
  for (int i = 0; i < out_.buckets(); ++i) {
    const Bucket& bucket = out_.stage.buckets[i];
    if (!bucket.tied || bucket.shard.trainable == 0) continue;
    out_.add_blocking({Purpose::tie, i, tie_comms(out_.rules, bucket.group, bucket.shard)});
  }
}

void GradientFlow::end_step() {
  has_staging_ = false;
  for (const Buffer& buffer : std::exchange(held_, {})) out_.add(Free{buffer});
}

Buffer GradientFlow::reduce_input(int bucket) const {
  return {BufferKind::reduce_input, bucket,
          out_.stage.buckets[bucket].shard.trainable * out_.rules.storage().reduced};
}

Buffer GradientFlow::block_gradients(int block) const {
  return {BufferKind::block_gradients, block,
          out_.rules.gradient_bytes(out_.work.block(block).shards.total())};
}

void GradientFlow::hold(const Buffer& buffer) {
  out_.add(Allocate{buffer});
  held_.push_back(buffer);
}

void GradientFlow::reduce_whole(int bucket) {
  const ParameterShard& shard = out_.stage.buckets[bucket].shard;
  if (out_.stage.persistent.device[MemoryPart::buffers] > Bytes() || has_staging_)
    out_.add(staging_copy(out_.rules, shard));
  if (out_.workload.recipe.relaxed.compression > 1) out_.add(compression(out_.rules, shard));
  out_.add(Start{transfers_[bucket]});
  reducing_.push_back(bucket);
}

void GradientFlow::reduce_into_shard(int index, const Compute& backward) {
  const Bucket& bucket = out_.stage.buckets[index];
  // The block's own buckets go together; an earlier block's must have left first.
  if (!reducing_.empty() && out_.stage.buckets[reducing_.back()].first_block() != backward.block) {
    await_reductions();
  }
  if (out_.rules.stages_gradients()) stage(index);
  if (backward.write == GradientWrite::fresh) {
    out_.add(Allocate{reduce_input(index)});
    out_.add(gradient_copy(out_.rules, backward.write, bucket.shard));
    for (const ParameterRange& range : bucket.ranges) {
      if (const auto whole = std::ranges::find(unjoined_, range.block, &Buffer::subject);
          whole != unjoined_.end()) {
        out_.add(Free{*whole});
        unjoined_.erase(whole);
      }
      if (unreduced_[range.block] == 1) out_.add(Free{block_gradients(range.block)});
      --unreduced_[range.block];
    }
  }
  if (backward.micro_batch % accumulation_ == first_reduced_ && !out_.rules.keeps_gradient_shards() &&
      out_.workload.offload() == Offload::none) {
    hold({BufferKind::gradient_shard, index,
          out_.rules.owned(bucket.group, bucket.shard.trainable) * out_.rules.storage().accumulated});
  }
  open_.erase(index);
  out_.add(Start{transfers_[index]});
  reducing_.push_back(index);
  if (!out_.workload.stack.overlap) await_reductions();
}

void GradientFlow::await_reductions() {
  for (const int bucket : reducing_) {
    out_.add(Wait{transfers_[bucket]});
    if (each_micro_batch_ && !out_.rules.stages_gradients()) out_.add(Free{reduce_input(bucket)});
  }
  reducing_.clear();
}

}  // namespace meshplan
