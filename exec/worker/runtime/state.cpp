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
    stores_.push_back({.trainable = {trainable, owners.size()},
                       .frozen = {frozen, owners.size()},
                       .copies = &copies,
                       .owners = owners,
                       .dense = bucket.group == ParameterGroup::dense,
                       .tied = bucket.tied});
    place_weights(stores_.back());
    place_optimizer(stores_.back());
  }
  // Sharded tables, and frozen weights that are never gathered, are in no bucket.
  for (Weight& weight : weights) {
    if (weight.spec().sparse) tables_.emplace(rank, weight);
    if (weight.trainable() || sharding_.weights) continue;
    const Slab slab({&weight}, 1);
    const Tensor flat = zeros(slab.size(), storage_.frozen, false);
    slab.initialise(flat, 0, rank);
    slab.bind(&Weight::value, flat);
  }
}

Tensor State::zeros(Count elements, Bytes size, bool on_host) const {
  if (!on_host || elements == 0) return at::zeros({elements}, rank_.options(size));
  void* memory = rank_.device.host_memory(static_cast<std::size_t>(real(elements) * size.value()));
  return at::from_blob(memory, {elements}, dtype_of(size)).zero_();
}

void State::place_weights(Store& store) const {
  if (!sharding_.weights) {
    store.whole = zeros(store.trainable.size(), storage_.weight, false);
    store.trainable.initialise(store.whole, 0, rank_);
    store.trainable.bind(&Weight::value, store.whole);
    store.own = store.owners.mine(store.whole);
    return;
  }
  const auto shard = [&](const Slab& slab, Bytes size) {
    Tensor own = zeros(slab.size() / store.owners.size(), size, offload_ == Offload::all);
    slab.initialise(own, store.owners.index() * own.numel(), rank_);
    return own;
  };
  store.own = shard(store.trainable, storage_.weight);
  store.own_frozen = shard(store.frozen, storage_.frozen);
}

void State::place_optimizer(Store& store) const {
  const bool on_host = offload_ != Offload::none;
  const Count count = store.own.numel();
  const Bytes size = std::max(storage_.master, storage_.weight);
  store.master = store.own;
  if (storage_.master > Bytes() || offload_ == Offload::optimizer) {
    store.master = zeros(count, size, on_host);
    store.trainable.initialise(store.master, store.owners.index() * count, rank_);
  }
  store.first_moment = zeros(count, size, on_host);
  store.second_moment = zeros(count, size, on_host);
  if (rank_.rules.keeps_whole_gradients()) {
    store.whole_gradient = zeros(store.trainable.size(), storage_.accumulated, false);
    store.trainable.bind(&Weight::gradient, store.whole_gradient);
  }
  store.own_gradient =
      store.whole_gradient.defined() && !on_host
          ? store.owners.mine(store.whole_gradient)
          : zeros(count, on_host ? rank_.rules.host_gradient() : storage_.accumulated, on_host);
}

void State::begin_step() {
  for (Store& store : stores_) {
    if (store.whole_gradient.defined()) store.whole_gradient.zero_();
    store.reduced = false;
  }
}

void State::allocate(const Buffer& buffer) {
  if (buffer.kind == BufferKind::gathered_weights) {
    Store& store = stores_[buffer.subject];
    store.whole = at::empty({store.trainable.size()}, rank_.options(storage_.gathered));
    store.whole_frozen = at::empty({store.frozen.size()}, rank_.options(storage_.frozen));
    store.trainable.bind(&Weight::value, store.whole);
    store.frozen.bind(&Weight::value, store.whole_frozen);
  } else if (buffer.kind == BufferKind::reduce_input) {
    Store& store = stores_[buffer.subject];
    store.whole_gradient = zeros(store.trainable.size(), storage_.reduced, false);
    store.trainable.bind(&Weight::gradient, store.whole_gradient);
  }
}

void State::free(const Buffer& buffer) {
  if (buffer.kind == BufferKind::gathered_weights) {
    Store& store = stores_[buffer.subject];
    store.whole = store.whole_frozen = Tensor();
    store.trainable.bind(&Weight::value, {});
    store.frozen.bind(&Weight::value, {});
  } else if (buffer.kind == BufferKind::reduce_input) {
    stores_[buffer.subject].whole_gradient = Tensor();
    stores_[buffer.subject].trainable.bind(&Weight::gradient, {});
  }
}

