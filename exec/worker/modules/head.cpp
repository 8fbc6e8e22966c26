// From the stream to the loss.
#include <ATen/ops/mm.h>
#include <ATen/ops/tanh_backward.h>

#include <algorithm>

#include "exec/worker/kernels/fused.hpp"
#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// Keeps the tokens that are scored, and their targets. Ranks that share out the stream pad theirs to one
// length with rows that are not.
class SelectScoredTokens final : public Module {
 public:
  // `gathered` says that the loss will see every rank's rows.
  SelectScoredTokens(const Rank& rank, bool gathered)
      : rank_(rank),
        group_(rank.workload.layout.sequence_parallel ? rank.groups[Axis::tensor] : Communicator()),
        gathered_(gathered) {}

  Tensor forward(Tensor x, Tape& tape) override {
    tokens_ = x.size(0);
    std::vector<std::vector<Count>> rows(group_.size());
    std::size_t most = 1;
    for (Count i = 0; i < std::ssize(tape.targets); ++i) {
      if (tape.targets[i] != kUnscored) rows[i / tokens_].push_back(i % tokens_);
      most = std::max(most, rows[i / tokens_].size());
    }
    std::vector<Count> targets;
    for (Count shard = 0; shard < group_.size(); ++shard) {
      if (!gathered_ && shard != group_.index()) continue;
      for (const Count row : rows[shard]) targets.push_back(tape.targets[shard * tokens_ + row]);
      targets.insert(targets.end(), most - rows[shard].size(), kUnscored);
    }
    tape.targets = std::move(targets);
    rows[group_.index()].resize(most);
    const Tensor picked = rank_.indices(rows[group_.index()]);
    tape.save(picked);
    return x.index_select(0, picked);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    return at::zeros({tokens_, dy.size(1)}, dy.options()).index_add_(0, tape.take<1>()[0], dy);
  }

 private:
  const Rank& rank_;
  Communicator group_;
  bool gathered_;
  Count tokens_ = 0;  // It is the same in every micro-batch.
};

class Tanh final : public Module {
 public:
  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x.tanh_());
    return x;
  }

  Tensor backward(Tensor dy, Tape& tape) override { return at::tanh_backward(dy, tape.take<1>()[0]); }
};

// The loss is a mean over all that the whole step scores, so that every reduction of gradients is a plain
// sum. Forward turns the logits into their own gradient, in place.
class Loss final : public Module {
 public:
  Loss(const Rank& rank, const Head& head)
      : rank_(rank),
        vocab_(head.vocab),
        regresses_(head.kind == HeadKind::classifier && head.vocab == 1),
        share_(1 / (real(rank.workload.recipe.global_batch) * real(scored_in_a_sample(rank.workload)))) {
    const Layout& layout = rank.workload.layout;
    if (head.kind != HeadKind::classifier) group_ = rank.groups[Axis::tensor];
    copies_ = head.kind == HeadKind::classifier && layout.sequence_parallel ? 1 : layout.tp;
  }

  Tensor forward(Tensor logits, Tape& tape) override {
    to_gradient(logits, rank_.indices(tape.targets), tape);
    tape.save(logits);
    return {};
  }

  void to_gradient(const Tensor& logits, const Tensor& targets, const Tape& tape) const {
    const Tensor shares = targets.ne(kUnscored).unsqueeze(1) * share_;
    const Tensor losses =
        regresses_ ? squared_error(logits, targets, shares) : cross_entropy(logits, targets, shares);
    tape.loss.add_((losses * shares).sum(), 1 / real(copies_));
  }

  Tensor backward(Tensor /*dy*/, Tape& tape) override { return tape.take<1>()[0]; }

 private:
  // It is finite, so that a rank with nothing but padding still has a softmax.
  static constexpr double kPaddingLogit = -1e30;

  static Tensor squared_error(const Tensor& outputs, const Tensor& targets, const Tensor& shares) {
    const Tensor errors = outputs.to(at::kFloat) - targets.unsqueeze(1);
    outputs.copy_(2 * errors * shares);
    return errors.square();
  }

