#include "model/readers/shape.hpp"

#include "base/messages/model.hpp"
#include "model/arch/limits.hpp"
#include "model/readers/networks.hpp"

namespace meshplan {
namespace {

constexpr auto kShapeKeys =
    names("name", "kind", "layers", "hidden", "heads", "kv_heads", "head_dim", "ffn", "vocab", "mlp", "norm",
          "positions", "max_positions", "sliding_window", "tied_embeddings", "bias", "dropout", "head",
          "labels", "experts", "experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers",
          "qk_norm", "joint_qkv", "parallel_residual");

// A misspelt kind is matched against those of the other shapes too.
ModelKind read_kind(const Value& shape) {
  const Value* kind = shape.find("kind");
  if (kind == nullptr) return ModelKind::decoder;
  std::vector<std::string_view> all(kEnumNames<ModelKind>.begin(), kEnumNames<ModelKind>.end());
  all.insert(all.end(), kEnumNames<NetworkFamily>.begin(), kEnumNames<NetworkFamily>.end());
  read_choice(*kind, all);
  return read_enum<ModelKind>(*kind);
}

void read_experts(const Fields& fields, Shape& shape) {
  shape.experts = fields.maybe_count("experts", or_zero(kExpertRange)).value_or(0);
  if (shape.experts == 0) {
    for (const char* key : {"experts_per_token", "expert_ffn", "shared_expert_ffn", "dense_layers"}) {
      if (fields.maybe_count(key, or_zero(kWidthRange)).value_or(0) == 0) continue;
      fields.at(key).refuse(msg::shape_needs_experts, msg::shape_add_experts);
    }
    return;
  }
  shape.experts_per_token = fields.count("experts_per_token", {1, real(shape.experts)});
  shape.expert_ffn = fields.maybe_count("expert_ffn", kWidthRange).value_or(shape.ffn);
  shape.shared_expert_ffn = fields.maybe_count("shared_expert_ffn", or_zero(kWidthRange)).value_or(0);
  shape.dense_layers = fields.maybe_count("dense_layers", {0, real(shape.layers)}).value_or(0);
}

}  // namespace

Shape read_shape(const Value& value, Count seq_len) {
  const ModelKind kind = read_kind(value);
  const Fields fields(value, {kShapeKeys.begin(), kShapeKeys.end()});
  Shape shape{.name = fields.maybe_string("name").value_or("custom model"), .kind = kind};
  shape.layers = fields.count("layers", kLayerRange);
  shape.hidden = fields.count("hidden", kWidthRange);
  shape.heads = fields.count("heads", kHeadRange);
  shape.kv_heads = fields.has("kv_heads") ? read_kv_heads(fields.at("kv_heads"), shape.heads) : shape.heads;
  shape.head_dim = fields.has("head_dim") ? fields.count("head_dim", kWidthRange)
                                          : default_head_dim(shape.hidden, fields.at("heads"));
  shape.ffn = fields.count("ffn", kWidthRange);
  shape.vocab = fields.count("vocab", kVocabRange);
  shape.mlp = fields.maybe_choice<MlpKind>("mlp").value_or(MlpKind::swiglu);
  shape.norm = fields.maybe_choice<NormKind>("norm").value_or(NormKind::rmsnorm);
  shape.positions = fields.maybe_choice<Positions>("positions").value_or(Positions::rope);
  shape.max_positions = fields.maybe_count("max_positions", kSequenceRange);
  if (shape.positions == Positions::learned && !shape.max_positions) shape.max_positions = seq_len;
  shape.sliding_window = fields.maybe_count("sliding_window", kSequenceRange);
  shape.tied_embeddings = fields.maybe_flag("tied_embeddings").value_or(false);
  shape.bias = fields.maybe_flag("bias").value_or(false);
  shape.dropout = fields.maybe_flag("dropout").value_or(false);
  shape.qk_norm = fields.maybe_flag("qk_norm").value_or(false);
  shape.joint_qkv = fields.maybe_flag("joint_qkv").value_or(false);
  shape.parallel_residual = fields.maybe_flag("parallel_residual").value_or(false);
  const HeadKind usual_head = shape.kind == ModelKind::decoder ? HeadKind::lm : HeadKind::masked_lm;
  shape.head = fields.maybe_choice<HeadKind>("head").value_or(usual_head);
  shape.labels = fields.maybe_count("labels", kVocabRange).value_or(shape.labels);
  if (fields.has("labels") && shape.head != HeadKind::classifier)
    fields.at("labels").refuse(msg::shape_needs_classifier, msg::shape_set_classifier);
  read_experts(fields, shape);
  return shape;
}

Architecture architecture_of(const Shape& shape) {
  const bool learned = shape.positions == Positions::learned;
  Transformer transformer{
      .arch = {.name = shape.name,
               .hidden = shape.hidden,
               .norm = {.kind = shape.norm, .bias = shape.bias && shape.norm == NormKind::layernorm},
               .max_positions = shape.max_positions},
      .embedding = {.vocab = shape.vocab,
                    .positions = learned ? shape.max_positions.value_or(0) : 0,
                    .tied = shape.tied_embeddings,
                    .dropout = shape.dropout},
      .attention = {.heads = shape.heads,
                    .kv_heads = shape.kv_heads,
                    .head_dim = shape.head_dim,
                    .causal = shape.kind == ModelKind::decoder,
                    .window = shape.sliding_window,
                    .qkv_bias = shape.bias,
                    .out_bias = shape.bias,
                    .qk_norm = shape.qk_norm ? QkNorm::each_head : QkNorm::none,
                    .joint_qkv = shape.joint_qkv,
                    .score_dropout = shape.dropout,
                    .dropout = shape.dropout},
      .mlp = {.kind = shape.mlp, .width = shape.ffn, .bias = shape.bias, .dropout = shape.dropout},
      .layers = std::vector<LayerChoice>(shape.layers)};
  transformer.mlp.parallel = shape.parallel_residual;
  // The modules of BERT and GPT-2 leave the softmax in the dtype of the scores.
  transformer.attention.fp32_softmax = !learned;
  const bool bias = transformer.arch.norm.bias;
  if (shape.head == HeadKind::masked_lm) {
    transformer.head = {.kind = shape.head, .transform = Transform::normed, .transform_bias = bias};
  }
  transformer.classifier = {.bias = bias, .transform = Transform::dense, .transform_bias = bias};
  if (shape.head == HeadKind::classifier) transformer.classify(shape.labels);
  if (shape.positions == Positions::rope) transformer.attention.rope_theta = kRopeTheta;
  if (shape.experts > 0) {
    Mlp expert = transformer.mlp;
    expert.width = shape.expert_ffn;
    transformer.experts = {expert, shape.experts, shape.experts_per_token, shape.shared_expert_ffn};
    transformer.keep_dense(shape.dense_layers);
  }
  return arrange(transformer);
}

}  // namespace meshplan
