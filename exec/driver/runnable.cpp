#include "exec/driver/runnable.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace meshplan {
namespace {

template <class E>
void require(const Job& job, const char* key, E value, const EnumMap<E, bool>& runs) {
  if (runs[value]) return;
  std::vector<std::string> others;
  for (const E other : all_of<E>()) {
    if (runs[other]) others.emplace_back(name_of(other));
  }
  job.refuse({key, fmt::format("'{}'", name_of(value)), "can be planned but not run",
              fmt::format("Use {}.", join(others))});
}

using Missing = std::optional<std::string>;

Missing when(bool lacks, const char* what) { return lacks ? Missing(what) : std::nullopt; }

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

// Says what the worker lacks to train a part as it is described. Every kind of part must have an answer.
struct Lack {
  const Architecture& model;
  Count seq_len;

  Missing operator()(const Attention& attention) const {
    if (attention.cross) return "an encoder-decoder";
    if (attention.latent) return "latent attention";
    // An encoder's window lies half on each side of a token.
    if (attention.window && (attention.causal ? *attention.window : *attention.window / 2 + 1) < seq_len)
      return attention.chunked ? "attention in chunks" : "a sliding window shorter than the sequence";
    const auto* embedding = model.find<Embedding>();
    if (!attention.rope_theta && (embedding == nullptr || embedding->positions == 0))
      return "ALiBi, or attention without positions";
    if (attention.rope_theta && attention.head_dim % 2 != 0) return "rotary positions on heads of odd size";
    if (attention.gated) return "gated attention";
    if (attention.sinks) return "attention sinks";
    if (attention.softcap) return "a soft cap on attention";
    if (attention.qk_norm == QkNorm::all_heads) return "a norm of queries and keys across heads";
    if (attention.qk_norm == QkNorm::unscaled) return "a norm of queries and keys without a scale";
    return std::nullopt;
  }

  Missing operator()(const Mlp& mlp) const {
    return when(mlp.kind == MlpKind::swiglu && mlp.activation != Activation::kernel,
                "a gate of ReLU or GELU");
  }

  Missing operator()(const Experts& experts) const {
    if (experts.latent) return "latent experts";
    if (experts.shared_gate) return "a gate on the shared expert";
    return experts.router_bias ? Missing("a router with a bias") : (*this)(experts.expert);
  }

  Missing operator()(const Embedding& embedding) const {
    if (embedding.position_biases > 0) return "relative position biases";
    return when(embedding.width.has_value(), "an embedding narrower than the layers");
  }

  Missing operator()(const Head& head) const { return when(head.softcap, "a soft cap on the logits"); }
  Missing operator()(const Patches& /*part*/) const { return "a transformer of images"; }
  Missing operator()(const Projector& /*part*/) const { return "a vision tower"; }
  Missing operator()(const Mamba& /*part*/) const { return "Mamba layers"; }
  Missing operator()(const DeltaNet& /*part*/) const { return "gated delta-net layers"; }
  Missing operator()(const Pyramid& /*part*/) const { return "a detector's feature pyramid"; }

  template <OneOf<Norm, Dense, Stem, ResidualUnit, Tables, Interaction, Similarity> P>
  Missing operator()(const P& /*part*/) const {
    return std::nullopt;
  }
};

Missing missing_part(const Architecture& model, Count seq_len) {
  if (model.has_tower()) return "a vision tower";
  for (const Block& block : model.kinds) {
    for (const Part& part : block.parts) {
      if (Missing missing = std::visit(Lack{model, seq_len}, part)) return missing;
    }
  }
  return std::nullopt;
}

}  // namespace

void require_runnable(const Job& job) {
  const auto worker = read_framework(scalar(kWorkerFramework, {}));
  require(job, "training.precision", job.recipe.precision, worker->precisions);
  require(job, "training.method", job.recipe.method, worker->methods);
  if (job.recipe.relaxed.of_gradients() || job.recipe.relaxed.async_pipeline) {
    job.refuse({"training", "",
                "can be planned but not run: the worker has no compression, local steps, parameter servers "
                "or asynchronous pipeline",
                "Remove that key."});
  }
  EnumMap<Optimizer, bool> optimizers;
  optimizers[Optimizer::adamw] = true;
  require(job, "training.optimizer", job.recipe.optimizer, optimizers);
  if (const std::optional<std::string> part = missing_part(*job.model.architecture, job.recipe.seq_len)) {
    job.refuse({"model", "", fmt::format("can be planned but not run: the worker cannot train {}", *part),
                "Use `estimate` for it, or run a model of the same size without that."});
  }
}

}  // namespace meshplan