  [[nodiscard]] Tensor cross_entropy(const Tensor& logits, const Tensor& tokens, const Tensor& shares) const {
    const Count width = logits.size(1);
    const Count real_columns = std::clamp<Count>(vocab_ - group_.index() * width, 0, width);
    if (real_columns < width) logits.narrow(1, real_columns, width - real_columns).fill_(kPaddingLogit);
    const auto [rows, here] = slice_of(tokens, group_, width);
    Tensor target_logits = logits.gather(1, rows.unsqueeze(1)).to(at::kFloat) * here;
    Tensor log_sums = log_sums_of(logits);
    if (group_.size() > 1) {
      const Tensor all = at::empty({group_.size(), 2, logits.size(0), 1}, log_sums.options());
      group_.shard_of(all).copy_(at::cat({log_sums, target_logits}).view({1, 2, -1, 1}));
      rank_.stopwatch.exposed(Axis::tensor, [&] { group_.all_gather(all); });
      log_sums = all.select(1, 0).logsumexp(0);
      target_logits = all.select(1, 1).sum(0);
    }
    to_softmax_gradient(logits, log_sums, (tokens - group_.index() * width).unsqueeze(1), shares);
    return log_sums - target_logits;
  }

  const Rank& rank_;
  Count vocab_;
  bool regresses_;
  double share_;
  Communicator group_;  // These ranks share out the vocabulary.
  Count copies_ = 1;    // This many ranks have the same loss, and all ranks' losses are summed.
};

// The projection and the loss together. Backward makes the logits of some rows at a time, so they never exist
// whole. Nothing needs the loss before the step ends.
class DeferredLoss final : public Module {
 public:
  DeferredLoss(const Rank& rank, const Head& head, Weight& matrix)
      : rank_(rank), loss_(rank, head), matrix_(matrix) {}

  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x);
    return {};
  }

  Tensor backward(Tensor /*dy*/, Tape& tape) override {
    const auto [x] = tape.take<1>();
    const Tensor targets = rank_.indices(tape.targets);
    const Count vocab = matrix_.value.size(0);
    Tensor dx = at::empty(x.sizes(), x.options());
    for (Count row = 0; row < x.size(0); row += kDeferredLossRows) {
      const auto rows_of = [&](const Tensor& whole) { return whole.slice(0, row, row + kDeferredLossRows); };
      const Tensor padded =
          at::empty({rows_of(x).size(0), ceil_div(vocab, kRowMultiple) * kRowMultiple}, x.options());
      Tensor logits = padded.narrow(1, 0, vocab);
      at::mm_out(logits, rows_of(x), matrix_.value.t());
      loss_.to_gradient(padded, rows_of(targets), tape);
      Tensor part = rows_of(dx);
      at::mm_out(part, logits, matrix_.value);
      if (matrix_.trainable()) accumulate(matrix_.gradient, logits, rows_of(x));
    }
    return dx;
  }

 private:
  const Rank& rank_;
  Loss loss_;
  Weight& matrix_;
};

}  // namespace

ModulePtr make_head(const Builder& builder, const Head& head, const std::optional<Stream>& stream) {
  const bool classifies = head.kind == HeadKind::classifier;
  std::vector<ModulePtr> modules;
  if (head.norm) modules.push_back(make_norm(builder, "final_norm"));
  if (stream && stream->kind == Stream::Kind::pixels) modules.push_back(make_mean_pool());
  if (!stream && (classifies || (head.kind == HeadKind::masked_lm && !head.all_logits)))
    modules.push_back(std::make_unique<SelectScoredTokens>(builder.rank, !classifies));
  // BERT has a tanh in its pooler, and a GELU before the norm.
  if (head.transform == Transform::dense)
    modules.push_back(chain_of(make_linear(builder, "transform"), std::make_unique<Tanh>()));
  if (head.transform == Transform::normed) {
    modules.push_back(chain_of(make_linear(builder, "transform"), make_gelu(Activation::kernel),
                               make_norm(builder, "transform_norm")));
  }
  if (!classifies && !head.bias && builder.rank.workload.layout.tp == 1) {
    Weight* matrix = builder.find("head", Role::matrix);
    modules.push_back(std::make_unique<DeferredLoss>(builder.rank, head,
                                                     matrix != nullptr ? *matrix : *builder.embedding()));
  } else {
    modules.push_back(make_linear(builder, classifies ? "classifier" : "head"));
    modules.push_back(std::make_unique<Loss>(builder.rank, head));
  }
  return chain(std::move(modules));
}

}  // namespace meshplan::worker
