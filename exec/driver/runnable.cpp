#include "exec/driver/runnable.hpp"
#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/messages/model.hpp"
#include "base/messages/run.hpp"
#include "planner/forecast/unsupported.hpp"

namespace meshplan {
namespace {

template <class E>
void require(const Job& job, const char* key, E value, const EnumMap<E, bool>& runs) {
  if (runs[value]) return;
  std::vector<E> others;
  for (const E other : all_of<E>()) {
    if (runs[other]) others.push_back(other);
  }
  job.refuse({key, msg::quoted(value), msg::worker_cannot_run, msg::use(joined(others, msg::list_or))});
}

Message lacking_if(bool lacks, const Message& what) { return lacks ? what : Message(); }

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

// Says what the worker lacks to train a part as it is described, or nothing. Every kind of part must have an
// answer.
struct MissingFeature {
  const Architecture& model;
  Count seq_len;

  Message operator()(const Attention& attention) const {
    if (attention.cross) return msg::worker_lacks_cross_attention;
    if (attention.selection || attention.compressed) return msg::worker_lacks_sparse_attention;
    if (attention.value_norm) return msg::worker_lacks_value_norm;
    if (attention.latent) return msg::worker_lacks_latent_attention;
    // An encoder's window lies half on each side of a token.
    if (attention.window && (attention.causal ? *attention.window : *attention.window / 2 + 1) < seq_len)
      return attention.chunked ? msg::worker_lacks_chunked_attention : msg::worker_lacks_sliding_window;
    const auto* embedding = model.find<Embedding>();
    if (!attention.rope_theta && (embedding == nullptr || embedding->positions == 0))
      return msg::worker_lacks_alibi;
    if (attention.rope_theta && attention.head_dim % 2 != 0) return msg::worker_lacks_odd_rotary;
    if (attention.gated) return msg::worker_lacks_gated_attention;
    if (attention.sinks) return msg::worker_lacks_sinks;
    if (attention.softcap) return msg::worker_lacks_attention_softcap;
    if (attention.qk_norm == QkNorm::all_heads) return msg::worker_lacks_qk_norm_across_heads;
    if (attention.qk_norm == QkNorm::unscaled) return msg::worker_lacks_unscaled_qk_norm;
    return {};
  }

  Message operator()(const Mlp& mlp) const {
    return lacking_if(mlp.kind == MlpKind::swiglu && mlp.activation != Activation::kernel,
                      msg::worker_lacks_other_gates);
  }

  Message operator()(const Experts& experts) const {
    if (experts.latent) return msg::worker_lacks_latent_experts;
    if (experts.shared_gate) return msg::worker_lacks_shared_gate;
    return experts.router_bias ? msg::worker_lacks_router_bias() : (*this)(experts.expert);
  }

  Message operator()(const Embedding& embedding) const {
    if (embedding.position_biases > 0) return msg::worker_lacks_position_biases;
    return lacking_if(embedding.width.has_value(), msg::worker_lacks_narrow_embedding);
  }

  Message operator()(const Head& head) const {
    return lacking_if(head.softcap, msg::worker_lacks_logit_softcap);
  }
  Message operator()(const Patches& /*part*/) const { return msg::worker_lacks_patches; }
  Message operator()(const Projector& /*part*/) const { return msg::worker_lacks_tower; }
  Message operator()(const Mamba& /*part*/) const { return msg::worker_lacks_mamba; }
  Message operator()(const DeltaNet& /*part*/) const { return msg::worker_lacks_delta_net; }
  Message operator()(const Traced& /*part*/) const { return msg::worker_lacks_traced; }
  Message operator()(const Pyramid& /*part*/) const { return msg::worker_lacks_pyramid; }

  Message operator()(const GatedConv& /*part*/) const { return msg::worker_lacks_gated_conv; }
  Message operator()(const StreamStep& /*part*/) const { return msg::worker_lacks_streams; }

  template <OneOf<LayerEmbeddings, NarrowBranch> P>
  Message operator()(const P& /*part*/) const {
    return msg::worker_lacks_layer_embeddings;
  }

  template <OneOf<ConvLayer, MapAttention, BlockAttention, LayerScale, RowTable> P>
  Message operator()(const P& /*part*/) const {
    return msg::worker_lacks_encoder;
  }

  template <OneOf<Norm, Dense, Stem, ResidualUnit, Tables, Interaction, Similarity> P>
  Message operator()(const P& /*part*/) const {
    return {};
  }
};

Message missing_part(const Architecture& model, Count seq_len) {
  if (model.has_tower()) return msg::worker_lacks_tower;
  for (const Block& block : model.kinds) {
    for (const Part& part : block.parts) {
      if (Message missing = std::visit(MissingFeature{model, seq_len}, part); !missing.empty())
        return missing;
    }
  }
  return {};
}

}  // namespace

void require_runnable(const Job& job) {
  const auto worker = read_framework(scalar(kWorkerFramework, {}));
  require(job, "training.task", job.recipe.task, worker->tasks);
  require(job, "training.precision", job.recipe.precision, worker->precisions);
  require(job, "training.method", job.recipe.method, worker->methods);
  if (job.recipe.relaxed.of_gradients() || job.recipe.relaxed.async_pipeline)
    job.refuse({"training", "", msg::worker_cannot_relax, msg::worker_remove_that_key});
  if (job.lengths)
    job.refuse({"training.lengths", "", msg::data_worker_lacks_lengths, msg::worker_remove_that_key});
  EnumMap<Optimizer, bool> optimizers;
  optimizers[Optimizer::adamw] = true;
  require(job, "training.optimizer", job.recipe.optimizer, optimizers);
  const Message part = missing_part(*job.model.architecture, job.recipe.seq_len);
  if (!part.empty()) job.refuse({"model", "", msg::worker_cannot_train(part), msg::worker_estimate_instead});
}

void require_runnable_on(const Job& job, const Gpu& gpu) {
  // PyTorch 2.11's wheel starts at sm_75, and its flash kernel at sm_80.
  constexpr Count kTuring = 75;
  constexpr Count kAmpere = 80;
  constexpr Count kHeadMultiple = 8;
  const Count capability = gpu.generation.compute_capability;
  if (gpu.is_cpu || capability == 0) return;
  if (capability < kTuring)
    job.refuse({"cluster", msg::quoted(gpu.title), msg::worker_needs_newer_gpu, msg::use("--device cpu")});
  if (capability < kAmpere && job.recipe.precision != Precision::fp32)
    job.refuse({"training.precision", msg::quoted(job.recipe.precision), msg::worker_needs_ampere,
                msg::use(Precision::fp32)});
  const auto* attention = job.model.architecture->find<Attention>();
  if (attention != nullptr &&
      (attention->head_dim % kHeadMultiple != 0 || attention->head_dim > kWidestFlashHead)) {
    job.refuse({"model", "", msg::worker_cannot_train(msg::worker_lacks_head_size(attention->head_dim)),
                msg::worker_estimate_instead});
  }
}

void require_honoured(const Job& job, const Layout& layout) {
  if (const std::optional<std::string> key = unsupported_key(job, layout, {"layout.stage_layers"}))
    job.refuse({*key, "", msg::worker_cannot_run, msg::worker_remove_that_key});
}

}  // namespace meshplan
