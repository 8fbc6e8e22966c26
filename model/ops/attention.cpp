// The attention branch: its projections, norms and rotary positions.
#include <algorithm>
#include <span>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// x * cos + cat(-x2, x1) * sin, where x1 and x2 are the halves of x. Backward fills a whole gradient with
// zeros for each half, copies the half in, and adds the three gradients.
constexpr KernelCount kHalfUnary = reads_writes(0.5, 0.5);
constexpr Elementwise kEagerRope{.forward = 3 * kUnary + kHalfUnary + kBinary,
                                 .backward = 2 * kUnary + kHalfUnary + 2 * (kFill + kHalfUnary + kBinary),
                                 .forward_scratch = 3,
                                 .backward_scratch = 0};
// Joining the two parts of each head is a copy. Its backward is assumed to take twice the launches.
constexpr Elementwise kJoinHeads{
    .forward = kUnary, .backward = {.accesses = 2, .launches = 2}, .backward_scratch = 0};
// Queries and keys each get their own kernels.
constexpr Count kQueriesAndKeys = 2;
// sigmoid(gate) * output saves both factors.
constexpr Elementwise kOutputGate = eager_gate(2);

Operation rope(const OpContext& context, Bytes q_and_k) {
  // Eager PyTorch rotates in the dtype of the residual stream.
  const Bytes tensor = q_and_k * (context.storage.residual / context.storage.activation);
  Operation operation = kEagerRope.over("rope", tensor, kQueriesAndKeys);
  if (context.fuses(Fusion::rope))
    operation.forward = operation.backward = {kUnary.over(q_and_k, kQueriesAndKeys)};
  return operation;
}

// One rank's share of `heads` heads that are `dim` wide.
Bytes head_bytes(const OpContext& context, Count heads, Count dim) {
  return context.activations(real(dim) * context.tp_share(heads));
}

void add_projections(Operations& operations, const OpContext& context, const Attention& attention) {
  const auto& targets = context.lora.targets;
  const Count tp = context.layout.tp;
  const Count q = attention.heads * attention.head_dim * (attention.gated ? 2 : 1);
  const Count kv = attention.kv_heads * attention.head_dim;
  const Count kv_shards = attention.kv_heads / ceil_div(attention.kv_heads, tp);
  Linear linear{.projections = {{"q", q, tp, targets[LoraTarget::q]},
                                {"k", kv, kv_shards, targets[LoraTarget::k]},
                                {"v", kv, kv_shards, targets[LoraTarget::v]}},
                .inputs = context.hidden,
                .tokens = context.tokens,
                .split = Split::rows,
                .input = Input::normed,
                .bias = attention.qkv_bias};
  if (attention.joint_qkv) {
    const bool adapted = std::ranges::any_of(linear.projections, &Projection::adapted);
    linear.projections = {{"qkv", q + 2 * kv, tp, adapted, std::ssize(linear.projections)}};
  }
  if (attention.key_values != KeyValues::projected)
    linear.projections.resize(attention.key_values == KeyValues::joined ? 2 : 1);
  if (attention.cross) {
    Linear queries = linear;
    queries.projections.resize(1);
    add_linear(operations, context, queries);
    linear.projections.erase(linear.projections.begin());
    // Every layer reads the one output of the encoder, unless autocast makes it a copy.
    if (!context.storage.casts_weights) linear.input = Input::saved;
    if (attention.encoder_len) linear.tokens = context.sequences * real(*attention.encoder_len);
  }
  const auto first = std::ssize(operations);
  add_clamped_linear(operations, context, linear);
  if (attention.key_bias) return;
  for (Operation& operation : std::span(operations).subspan(first))
    std::erase_if(operation.parameters,
                  [](const Parameter& each) { return each.module == "k" && each.role == Role::bias; });
}

