// Blocks from parts, and the small modules: norms, activations and residual connections.
#include <ATen/ops/gelu.h>
#include <ATen/ops/gelu_backward.h>
#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/ops/threshold_backward.h>

#include "exec/worker/kernels/fused.hpp"
#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

class Chain final : public Module {
 public:
  explicit Chain(std::vector<ModulePtr> modules) : modules_(std::move(modules)) {}

  Tensor forward(Tensor x, Tape& tape) override {
    for (const ModulePtr& module : modules_) x = module->forward(std::move(x), tape);
    return x;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    for (std::size_t i = modules_.size(); i-- > 0;) dy = modules_[i]->backward(std::move(dy), tape);
    return dy;
  }

 private:
  std::vector<ModulePtr> modules_;
};

class Residual final : public Module {
 public:
  Residual(ModulePtr branch, ModulePtr shortcut)
      : branch_(std::move(branch)), shortcut_(std::move(shortcut)) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const Tensor y = branch_->forward(x, tape);
    return y.add_(shortcut_->forward(std::move(x), tape));
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const Tensor direct = shortcut_->backward(dy, tape);
    return branch_->backward(std::move(dy), tape).add_(direct);
  }

 private:
  ModulePtr branch_;
  ModulePtr shortcut_;
};

class RmsNorm final : public Module {
 public:
  RmsNorm(Weight& scale, double epsilon) : scale_(scale), epsilon_(epsilon) {}

  Tensor forward(Tensor x, Tape& tape) override { return of_sum(x, {}, tape); }
  Tensor backward(Tensor dy, Tape& tape) override { return backward_plus(dy, {}, tape); }

  // It leaves the sum in x.
  Tensor of_sum(const Tensor& x, const Tensor& residual, Tape& tape) const {
    Normed normed = rms_norm(x, residual, scale_.value, epsilon_);
    tape.save(x, normed.inverse);
    return std::move(normed.y);
  }

  Tensor backward_plus(const Tensor& dy, const Tensor& dresidual, Tape& tape) const {
    const auto [x, inverse] = tape.take<2>();
    return rms_norm_backward(dy, dresidual, x, inverse, scale_.value,
                             scale_.trainable() ? scale_.gradient : Tensor());
  }

 private:
  Weight& scale_;
  double epsilon_;
};

// Residual branches in a row that each begin with an RMSNorm, whose kernel also adds to the stream.
class NormedBranches final : public Module {
 public:
  void add(const RmsNorm& norm, ModulePtr body) { branches_.emplace_back(norm, std::move(body)); }

  Tensor forward(Tensor x, Tape& tape) override {
    Tensor stream;
    for (const auto& [norm, body] : branches_) {
      Tensor normed = norm.of_sum(x, std::exchange(stream, x), tape);
      x = body->forward(std::move(normed), tape);
    }
    return x.add_(stream);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    for (std::size_t i = branches_.size(); i-- > 0;) {
      const Tensor dnormed = branches_[i].second->backward(dy, tape);
      dy = branches_[i].first.backward_plus(dnormed, dy, tape);
    }
    return dy;
  }

 private:
  std::vector<std::pair<RmsNorm, ModulePtr>> branches_;
};

class LayerNorm final : public Module {
 public:
  LayerNorm(Weight& scale, Weight* bias, double epsilon) : scale_(scale), bias_(bias), epsilon_(epsilon) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const auto [y, mean, inverse] = at::native_layer_norm(x, {x.size(-1)}, scale_.value, bias(), epsilon_);
    tape.save(x, mean, inverse);
    return y;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [x, mean, inverse] = tape.take<3>();
    const bool trains = scale_.trainable();
    const auto [dx, dscale, dbias] = at::native_layer_norm_backward(
        dy, x, {x.size(-1)}, mean, inverse, scale_.value, bias(), {true, trains, trains && bias_ != nullptr});
    if (trains) scale_.gradient.add_(dscale);
    if (trains && bias_ != nullptr) bias_->gradient.add_(dbias);
    return dx;
  }

 private:
  [[nodiscard]] std::optional<Tensor> bias() const {
    return bias_ != nullptr ? std::optional(bias_->value) : std::nullopt;
  }

  Weight& scale_;
  Weight* bias_;
  double epsilon_;
};

// Takes the gate and the up projection side by side.
class SwiGlu final : public Module {
 public:
  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x);
    return swiglu(x);
  }

  Tensor backward(Tensor dy, Tape& tape) override { return swiglu_backward(dy, tape.take<1>()[0]); }
};

class Gelu final : public Module {
 public:
  // Those that configs spell out as a formula are the approximation by tanh.
  explicit Gelu(Activation activation)
      : approximation_(activation == Activation::formula ? "tanh" : "none") {}

  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x);
    return at::gelu(x, approximation_);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    return at::gelu_backward(dy, tape.take<1>()[0], approximation_);
  }

 private:
  const char* approximation_;
};

class Relu final : public Module {
 public:
  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x.relu_());
    return x;
  }

  Tensor backward(Tensor dy, Tape& tape) override { return at::threshold_backward(dy, tape.take<1>()[0], 0); }
};

