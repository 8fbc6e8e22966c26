// Models of features: their inputs, dense layers, and what recommenders make of their vectors.
#include <ATen/ops/arange.h>
#include <ATen/ops/triu_indices.h>

#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// In radians, this is so many periods of a sine that neighbouring values are unrelated.
constexpr double kLargestAngle = 1000;

class Features final : public Module {
 public:
  explicit Features(const Rank& rank) : rank_(rank) {}

  Tensor forward(Tensor keys, Tape& /*tape*/) override { return features_of(rank_, keys); }
  Tensor backward(Tensor /*dy*/, Tape& /*tape*/) override { return {}; }

 private:
  const Rank& rank_;
};

// Each module takes its share of the columns.
class SideBySide final : public Module {
 public:
  explicit SideBySide(std::vector<ModulePtr> modules) : modules_(std::move(modules)) {}

  Tensor forward(Tensor x, Tape& tape) override {
    std::vector<Tensor> shares = x.chunk(std::ssize(modules_), 1);
    for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = modules_[i]->forward(shares[i], tape);
    return at::cat(shares, 1);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    std::vector<Tensor> shares = dy.chunk(std::ssize(modules_), 1);
    for (std::size_t i = shares.size(); i-- > 0;) shares[i] = modules_[i]->backward(shares[i], tape);
    return at::cat(shares, 1);
  }

 private:
  std::vector<ModulePtr> modules_;
};

class PairProducts final : public Module {
 public:
  PairProducts(const Rank& rank, const Interaction& interaction)
      : count_(interaction.vectors), dim_(interaction.dim) {
    const Tensor pairs =
        at::triu_indices(count_, count_, 1, at::TensorOptions(rank.device.id()).dtype(at::kLong));
    pairs_ = pairs[0] * count_ + pairs[1];
  }

  Tensor forward(Tensor x, Tape& tape) override {
    const Tensor vectors = x.view({-1, count_, dim_});
    tape.save(vectors);
    const Tensor products = vectors.bmm(vectors.transpose(1, 2)).flatten(1).index_select(1, pairs_);
    return at::cat({vectors.select(1, 0), products}, 1);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const Tensor upper = at::zeros({dy.size(0), count_ * count_}, dy.options())
                             .index_copy_(1, pairs_, dy.narrow(1, dim_, pairs_.numel()))
                             .view({-1, count_, count_});
    const Tensor dvectors = (upper + upper.transpose(1, 2)).bmm(tape.take<1>()[0]);
    dvectors.select(1, 0).add_(dy.narrow(1, 0, dim_));
    return dvectors.flatten(1);
  }

 private:
  Count count_;
  Count dim_;
  Tensor pairs_;  // These are the indices above the diagonal.
};

// The two halves' dot product is the logit of a label of 0 or 1.
class SimilarityLoss final : public Module {
 public:
  explicit SimilarityLoss(const Rank& rank)
      : rank_(rank), share_(1 / real(rank.workload.recipe.global_batch)) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const std::vector<Tensor> towers = x.chunk(2, 1);
    const Tensor logits = (towers[0] * towers[1]).sum(1, false, at::kFloat);
    const Tensor labels = rank_.indices(tape.targets);
    tape.loss.add_((logits.logaddexp(at::zeros({}, logits.options())) - logits * labels).sum(), share_);
    tape.save(x, ((logits.sigmoid() - labels) * share_).to(x.scalar_type()));
    return {};
  }

  Tensor backward(Tensor /*dy*/, Tape& tape) override {
    const auto [x, dlogits] = tape.take<2>();
    const std::vector<Tensor> towers = x.chunk(2, 1);
    return at::cat({towers[1], towers[0]}, 1).mul_(dlogits.unsqueeze(1));
  }

 private:
  const Rank& rank_;
  double share_;
};

}  // namespace

// They are made on the device, since a host could not hash images as fast as a GPU trains on them.
Tensor features_of(const Rank& rank, const Tensor& keys) {
  const Architecture& model = rank.workload.model();
  const Count width = model.kinds[model.blocks.front()].stream.value_or(Stream()).width;
  const ImageSize image = rank.workload.recipe.image;
  const bool is_image = model.sample == SampleKind::image;
  const Count count = is_image ? image.height * image.width * width : width;
  const Tensor angles = at::arange(1, count + 1, rank.options(kFp32)).sin_().mul_(kLargestAngle);
  const Tensor values = (keys.to(at::kFloat) / real(kSampleKeys)).outer(angles).sin_().to(rank.activations());
  return is_image ? values.view({-1, image.height, image.width, width}).permute({0, 3, 1, 2}) : values;
}

ModulePtr make_features(const Builder& builder) { return std::make_unique<Features>(builder.rank); }

ModulePtr make_dense(const Builder& builder, const Dense& dense) {
  if (dense.copies == 1) {
    return chain_of(dense.raw ? make_first_linear(builder, "dense") : make_linear(builder, "dense"),
                    make_relu());
  }
  std::vector<ModulePtr> towers;
  for (const char* name : {"dense", "other_dense"}) towers.push_back(make_linear(builder, name));
  return chain_of(std::make_unique<SideBySide>(std::move(towers)), make_relu());
}

ModulePtr make_interaction(const Builder& builder, const Interaction& interaction) {
  return std::make_unique<PairProducts>(builder.rank, interaction);
}

ModulePtr make_similarity(const Builder& builder) { return std::make_unique<SimilarityLoss>(builder.rank); }

}  // namespace meshplan::worker