void add_head_norms(Operations& operations, const OpContext& context, const Attention& attention) {
  const auto add = [&](std::string_view name, Count heads, bool scaled) {
    const Count width = attention.head_dim * (attention.qk_norm == QkNorm::all_heads ? heads : 1);
    OpContext own = context;
    own.norm.scaled = scaled;
    const double elements = context.tokens * context.tp_share(heads) * real(attention.head_dim);
    operations.push_back(norm(own, name, width, elements, context.storage.activation));
  };
  add("q_norm", attention.heads, attention.qk_norm != QkNorm::unscaled);
  if (attention.key_values == KeyValues::borrowed) return;
  add("k_norm", attention.kv_heads, attention.qk_norm != QkNorm::unscaled);
  if (attention.value_norm) add("v_norm", attention.kv_heads, false);
}

// The way down is on every rank, and the way up is split by heads.
void add_latent(Operations& operations, const OpContext& context, const Attention& attention,
                const Latent& latent) {
  const auto& targets = context.lora.targets;
  const Count tp = context.layout.tp;
  const Projection q{"q", attention.heads * attention.head_dim, tp, targets[LoraTarget::q]};
  const Projection kv{"kv", attention.heads * (attention.head_dim - latent.rope_dim + latent.value_dim), tp,
                      targets[LoraTarget::k] || targets[LoraTarget::v]};
  const auto up = [&](const Projection& projection, std::string_view name, Count rank) {
    operations.push_back(
        norm(context, name, rank, context.stream_tokens * real(rank), context.storage.activation));
    add_linear(operations, context, {{projection}, rank, context.tokens, Split::rows});
  };
  Linear down{.projections = {{"kv_down", latent.kv_rank + latent.rope_dim, 1, kv.adapted}},
              .inputs = context.hidden,
              .tokens = context.stream_tokens,
              .input = Input::normed,
              .bias = attention.qkv_bias};
  if (latent.q_rank) down.projections.push_back({"q_down", *latent.q_rank, 1, q.adapted});
  add_linear(operations, context, down);
  if (latent.q_rank) {
    up(q, "q_norm", *latent.q_rank);
  } else {
    add_linear(operations, context, {{q}, context.hidden, context.tokens, Split::rows, Input::saved});
  }
  up(kv, "kv_norm", latent.kv_rank);
  // Each tp rank also rotates the one key that all heads share.
  operations.push_back(rope(context, head_bytes(context, attention.heads + tp, latent.rope_dim)));
  const Bytes joined = kQueriesAndKeys * head_bytes(context, attention.heads, attention.head_dim);
  operations.push_back(kJoinHeads.over("join", joined, kQueriesAndKeys));
  // The values are a view that keeps the keys' unrotated part alive.
  if (!context.fused)
    operations.back().saved = head_bytes(context, attention.heads, attention.head_dim - latent.rope_dim);
  if (attention.selection)
    add_indexer(operations, context, attention, latent.q_rank.value_or(context.hidden));
}

// Only the end of each head is rotated, and is then joined to the rest again.
void add_partial_rope(Operations& operations, const OpContext& context, const Attention& attention) {
  if (!attention.compressed) return;
  operations.push_back(rope(context, head_bytes(context, attention.heads, attention.compressed->rope_dim)));
  operations.push_back(kJoinHeads.over("join", head_bytes(context, attention.heads, attention.head_dim)));
}

