// A transformer described in the job file itself.
#pragma once

#include "model/arch/transformer.hpp"

namespace meshplan {

enum class ModelKind : std::uint8_t { decoder, encoder };
constexpr auto enum_names(ModelKind /*tag*/) { return names("decoder", "encoder"); }

enum class Positions : std::uint8_t { rope, learned, alibi };
constexpr auto enum_names(Positions /*tag*/) { return names("rope", "learned", "alibi"); }

struct Shape {
  std::string name;
  ModelKind kind = ModelKind::decoder;
  Count layers = 0;
  Count hidden = 0;
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count ffn = 0;
  Count vocab = 0;
  MlpKind mlp = MlpKind::swiglu;
  NormKind norm = NormKind::rmsnorm;
  Positions positions = Positions::rope;
  std::optional<Count> max_positions;
  std::optional<Count> sliding_window;
  bool tied_embeddings = false;
  bool bias = false;
  bool dropout = false;
  bool qk_norm = false;
  bool joint_qkv = false;
  bool parallel_residual = false;
  HeadKind head = HeadKind::lm;
  Count labels = kDefaultLabels;
  Count experts = 0;
  Count experts_per_token = 0;
  Count expert_ffn = 0;
  Count shared_expert_ffn = 0;
  Count dense_layers = 0;  // These first layers have no experts.
};

// A learned position table whose size is left out has `seq_len` rows.
Shape read_shape(const Value& value, Count seq_len);

Architecture architecture_of(const Shape& shape);

}  // namespace meshplan
