#include <ATen/ops/arange.h>
#include <ATen/ops/pow.h>

#include <map>
#include <numeric>

#include "exec/worker/kernels/fused.hpp"
#include "exec/worker/modules/context.hpp"
#include "exec/worker/modules/modules.hpp"
#include "exec/worker/runtime/data.hpp"

namespace meshplan::worker {
namespace {

// Rotary positions, with the two halves of a head as the pairs, as in transformers.
class Rope {
 public:
  Rope(const Rank& rank, Count head_dim, double theta) {
    const Tensor positions = rank.indices(positions_of(rank.workload, rank.groups[Axis::context].index()));
    const Tensor frequencies =
        at::pow(theta, at::arange(0, head_dim, 2, rank.options(kFp32)) / -real(head_dim));
    const Tensor angles = positions.to(at::kFloat).outer(frequencies).unsqueeze(1);
    cos_ = angles.cos().to(rank.activations());
    sin_ = angles.sin().to(rank.activations());
  }

  void rotate(const Tensor& x, double direction) const { worker::rotate(x, cos_, sin_, direction); }

 private:
  Tensor cos_;
  Tensor sin_;
};

// Layers share one table, and one ring with its side stream.
const Rope& shared_rope(const Rank& rank, Count head_dim, double theta) {
  static std::map<std::pair<Count, double>, Rope> tables;
  return tables.try_emplace({head_dim, theta}, rank, head_dim, theta).first->second;
}

const Ring& shared_ring(const Rank& rank) {
  static const Ring kRing(rank);
  return kRing;
}

class SelfAttention final : public Module {
 public:
  SelfAttention(const Builder& builder, const Attention& attention)
      : rank_(builder.rank),
        layout_(rank_.workload.layout),
        heads_(attention.heads / layout_.tp),
        kv_heads_(attention.kv_heads / layout_.tp),
        head_dim_(attention.head_dim),
        causal_(attention.causal),
        ulysses_(layout_.cp > 1 && layout_.cp_kind == ContextKind::ulysses),
        // Ulysses gives every rank a key head, so too few are repeated.
        kv_repeats_(ulysses_ ? std::lcm(kv_heads_, layout_.cp) / kv_heads_ : 1),
        rope_(attention.rope_theta ? &shared_rope(rank_, head_dim_, *attention.rope_theta) : nullptr),
        ring_(layout_.cp > 1 && !ulysses_ ? &shared_ring(rank_) : nullptr),
        q_norm_(attention.qk_norm == QkNorm::each_head ? make_norm(builder, "q_norm") : nullptr),
        k_norm_(attention.qk_norm == QkNorm::each_head ? make_norm(builder, "k_norm") : nullptr) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const Count tokens = x.size(0);
    Qkv in = unpack(std::exchange(x, {}));
    if (q_norm_) {
      in.q = q_norm_->forward(in.q, tape);
      in.k = k_norm_->forward(in.k, tape);
    }
    rotate(in, 1);
    if (ulysses_) {
      in = {split_heads(rank_, in.q), split_heads(rank_, repeat_heads(in.k, kv_repeats_)),
            split_heads(rank_, repeat_heads(in.v, kv_repeats_))};
    }
    const std::vector<Tensor> result = tape.remember(true, [&] {
      const Attended attended = attend(in);
      return std::vector{attended.out, attended.log_sums};
    });
    tape.save(in.q, in.k, in.v, result[0], result[1]);
    return (ulysses_ ? split_tokens(rank_, result[0]) : result[0]).reshape({tokens, -1});
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const Count tokens = dy.size(0);
    Qkv d = attend_backward(std::exchange(dy, {}).view({layout_.micro_batch, -1, heads_, head_dim_}), tape);
    if (ulysses_) {
      d = {split_tokens(rank_, d.q), fold_heads(split_tokens(rank_, d.k), kv_repeats_),
           fold_heads(split_tokens(rank_, d.v), kv_repeats_)};
    }
    rotate(d, -1);
    if (q_norm_) {
      d.k = k_norm_->backward(std::move(d.k), tape);
      d.q = q_norm_->backward(std::move(d.q), tape);
    }
    return at::cat({d.q, d.k, d.v}, 2).view({tokens, -1});
  }

 private:
  [[nodiscard]] Qkv unpack(const Tensor& packed) const {
    const std::vector<Tensor> parts =
        packed.view({layout_.micro_batch, -1, heads_ + 2 * kv_heads_, head_dim_})
            .split_with_sizes({heads_, kv_heads_, kv_heads_}, 2);
    return {parts[0], parts[1], parts[2]};
  }

  void rotate(const Qkv& x, double direction) const {
    if (rope_ == nullptr) return;
    rope_->rotate(x.q, direction);
    rope_->rotate(x.k, direction);
  }

  [[nodiscard]] Attended attend(const Qkv& in) const {
    return ring_ != nullptr ? ring_->attend(in) : flash(in, causal_);
  }

  Qkv attend_backward(Tensor dout, Tape& tape) const {
    if (ulysses_) dout = split_heads(rank_, dout);
    auto [q, k, v, out, log_sums] = tape.take<5>();
    const Qkv in{std::move(q), std::move(k), std::move(v)};
    Attended result{std::move(out), std::move(log_sums)};
    if (layout_.recompute == Recompute::attention) {
      const TimePart part = rank_.stopwatch.switch_to(TimePart::recompute);
      result = attend(in);
      rank_.stopwatch.switch_to(part);
    }
    return ring_ != nullptr ? ring_->backward(dout, in, result) : flash_backward(dout, in, result, causal_);
  }

  const Rank& rank_;
  const Layout& layout_;
  Count heads_;
  Count kv_heads_;
  Count head_dim_;
  bool causal_;
  bool ulysses_;
  Count kv_repeats_;
  const Rope* rope_;
  const Ring* ring_;
  ModulePtr q_norm_;
  ModulePtr k_norm_;
};

}  // namespace

ModulePtr make_attention(const Builder& builder, const Attention& attention) {
  return std::make_unique<SelfAttention>(builder, attention);
}

}  // namespace meshplan::worker
