#include "exec/worker/modules/context.hpp"

#include <ATen/ops/stack.h>

namespace meshplan::worker {
namespace {

Tensor from(const Tensor& x, Count first) { return x.narrow(1, first, x.size(1) - first); }

Tensor context_all_to_all(const Rank& rank, const Tensor& by_rank) {
  const Tensor sent = by_rank.contiguous();
  Tensor received = at::empty(sent.sizes(), sent.options());
  rank.stopwatch.exposed(Axis::context, [&] { rank.groups[Axis::context].all_to_all(received, sent); });
  return received;
}

}  // namespace

Ring::Ring(const Rank& rank)
    : rank_(rank), group_(rank.groups[Axis::context]), stream_(rank.device.side_stream()) {}

// A rank holds an early and a late piece. An earlier rank's early piece precedes both of these, and a later
// rank's two pieces both precede the late one.
Ring::VisibleRange Ring::visible_range(Count step, Count tokens) const {
  if (step == 0) return {0, tokens, true};
  return step <= group_.index() ? VisibleRange{0, tokens / 2} : VisibleRange{tokens / 2, tokens};
}

// Starts sending a tensor on. The result waits for the one that arrives.
std::function<Tensor()> Ring::pass_on(const Tensor& tensor) const {
  const Tensor received = at::empty(tensor.sizes(), tensor.options());
  const Pending pending =
      stream_->submit([group = group_, received, tensor] { group.shift(received, tensor); });
  return [this, pending, received] {
    rank_.stopwatch.exposed(Axis::context, pending);
    return Tensor(received);
  };
}

Attended Ring::attend(const Qkv& in) const {
  Tensor kv = at::stack({in.k, in.v});
  Attended total;
  for (Count step = 0; step < group_.size(); ++step) {
    const std::function<Tensor()> next = step + 1 < group_.size() ? pass_on(kv) : nullptr;
    const auto [first, keys, causal] = visible_range(step, in.q.size(1));
    const Attended part =
        flash({from(in.q, first), kv[0].narrow(1, 0, keys), kv[1].narrow(1, 0, keys)}, causal);
    if (step == 0) {
      total = {part.out.to(at::kFloat), part.log_sums};
    } else {
      const Tensor log_sums = from(total.log_sums, first);
      from(total.out, first).lerp_(part.out.to(at::kFloat), (part.log_sums - log_sums).sigmoid());
      log_sums.copy_(log_sums.logaddexp(part.log_sums));
    }
    if (next) kv = next();
  }
  return {total.out.to(in.q.scalar_type()), total.log_sums};
}

Qkv Ring::backward(const Tensor& dout, const Qkv& in, const Attended& result) const {
  Tensor kv = at::stack({in.k, in.v});
  const Tensor dq = at::zeros(in.q.sizes(), in.q.options());
  std::function<Tensor()> gradients_so_far;
  for (Count step = 0; step < group_.size(); ++step) {
    const std::function<Tensor()> next = step + 1 < group_.size() ? pass_on(kv) : nullptr;
    const auto [first, keys, causal] = visible_range(step, in.q.size(1));
    const Qkv part = flash_backward(from(dout, first),
                                    {from(in.q, first), kv[0].narrow(1, 0, keys), kv[1].narrow(1, 0, keys)},
                                    {from(result.out, first), from(result.log_sums, first)}, causal);
    from(dq, first).add_(part.q);
    // The gradients of some keys follow them round, and one step more brings them home.
    const Tensor dkv = step == 0 ? at::zeros(kv.sizes(), kv.options()) : gradients_so_far();
    dkv[0].narrow(1, 0, keys).add_(part.k);
    dkv[1].narrow(1, 0, keys).add_(part.v);
    gradients_so_far = pass_on(dkv);
    if (next) kv = next();
  }
  const Tensor dkv = gradients_so_far();
  return {dq, dkv[0], dkv[1]};
}

Tensor split_heads(const Rank& rank, const Tensor& x) {
  const Tensor by_rank = x.unflatten(2, {rank.groups[Axis::context].size(), -1}).permute({2, 0, 1, 3, 4});
  return context_all_to_all(rank, by_rank).transpose(0, 1).flatten(1, 2);
}

Tensor split_tokens(const Rank& rank, const Tensor& x) {
  const Tensor by_rank = x.unflatten(1, {rank.groups[Axis::context].size(), -1}).transpose(0, 1);
  return context_all_to_all(rank, by_rank).permute({1, 2, 0, 3, 4}).flatten(2, 3);
}

}  // namespace meshplan::worker