void add_compressed(Operations& operations, const OpContext& context, const Attention& attention,
                    const CompressedKeys& compressed) {
  const auto& targets = context.lora.targets;
  const Bytes activation = context.storage.activation;
  const Projection q{"q", attention.heads * attention.head_dim, context.layout.tp, targets[LoraTarget::q]};
  const Projection kv{"kv", attention.head_dim, 1, targets[LoraTarget::k] || targets[LoraTarget::v]};
  const Projection q_down{"q_down", compressed.q_rank, 1, q.adapted};
  add_linear(operations, context,
             {{kv, q_down}, context.hidden, context.stream_tokens, Split::none, Input::normed});
  for (const auto& [name, width] : {std::pair{"kv_norm", kv.outputs}, {"q_norm", q_down.outputs}})
    operations.push_back(norm(context, name, width, context.stream_tokens * real(width), activation));
  add_linear(operations, context, {{q}, compressed.q_rank, context.tokens, Split::rows});
  OpContext unscaled = context;
  unscaled.norm.scaled = false;
  const Bytes queries = head_bytes(context, attention.heads, attention.head_dim);
  operations.push_back(norm(unscaled, "head_norm", attention.head_dim, queries / activation, activation));
  // This norm takes only its mean in fp32, so it saves its input in both dtypes.
  if (!context.fused) operations.back().saved += queries;
  add_partial_rope(operations, context, attention);
  if (compressed.ratio)
    add_compressor(operations, context, attention.head_dim, *compressed.ratio,
                   attention.selection.has_value());
  if (attention.selection) add_indexer(operations, context, attention, compressed.q_rank);
}

// The values were rotated with the keys, so the output is rotated back. Then each group of heads is narrowed.
void add_grouped_output(Operations& operations, const OpContext& context, const Attention& attention,
                        const CompressedKeys& compressed) {
  add_partial_rope(operations, context, attention);
  const Projection groups{"o_down", compressed.out_groups * compressed.out_rank, context.layout.tp,
                          context.lora.targets[LoraTarget::o]};
  // A product for each group does the work of one whose input is a single group's, and saves all of theirs.
  add_linear(operations, context,
             {{groups},
              attention.heads * attention.head_dim / compressed.out_groups,
              context.tokens,
              Split::none,
              Input::saved});
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Attention& attention) {
  const Bytes q = head_bytes(context, attention.heads, attention.head_dim);
  const Bytes k = attention.key_values == KeyValues::borrowed
                      ? Bytes()
                      : head_bytes(context, attention.kv_heads, attention.head_dim);

  open_branch(operations, context, attention.norms, "attention_norm");
  if (attention.latent) {
    add_latent(operations, context, attention, *attention.latent);
  } else if (attention.compressed) {
    add_compressed(operations, context, attention, *attention.compressed);
  } else {
    add_projections(operations, context, attention);
    if (attention.qk_norm != QkNorm::none) add_head_norms(operations, context, attention);
    // The store is filled again as a layer is recomputed, and keeps that graph alive to the end of backward.
    for (Operation& operation : operations)
      operation.lingers = operation.name.starts_with('q') ? 0 : attention.stored_layers;
    if (attention.rope_theta) operations.push_back(rope(context, q + k));
    // The values are a view of the joint projection, which keeps the unrotated queries and keys alive.
    const bool views =
        attention.joint_qkv && !context.fused && context.stack.attention != AttentionKind::eager;
    if (attention.rope_theta && views) operations.back().saved += q + k;
  }
  operations.push_back(attention_core(context, attention));
  if (attention.sinks)
    operations.back().parameters.push_back(context.split_parameter("sinks", Role::bias, attention.heads));
  if (attention.gated) operations.push_back(kOutputGate.over("gate", q));
  const auto& compressed = attention.compressed;
  if (compressed) add_grouped_output(operations, context, attention, *compressed);
  const bool copies =
      attention.heads_first && !context.fused && context.stack.attention != AttentionKind::eager;
  add_clamped_linear(
      operations, context,
      {.projections = {{"o", context.hidden, context.layout.tp, context.lora.targets[LoraTarget::o]}},
       .inputs = compressed ? compressed->out_groups * compressed->out_rank
                            : attention.heads * attention.value_dim(),
       .tokens = context.tokens,
       .split = Split::columns,
       .input = compressed || attention.gated || copies ? Input::unsaved : Input::saved,
       .bias = attention.out_bias});
  close_branch(operations, context, attention.norms, "attention_output_norm", attention.dropout);
}

}  // namespace meshplan