struct Branch {
  std::string name;
  Norms norms;
  ModulePtr body;
};

std::optional<Branch> branch_of(const Builder& builder, const Part& part) {
  if (const auto* attention = std::get_if<Attention>(&part)) {
    return Branch{"attention", attention->norms,
                  chain_of(make_linear(builder, attention->joint_qkv ? "qkv" : "q"),
                           make_attention(builder, *attention), make_linear(builder, "o"))};
  }
  if (const auto* mlp = std::get_if<Mlp>(&part))
    return Branch{"mlp", mlp->norms, make_network(builder, *mlp, ParameterGroup::dense)};
  const auto* experts = std::get_if<Experts>(&part);
  return experts != nullptr
             ? std::optional(Branch{"mlp", experts->expert.norms, make_experts(builder, *experts)})
             : std::nullopt;
}

// Appends a residual branch, with its norms where the part has them.
void add_branch(std::vector<ModulePtr>& parts, const Builder& builder, Branch branch) {
  auto& [name, norms, body] = branch;
  const Norm& usual = builder.rank.workload.model().norm;
  const bool norms_input = norms == Norms::input || norms == Norms::both;
  if (norms == Norms::output || norms == Norms::both)
    body = chain_of(std::move(body), make_norm(builder, name + "_output_norm"));
  if (norms_input && usual.kind == NormKind::rmsnorm) {
    if (parts.empty() || dynamic_cast<NormedBranches*>(parts.back().get()) == nullptr)
      parts.push_back(std::make_unique<NormedBranches>());
    return dynamic_cast<NormedBranches&>(*parts.back())
        .add({*builder.find(name + "_norm", Role::scale), usual.epsilon}, std::move(body));
  }
  parts.push_back(residual(norms_input ? chain_of(make_norm(builder, name + "_norm"), std::move(body))
                                       : std::move(body)));
  if (norms == Norms::sum) parts.push_back(make_norm(builder, name + "_output_norm"));
}

ModulePtr make_part(const Builder& builder, const Part& part, const std::optional<Stream>& stream) {
  return std::visit(
      Overloaded{
          [&](const Embedding&) { return make_embedding(builder); },
          [&](const Norm& norm) { return make_norm(builder, "norm", norm); },
          [&](const Head& head) { return make_head(builder, head, stream); },
          [&](const Dense& dense) { return make_dense(builder, dense); },
          [&](const Stem&) { return make_stem(builder); },
          [&](const ResidualUnit& unit) { return make_unit(builder, unit); },
          [&](const Tables& tables) { return make_tables(builder, tables); },
          [&](const Interaction& interaction) { return make_interaction(builder, interaction); },
          [&](const Similarity&) { return make_similarity(builder); },
          [](const auto&) -> ModulePtr { throw std::logic_error("the worker has no module for this part"); },
      },
      part);
}

}  // namespace

Weight* Builder::find(std::string_view module, Role role, ParameterGroup group) const {
  for (Weight& weight : weights_) {
    const Parameter& spec = weight.spec();
    if (weight.block == block_ && spec.module == module && spec.role == role && spec.group == group)
      return &weight;
  }
  return nullptr;
}

ModulePtr chain(std::vector<ModulePtr> modules) { return std::make_unique<Chain>(std::move(modules)); }

ModulePtr residual(ModulePtr branch, ModulePtr shortcut) {
  return std::make_unique<Residual>(std::move(branch), std::move(shortcut));
}

ModulePtr make_norm(const Builder& builder, std::string_view name, const std::optional<Norm>& kind) {
  const Norm norm = kind.value_or(builder.rank.workload.model().norm);
  Weight& scale = *builder.find(name, Role::scale);
  if (norm.kind == NormKind::rmsnorm) return std::make_unique<RmsNorm>(scale, norm.epsilon);
  return std::make_unique<LayerNorm>(scale, builder.find(name, Role::bias), norm.epsilon);
}

ModulePtr make_relu() { return std::make_unique<Relu>(); }

ModulePtr make_gelu(Activation activation) { return std::make_unique<Gelu>(activation); }

ModulePtr make_network(const Builder& builder, const Mlp& mlp, ParameterGroup group) {
  if (mlp.kind == MlpKind::swiglu) {
    return chain_of(make_linear(builder, mlp.joint ? "gate_up" : "gate", group), std::make_unique<SwiGlu>(),
                    make_linear(builder, "down", group));
  }
  return chain_of(make_linear(builder, "up", group),
                  mlp.activation == Activation::relu ? make_relu() : make_gelu(mlp.activation),
                  make_linear(builder, "down", group));
}

ModulePtr make_block(const Builder& builder, const Block& block) {
  std::vector<ModulePtr> parts;
  parts.reserve(block.parts.size() + 1);
  if (builder.is_first() && block.stream && block.stream->width > 0) parts.push_back(make_features(builder));
  for (const Part& part : block.parts) {
    if (std::optional<Branch> branch = branch_of(builder, part)) {
      add_branch(parts, builder, std::move(*branch));
    } else {
      parts.push_back(make_part(builder, part, block.stream));
    }
  }
  return chain(std::move(parts));
}

}  // namespace meshplan::worker
