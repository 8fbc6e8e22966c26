// The attention branch: its projections, norms and rotary positions.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

Operation rope(const OpContext& context, Bytes q_and_k) {
  const bool fused = context.fused && !context.stack.unfused[Fusion::rope];
  // As a formula: two products, a negation, a concatenation and a sum, in the dtype of the residual stream.
  const Bytes tensor = q_and_k * (context.storage.residual / context.storage.activation);
  return {.name = "rope",
          .forward = {fused ? Pointwise{2 * q_and_k, 2} : Pointwise{10 * tensor, 10}},
          .backward = {fused ? Pointwise{2 * q_and_k, 2} : Pointwise{15 * tensor, 18}},
          .forward_scratch = 3 * tensor};
}

// Elements of `heads` on one rank.
double elements(const OpContext& context, Count heads, Count dim) {
  return context.tokens * real(dim) * real(ceil_div(heads, context.layout.tp));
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
    linear.projections = {
        {"qkv", q + 2 * kv, tp, std::ranges::any_of(linear.projections, &Projection::adapted), 3}};
  }
  if (attention.cross) {
    Linear queries = linear;
    queries.projections.resize(1);
    add_linear(operations, context, queries);
    linear.projections.erase(linear.projections.begin());
    // Every layer reads the one output of the encoder, unless autocast makes it a copy.
    if (!context.storage.casts_weights) linear.input = Input::saved;
  }
  add_linear(operations, context, linear);
}

void add_qk_norms(Operations& operations, const OpContext& context, const Attention& attention) {
  for (const auto& [name, heads] : {std::pair{"q_norm", attention.heads}, {"k_norm", attention.kv_heads}}) {
    const Count width = attention.head_dim * (attention.qk_norm == QkNorm::all_heads ? heads : 1);
    OpContext own = context;
    own.trains_weights = context.trains_weights && attention.qk_norm != QkNorm::unscaled;
    operations.push_back(
        norm(own, name, width, elements(context, heads, attention.head_dim), context.storage.activation));
    if (attention.qk_norm == QkNorm::unscaled) operations.back().parameters.clear();
  }
}

// The way down is on every rank, and the way up is split by heads.
void add_latent(Operations& operations, const OpContext& context, const Attention& attention,
                const Latent& latent) {
  const auto& targets = context.lora.targets;
  const Bytes activation = context.storage.activation;
  const Count tp = context.layout.tp;
  const Projection q{"q", attention.heads * attention.head_dim, tp, targets[LoraTarget::q]};
  const Projection kv{"kv", attention.heads * (attention.head_dim - latent.rope_dim + latent.value_dim), tp,
                      targets[LoraTarget::k] || targets[LoraTarget::v]};
  const auto up = [&](const Projection& projection, std::string_view name, Count rank) {
    operations.push_back(norm(context, name, rank, context.stream_tokens * real(rank), activation));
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
  operations.push_back(rope(context, elements(context, attention.heads + tp, latent.rope_dim) * activation));
  // Each head's two halves are joined. The values are a view that keeps the keys' plain half alive.
  const Bytes joined = 2 * elements(context, attention.heads, attention.head_dim) * activation;
  const Bytes plain_half =
      elements(context, attention.heads, attention.head_dim - latent.rope_dim) * activation;
  operations.push_back({.name = "join",
                        .forward = {Pointwise{2 * joined, 2}},
                        .backward = {Pointwise{2 * joined, 4}},
                        .saved = context.fused ? Bytes() : plain_half,
                        .forward_scratch = joined});
}

Operation output_gate(Bytes output) {
  return {.name = "gate",
          .forward = {Pointwise{5 * output, 2}},
          .backward = {Pointwise{9 * output, 3}},
          .saved = 2 * output,
          .forward_scratch = output,
          .backward_scratch = 3 * output};
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Attention& attention) {
  const Count tp = context.layout.tp;
  const Bytes q = elements(context, attention.heads, attention.head_dim) * context.storage.activation;
  const Bytes k = elements(context, attention.kv_heads, attention.head_dim) * context.storage.activation;

  open_branch(operations, context, attention.norms, "attention_norm");
  if (attention.latent) {
    add_latent(operations, context, attention, *attention.latent);
  } else {
    add_projections(operations, context, attention);
    if (attention.qk_norm != QkNorm::none) add_qk_norms(operations, context, attention);
    if (attention.rope_theta) operations.push_back(rope(context, q + k));
    // The values are a view of the joint projection, which keeps the unrotated queries and keys alive.
    const bool views =
        attention.joint_qkv && !context.fused && context.stack.attention != AttentionKind::eager;
    if (attention.rope_theta && views) operations.back().saved += q + k;
  }
  operations.push_back(attention_core(context, attention));
  if (attention.sinks) {
    operations.back().parameters.push_back({.module = "sinks",
                                            .role = Role::bias,
                                            .rows = attention.heads,
                                            .split = Split::rows,
                                            .shards = tp,
                                            .trainable = context.trains_weights});
  }
  if (attention.gated) operations.push_back(output_gate(q));
  add_linear(operations, context,
             {.projections = {{"o", context.hidden, tp, context.lora.targets[LoraTarget::o]}},
              .inputs = attention.heads * attention.value_dim(),
              .tokens = context.tokens,
              .split = Split::columns,
              .input = Input::saved,
              .bias = attention.out_bias});
  close_branch(operations, context, attention.norms, "attention_output_norm", attention.dropout);
}

}  // namespace meshplan