std::function<void()> State::prepare(const Transfer& transfer) {
  switch (transfer.purpose) {
    case Purpose::gather: return gather(stores_[transfer.subject]);
    case Purpose::reduce: return reduce(stores_[transfer.subject]);
    case Purpose::tie: return tie(stores_[transfer.subject]);
    default: break;
  }
  return [this] {
    for (const Store& store : stores_) store.own.copy_(store.master, /*non_blocking=*/true);
  };
}

std::function<void()> State::gather(const Store& store) const {
  std::vector<std::pair<Tensor, Tensor>> slabs{{store.whole, sharding_.weights ? store.own : Tensor()}};
  if (store.frozen.size() > 0) slabs.emplace_back(store.whole_frozen, store.own_frozen);
  return [slabs, owners = store.owners] {
    for (const auto& [whole, own] : slabs) {
      if (whole.numel() == 0) continue;
      if (own.defined()) owners.mine(whole).copy_(own, /*non_blocking=*/true);
      owners.all_gather(whole);
    }
  };
}

std::function<void()> State::reduce(Store& store) const {
  for (const Weight* weight : store.trainable.weights()) {
    if (!weight->partial) continue;
    rank_.stopwatch.exposed(Axis::tensor, [&] { rank_.groups[Axis::tensor].all_reduce(weight->gradient); });
  }
  return [this, &store, whole = store.whole_gradient, adds = std::exchange(store.reduced, true)] {
    if (sharding_.optimizer) {
      store.copies->reduce_scatter(whole);
    } else {
      store.copies->all_reduce(whole);
    }
    const Tensor mine = store.owners.mine(whole);
    if (store.dense) rank_.groups[Axis::replica].all_reduce(mine);
    if (adds) {
      store.own_gradient.add_(mine.to(store.own_gradient.device()));
    } else if (!store.own_gradient.is_alias_of(whole)) {
      // A copy to the host may still be under way when the next micro-batch's arrives, but that one blocks.
      store.own_gradient.copy_(mine, /*non_blocking=*/true);
    }
  };
}

std::function<void()> State::tie(const Store& store) const {
  return [this, &store] {
    const Tensor mine = store.owners.mine(store.whole_gradient);
    rank_.groups[Axis::tied].all_reduce(mine);
    if (!store.own_gradient.is_alias_of(mine)) store.own_gradient.copy_(mine);
  };
}

Tensor State::squared_norm() const {
  if (offload_ != Offload::none) rank_.device.synchronise();
  // Pieces of the gradient, by the number of ranks that hold the same piece.
  std::map<Count, std::vector<Tensor>> by_copies;
  const auto add = [](std::vector<Tensor>& pieces, const Tensor& flat) {
    for (Tensor& each : flat.split(flat.is_cpu() ? kCpuNormPiece : flat.numel()))
      pieces.push_back(std::move(each));
  };
  for (const Store& store : stores_) {
    const Count first = store.owners.index() * store.own_gradient.numel();
    const Count copies = store.copies->size() / store.owners.size() * (store.tied ? 2 : 1) *
                         (store.dense ? rank_.groups[Axis::replica].size() : 1);
    Count offset = 0;
    for (const Weight* weight : store.trainable.weights()) {
      const Count begin = std::max(offset, first);
      offset += weight->elements();
      const Count end = std::min(offset, first + store.own_gradient.numel());
      const bool whole_on_each = store.dense && weight->spec().split == Split::none;
      if (begin < end) {
        add(by_copies[copies * (whole_on_each ? rank_.workload.layout.tp : 1)],
            store.own_gradient.narrow(0, begin - first, end - begin));
      }
    }
  }
  Tensor sum = at::zeros({1}, rank_.options(kFp32));
  const auto squares = [](const std::vector<Tensor>& pieces) {
    return at::stack(at::_foreach_norm(pieces, 2, at::kFloat)).square().sum();
  };
  for (const auto& [copies, pieces] : by_copies) sum.add_(squares(pieces), 1 / real(copies));
  // Apart from the others, which may be offloaded or of another type.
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
  for (const Store& store : stores_) {
    if (store.master.numel() == 0) continue;
    adamw({store.master, store.own_gradient.to(store.master.scalar_type()), store.first_moment,
           store.second_moment},
          steps_, scale, rank_.order.learning_rate);
    if (offload_ == Offload::none && !store.master.is_same(store.own)) store.own.copy_(store.master);
  }
  if (!tables_) return;
  tables_->update(steps_, scale);
  tables_->clear_gradient();
}

}  // namespace meshplan::worker
