#include "exec/worker/runtime/state.hpp"

#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <map>

#include "exec/worker/runtime/adamw.hpp"

namespace meshplan::worker {
namespace {

// Llama was trained with gradients clipped to this norm.
constexpr double kClipNorm = 1;

// The CPU sums a norm in one float accumulator for each vector lane, which loses digits over more than this.
constexpr Count kCpuNormPiece = 1 << 16;

bool holds(const Bucket& bucket, const Weight& weight) {
  return weight.spec().group == bucket.group && (weight.spec().tie == Tie::copied) == bucket.tied &&
         std::ranges::any_of(bucket.ranges, [&](const ParameterRange& range) {
           return range.block == weight.block && range.first <= weight.first && weight.first < range.end;
         });
}

}  // namespace

State::State(const Rank& rank, std::deque<Weight>& weights)
    : rank_(rank),
      storage_(rank.rules.storage()),
      sharding_(rank.rules.sharding()),
      offload_(rank.workload.layout.offload),
      steps_(at::zeros({}, offload_ == Offload::none ? rank.options(kFp32) : at::TensorOptions(at::kFloat))) {
  for (const Bucket& bucket : rank.stage.buckets) {
    std::vector<Weight*> trainable;
    std::vector<Weight*> frozen;
    for (Weight& weight : weights) {
      if (holds(bucket, weight) && (weight.trainable() || sharding_.weights)) {
        (weight.trainable() ? trainable : frozen).push_back(&weight);
      }
    }
    const Communicator& copies = rank.groups[data_axis(bucket.group)];
    const Communicator owners = sharding_.optimizer ? copies : Communicator();
    buckets_.push_back({.trainable = {trainable, owners.size()},
                        .frozen = {frozen, owners.size()},
                        .copies = &copies,
                        .owners = owners,
                        .dense = bucket.group == ParameterGroup::dense,
                        .tied = bucket.tied});
    allocate_weights(buckets_.back());
    allocate_optimizer(buckets_.back());
  }
  if (offload_ != Offload::none && rank.device.id().is_cuda() && !buckets_.empty()) {
    const auto elements = [](const BucketState& bucket) { return bucket.own.numel(); };
    staging_ = zeros(elements(std::ranges::max(buckets_, {}, elements)), storage_.reduced, true);
  }
  // Sharded tables, and frozen weights that are never gathered, are in no bucket.
  for (Weight& weight : weights) {
    if (weight.spec().sparse) tables_.emplace(rank, weight);
    if (weight.trainable() || sharding_.weights) continue;
    const FlatParameter packed({&weight}, 1);
    const Tensor flat = zeros(packed.size(), storage_.frozen, false);
    packed.initialise(flat, 0, rank);
    packed.bind(&Weight::value, flat);
  }
}

Tensor State::zeros(Count elements, Bytes size, bool on_host) const {
  if (!on_host || elements == 0) return at::zeros({elements}, rank_.options(size));
  void* memory = rank_.device.host_memory(static_cast<std::size_t>(real(elements) * size.value()));
  return at::from_blob(memory, {elements}, dtype_of(size)).zero_();
}

void State::allocate_weights(BucketState& bucket) const {
  if (!sharding_.weights) {
    bucket.whole = zeros(bucket.trainable.size(), storage_.weight, false);
    bucket.trainable.initialise(bucket.whole, 0, rank_);
    bucket.trainable.bind(&Weight::value, bucket.whole);
    bucket.own = bucket.owners.shard_of(bucket.whole);
    return;
  }
  const auto shard = [&](const FlatParameter& packed, Bytes size) {
    Tensor own = zeros(packed.size() / bucket.owners.size(), size, offload_ == Offload::all);
    packed.initialise(own, bucket.owners.index() * own.numel(), rank_);
    return own;
  };
  bucket.own = shard(bucket.trainable, storage_.weight);
  bucket.own_frozen = shard(bucket.frozen, storage_.frozen);
}

void State::allocate_optimizer(BucketState& bucket) const {
  const bool on_host = offload_ != Offload::none;
  const Count count = bucket.own.numel();
  const Bytes size = std::max(storage_.master, storage_.weight);
  bucket.master = bucket.own;
  if (storage_.master > Bytes() || offload_ == Offload::optimizer) {
    bucket.master = zeros(count, size, on_host);
    bucket.trainable.initialise(bucket.master, bucket.owners.index() * count, rank_);
  }
  bucket.first_moment = zeros(count, size, on_host);
  bucket.second_moment = zeros(count, size, on_host);
  if (rank_.rules.keeps_whole_gradients()) {
    bucket.whole_gradient = zeros(bucket.trainable.size(), storage_.accumulated, false);
    bucket.trainable.bind(&Weight::gradient, bucket.whole_gradient);
  }
  bucket.own_gradient =
      bucket.whole_gradient.defined() && !on_host
          ? bucket.owners.shard_of(bucket.whole_gradient)
          : zeros(count, on_host ? rank_.rules.host_gradient() : storage_.accumulated, on_host);
}

std::vector<HeldState> State::held() const {
  std::vector<HeldState> all;
  for (const BucketState& bucket : buckets_) {
    const Count count = bucket.master.numel();
    const Count first = bucket.owners.index() * count;
    // Ranks that hold the same state each save a part of it.
    const bool is_shared = bucket.owners.size() < bucket.copies->size();
    const Count part = is_shared ? ceil_div(count, bucket.copies->size()) : count;
    const Count saved_from = is_shared ? bucket.copies->index() * part : 0;
    const bool is_copy = bucket.tied && rank_.groups[Axis::tied].index() > 0;
    const bool saves = !is_copy && (!bucket.dense || rank_.groups[Axis::replica].index() == 0);
    for (const auto& [from, to, is_mine] : {std::tuple{Count{0}, saved_from, false},
                                            {saved_from, saved_from + part, saves},
                                            {saved_from + part, count, false}}) {
      for (Rectangle& place : bucket.trainable.rectangles(first + from, first + std::min(to, count), rank_)) {
        const auto view = [&](const Tensor& flat) {
          return flat.narrow(0, place.offset - first, place.rows * place.columns)
              .view({place.rows, place.columns});
        };
        const bool is_first = is_mine && place.is_first_copy;
        all.push_back({place,
                       {{view(bucket.master), view(bucket.first_moment), view(bucket.second_moment)}},
                       is_first});
      }
    }
  }
  if (tables_) std::ranges::move(tables_->held(), std::back_inserter(all));
  return all;
}

void State::resume(Count step) {
  steps_.fill_(step);
  for (const BucketState& bucket : buckets_) {
    if (!bucket.master.is_same(bucket.own)) bucket.own.copy_(bucket.master);
    if (!sharding_.weights && bucket.owners.size() > 1) gather(bucket)();
  }
}

void State::begin_step() {
  for (BucketState& bucket : buckets_) {
    if (bucket.whole_gradient.defined()) bucket.whole_gradient.zero_();
    bucket.reduced = false;
  }
}

void State::allocate(const Buffer& buffer) {
  if (buffer.kind == BufferKind::gathered_weights) {
    BucketState& bucket = buckets_[buffer.subject];
    bucket.whole = at::empty({bucket.trainable.size()}, rank_.options(storage_.gathered));
    bucket.whole_frozen = at::empty({bucket.frozen.size()}, rank_.options(storage_.frozen));
    bucket.trainable.bind(&Weight::value, bucket.whole);
    bucket.frozen.bind(&Weight::value, bucket.whole_frozen);
  } else if (buffer.kind == BufferKind::reduce_input) {
    BucketState& bucket = buckets_[buffer.subject];
    bucket.whole_gradient = zeros(bucket.trainable.size(), storage_.reduced, false);
    bucket.trainable.bind(&Weight::gradient, bucket.whole_gradient);
  }
}

void State::free(const Buffer& buffer) {
  if (buffer.kind == BufferKind::gathered_weights) {
    BucketState& bucket = buckets_[buffer.subject];
    bucket.whole = bucket.whole_frozen = Tensor();
    bucket.trainable.bind(&Weight::value, {});
    bucket.frozen.bind(&Weight::value, {});
  } else if (buffer.kind == BufferKind::reduce_input) {
    buckets_[buffer.subject].whole_gradient = Tensor();
    buckets_[buffer.subject].trainable.bind(&Weight::gradient, {});
  }
}

std::function<void()> State::prepare(const Transfer& transfer) {
  switch (transfer.purpose) {
    case Purpose::gather: return gather(buckets_[transfer.subject]);
    case Purpose::reduce: return reduce(buckets_[transfer.subject]);
    case Purpose::tie: return tie(buckets_[transfer.subject]);
    default: break;
  }
  return [this] {
    for (const BucketState& bucket : buckets_) bucket.own.copy_(narrowed(bucket), /*non_blocking=*/true);
  };
}

// A copy to a GPU would convert there, and so send twice the bytes. The gradient's pinned memory is free by
// now.
Tensor State::narrowed(const BucketState& bucket) {
  if (!bucket.own.is_cuda() || bucket.own.dtype() == bucket.master.dtype() || bucket.own.numel() == 0)
    return bucket.master;
  return bucket.own_gradient.view(bucket.own.scalar_type())
      .narrow(0, 0, bucket.own.numel())
      .copy_(bucket.master);
}

// The gradient comes through pinned memory, and the host adds it once it is there, while compute goes on.
void State::add_on_host(const Tensor& sum, const Tensor& shard) const {
  const Tensor staged = staging_.narrow(0, 0, shard.numel());
  staged.copy_(shard, /*non_blocking=*/true);
  rank_.device.on_host([sum, staged] { sum.add_(staged); });
}

std::function<void()> State::gather(const BucketState& bucket) const {
  std::vector<std::pair<Tensor, Tensor>> buffers{{bucket.whole, sharding_.weights ? bucket.own : Tensor()}};
  if (bucket.frozen.size() > 0) buffers.emplace_back(bucket.whole_frozen, bucket.own_frozen);
  return [buffers, owners = bucket.owners] {
    for (const auto& [whole, own] : buffers) {
      if (whole.numel() == 0) continue;
      if (own.defined()) owners.shard_of(whole).copy_(own, /*non_blocking=*/true);
      owners.all_gather(whole);
    }
  };
}

std::function<void()> State::reduce(BucketState& bucket) const {
  for (const Weight* weight : bucket.trainable.weights()) {
    if (!weight->partial) continue;
    rank_.stopwatch.exposed(Axis::tensor, [&] { rank_.groups[Axis::tensor].all_reduce(weight->gradient); });
  }
  return [this, &bucket, whole = bucket.whole_gradient, adds = std::exchange(bucket.reduced, true)] {
    if (sharding_.optimizer) {
      bucket.copies->reduce_scatter(whole);
    } else {
      bucket.copies->all_reduce(whole);
    }
    const Tensor shard = bucket.owners.shard_of(whole);
    if (bucket.dense) rank_.groups[Axis::replica].all_reduce(shard);
    if (adds && shard.device() != bucket.own_gradient.device()) {
      add_on_host(bucket.own_gradient, shard);
    } else if (adds) {
      bucket.own_gradient.add_(shard);
    } else if (!bucket.own_gradient.is_alias_of(whole)) {
      bucket.own_gradient.copy_(shard, /*non_blocking=*/true);
    }
  };
}

std::function<void()> State::tie(const BucketState& bucket) const {
  return [this, &bucket] {
    const Tensor shard = bucket.owners.shard_of(bucket.whole_gradient);
    rank_.groups[Axis::tied].all_reduce(shard);
    if (!bucket.own_gradient.is_alias_of(shard)) bucket.own_gradient.copy_(shard);
  };
}

Tensor State::squared_norm() const {
  if (offload_ != Offload::none) rank_.device.synchronise();
  // Pieces of the gradient are grouped by the number of ranks that hold the same piece.
  std::map<Count, std::vector<Tensor>> by_copies;
  const auto add = [](std::vector<Tensor>& pieces, const Tensor& flat) {
    for (Tensor& each : flat.split(flat.is_cpu() ? kCpuNormPiece : flat.numel()))
      pieces.push_back(std::move(each));
  };
  for (const BucketState& bucket : buckets_) {
    const Count first = bucket.owners.index() * bucket.own_gradient.numel();
    const Count copies = bucket.copies->size() / bucket.owners.size() * (bucket.tied ? 2 : 1) *
                         (bucket.dense ? rank_.groups[Axis::replica].size() : 1);
    Count offset = 0;
    for (const Weight* weight : bucket.trainable.weights()) {
      const Count begin = std::max(offset, first);
      offset += weight->elements();
      const Count end = std::min(offset, first + bucket.own_gradient.numel());
      const bool whole_on_each = bucket.dense && weight->spec().split == Split::none;
      if (begin < end) {
        add(by_copies[copies * (whole_on_each ? rank_.workload.layout.tp : 1)],
            bucket.own_gradient.narrow(0, begin - first, end - begin));
      }
    }
  }
  Tensor sum = at::zeros({1}, rank_.options(kFp32));
  const auto squares = [](const std::vector<Tensor>& pieces) {
    return at::stack(at::_foreach_norm(pieces, 2, at::kFloat)).square().sum();
  };
  for (const auto& [copies, pieces] : by_copies) sum.add_(squares(pieces), 1 / real(copies));
  // The tables are summed apart from the others, which may be offloaded or of another type.
  if (tables_ && tables_->gradient().numel() > 0) {
    std::vector<Tensor> pieces;
    add(pieces, tables_->gradient().view(-1));
    sum.add_(squares(pieces));
  }
  return sum;
}

void State::update(const Tensor& norm) {
  steps_.add_(1);
  const Tensor scale = (norm / kClipNorm).clamp_min(1).reshape({}).to(steps_.device());
  for (const BucketState& bucket : buckets_) {
    if (bucket.master.numel() == 0) continue;
    adamw({bucket.master, bucket.own_gradient.to(bucket.master.scalar_type()), bucket.first_moment,
           bucket.second_moment},
          steps_, scale, rank_.request.learning_rate);
    if (offload_ == Offload::none && !bucket.master.is_same(bucket.own)) bucket.own.copy_(bucket.master);
  }
  if (!tables_) return;
  tables_->update(steps_, scale);
  tables_->clear_gradient();
}

}  // namespace meshplan::worker
