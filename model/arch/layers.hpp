// The parts that blocks are arranged from.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "base/enums.hpp"
#include "base/units.hpp"
#include "model/arch/stream_layers.hpp"
#include "model/arch/tower_layers.hpp"
#include "model/arch/traced.hpp"

namespace meshplan {

// The base of the original rotary embedding. It changes no cost.
inline constexpr double kRopeTheta = 1e4;

enum class NormKind : std::uint8_t { rmsnorm, layernorm };
constexpr auto enum_names(NormKind /*tag*/) { return names("rmsnorm", "layernorm"); }

// `swiglu` stands for any gated network of three matrices, and `gelu` for any of two.
enum class MlpKind : std::uint8_t { swiglu, gelu };
constexpr auto enum_names(MlpKind /*tag*/) { return names("swiglu", "gelu"); }

enum class HeadKind : std::uint8_t { lm, masked_lm, classifier };
constexpr auto enum_names(HeadKind /*tag*/) { return names("lm", "masked-lm", "classifier"); }

// Where a residual branch is normalised.
enum class Norms : std::uint8_t { input, output, both, sum, none };

// As a part of its own, it normalises the stream.
struct Norm {
  NormKind kind = NormKind::rmsnorm;
  bool bias = false;
  double epsilon = 1e-5;  // This is the default of torch.nn.LayerNorm.
  bool scales_in_fp32 = false;
  bool upcasts = true;   // An unfused RMSNorm works on an fp32 copy of its input.
  bool clamped = false;  // Its input is clamped first.
  bool scaled = true;    // It has a learned scale.
  bool operator==(const Norm&) const = default;
};

struct Embedding {
  Count vocab = 0;
  Count positions = 0;  // A learned position table has this many rows.
  bool tied = false;    // The head uses this table too.
  bool dropout = false;
  Count spare_rows = 0;        // These are token types, and positions that no token takes.
  Count position_biases = 0;   // The tables that bias attention by distance have this many elements.
  std::optional<Count> width;  // A table of this width is projected to the stream's.
  bool operator==(const Embedding&) const = default;
};

// Cuts an image into patches and projects each into the stream.
struct Patches {
  Count inputs = 0;  // A patch has this many values.
  bool bias = false;
  Count rows = 0;  // These are learned positions, and a class token.
  bool adapted = false;
  bool operator==(const Patches&) const = default;
};

enum class QkNorm : std::uint8_t { none, each_head, all_heads, unscaled };

// Queries, keys and values go through narrow vectors. `head_dim` then includes the rotary part.
struct Latent {
  std::optional<Count> q_rank;
  Count kv_rank = 0;
  Count rope_dim = 0;
  Count value_dim = 0;
  bool operator==(const Latent&) const = default;
};

// Sparse attention: a small indexer scores every key, and a query attends to the best (DeepSeek-AI, 2025).
struct KeySelection {
  Count keys = 0;
  Count heads = 0;
  Count head_dim = 0;
  bool borrowed = false;  // An earlier layer's choice is used, so this one has no indexer.
  bool operator==(const KeySelection&) const = default;
};

// One vector is the key and the value of all heads. Beyond the window, `ratio` tokens are pooled into each.
struct CompressedKeys {
  std::optional<Count> ratio;
  Count q_rank = 0;
  Count rope_dim = 0;
  Count out_groups = 0;  // Each group of heads is projected to `out_rank` before the output's projection.
  Count out_rank = 0;
  bool operator==(const CompressedKeys&) const = default;
};

enum class KeyValues : std::uint8_t {
  projected,
  joined,    // One projection gives both.
  borrowed,  // They are an earlier layer's.
};

// It is a residual branch, as are Mlp, Experts, Mamba, DeltaNet and GatedConv.
struct Attention {
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  bool causal = true;
  std::optional<Count> window;
  std::optional<double> rope_theta;
  bool qkv_bias = false;
  bool out_bias = false;
  QkNorm qk_norm = QkNorm::none;
  bool joint_qkv = false;  // q, k and v are one module, and so have one LoRA adapter.
  bool score_dropout = false;
  bool dropout = false;
  Norms norms = Norms::input;
  bool chunked = false;  // The window does not slide.
  bool gated = false;    // q's projection also makes a gate for the output.
  bool sinks = false;
  bool softcap = false;
  bool fp32_softmax = true;  // It applies to eager attention.
  bool cross = false;        // Keys and values come from an encoder's output.
  std::optional<Latent> latent;
  std::optional<Count> encoder_len;  // That output has this length, if not the stream's.
  KeyValues key_values = KeyValues::projected;
  bool value_norm = false;
  bool key_bias = true;     // `qkv_bias` covers the keys too.
  bool needs_sdpa = false;  // transformers cannot give it to flash-attn, so SDPA applies its masks.
  bool heads_first =
      false;  // Its queries are laid out head by head, so flash's output is copied for the projection.
  Count stored_layers = 0;  // This many of the model's layers store their keys and values for later ones.
  std::optional<KeySelection> selection;
  std::optional<CompressedKeys> compressed;

  // The elements that generation keeps for one sequence of this length.
  [[nodiscard]] double cached(double tokens) const;
  [[nodiscard]] Count value_dim() const { return latent ? latent->value_dim : head_dim; }
  bool operator==(const Attention&) const = default;
};

// No flash kernel takes a wider head.
inline constexpr Count kWidestFlashHead = 256;

enum class Activation : std::uint8_t {
  kernel,   // It is one kernel, which saves its input.
  formula,  // It is spelled out in many operations.
  relu,     // It saves its output.
  clamped,  // Both factors of a gate are clamped first.
  top_k,    // A gate's values below a quantile are zeroed first.
};

struct Mlp {
  MlpKind kind = MlpKind::swiglu;
  Count width = 0;
  bool bias = false;
  bool dropout = false;
  Activation activation = Activation::kernel;
  Norms norms = Norms::input;
  bool joint = false;  // Gate and up are one module.
  bool inner_dropout = false;
  bool parallel = false;  // It reads the same input as the attention before it.
  bool operator==(const Mlp&) const = default;
};

// A router and `count` networks, of which a token visits `per_token`.
struct Experts {
  Mlp expert;
  Count count = 0;
  Count per_token = 0;
  Count shared_width = 0;  // Every token also visits a network of this width.
  bool normalised_weights = true;
  bool shared_gate = false;
  bool router_bias = false;
  bool plain_runs_all = false;  // transformers' module runs every expert on every token.
  bool router_adapted = false;  // The router is a linear module, which LoRA finds.
  std::optional<Count> latent;  // Tokens are narrowed to this before they are routed.
  bool fp32_router = false;     // The router raises its input and its matrix to fp32.
  bool fp32_weights = false;    // The experts' results are weighted in fp32.
  bool normed_apart = false;    // The router, the experts and the shared network each have their own norms.
  bool operator==(const Experts&) const = default;
};

// Mamba-2's state-space mixer (Dao and Gu, 2024).
struct Mamba {
  Count heads = 0;
  Count head_dim = 0;
  Count groups = 0;
  Count state = 0;
  Count kernel = 0;
  Count chunk = 0;
  bool bias = false;
  bool conv_bias = false;
  bool operator==(const Mamba&) const = default;
};

// Linear attention by the gated delta rule (Yang et al., 2024).
struct DeltaNet {
  Count key_heads = 0;
  Count value_heads = 0;
  Count key_dim = 0;
  Count value_dim = 0;
  Count kernel = 0;
  bool joint = false;  // Its four projections are two modules.
  bool operator==(const DeltaNet&) const = default;
};

// A short depthwise convolution along the sequence, between a gated projection and a plain one.
struct GatedConv {
  enum class Kind : std::uint8_t {
    two_gates,  // There is a gate on each side of the convolution, as in LFM2.
    conformer,  // A GLU comes before it, and a norm and an activation after.
  };
  Kind kind = Kind::two_gates;
  Count kernel = 0;
  bool bias = false;
  bool operator==(const GatedConv&) const = default;
};

// Joins a tower's patches into tokens, and takes them through linear layers to the language model's width.
struct Projector {
  Count merged = 1;           // This many patches make a token.
  std::vector<Count> widths;  // The first is the input's.
  bool bias = false;
  bool adapted = true;
  std::optional<Norm> norm;  // It normalises the tokens once they are joined.
  bool operator==(const Projector&) const = default;
};

// What lies between the stream and the output projection.
enum class Transform : std::uint8_t { none, dense, normed };

// The last norm, the output projection and the loss. A classifier of one label is a regression.
struct Head {
  HeadKind kind = HeadKind::lm;
  Count vocab = 0;  // A classifier has this many labels.
  bool tied = false;
  bool norm = true;
  bool bias = false;
  Transform transform = Transform::none;
  bool transform_bias = false;
  bool all_logits = false;  // A masked-lm head also projects the tokens that it does not score.
  bool softcap = false;
  std::optional<Count> width;  // It is the embedding's, where that is not the stream's.
  bool upcasts = true;         // Without autocast, its loss still raises the logits to fp32.
  bool operator==(const Head&) const = default;
};

// `copies` linear layers side by side, each with a bias and a ReLU.
struct Dense {
  Count inputs = 0;
  Count outputs = 0;
  Count copies = 1;
  bool dropout = false;
  bool raw = false;          // Its input is the data, which needs no gradient.
  bool follows_relu = true;  // That ReLU has saved its input.
  bool operator==(const Dense&) const = default;
};

// ResNet's start: a 7 x 7 convolution and a pooling, each of stride 2.
struct Stem {
  static constexpr Count kStride = 4;
  Count channels = 0;
  bool operator==(const Stem&) const = default;
};

// ResNet's residual block. The stride is on the 3 x 3 convolution, as in torchvision.
struct ResidualUnit {
  static constexpr Count kExpansion = 4;
  Count width = 0;
  Count stride = 1;
  bool operator==(const ResidualUnit&) const = default;
};

// RetinaNet's feature pyramid over a ResNet's last three stages, its two heads and their losses.
struct Pyramid {
  Count channels = 0;
  Count anchors = 0;  // Each position has this many.
  Count classes = 0;
  bool operator==(const Pyramid&) const = default;
};

// Embedding tables, each giving the sum of `lookups` rows for a sample.
struct Tables {
  std::vector<Count> rows;
  Count dim = 0;
  Count lookups = 1;
  bool operator==(const Tables&) const = default;
};

// DLRM passes on the first of a sample's vectors, and the dot product of every pair.
struct Interaction {
  Count vectors = 0;
  Count dim = 0;

  [[nodiscard]] Count outputs() const { return dim + vectors * (vectors - 1) / 2; }
  bool operator==(const Interaction&) const = default;
};

// The dot product of two towers' vectors, and its loss.
struct Similarity {
  Count dim = 0;
  bool operator==(const Similarity&) const = default;
};

using Part = std::variant<Embedding, Attention, Mlp, Experts, Head, Norm, Patches, Mamba, DeltaNet, Projector,
                          Dense, Stem, ResidualUnit, Pyramid, Tables, Interaction, Similarity, GatedConv,
                          StreamStep, LayerEmbeddings, NarrowBranch, ConvLayer, MapAttention, BlockAttention,
                          LayerScale, RowTable, Traced>;

}  // namespace meshplan
