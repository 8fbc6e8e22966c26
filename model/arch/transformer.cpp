#include "model/arch/transformer.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/model.hpp"
#include "model/arch/divisors.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

Block layer(const Transformer& transformer, LayerChoice choice) {
  Block block;
  if (choice.mixer == Mixer::attention) {
    Attention attention = transformer.attention;
    if (!choice.windowed) attention.window.reset();
    if (!choice.normed) attention.norms = Norms::none;
    if (!choice.rotary) {
      attention.rope_theta.reset();
      attention.qk_norm = QkNorm::none;
    }
    block.parts.emplace_back(attention);
  } else if (choice.mixer == Mixer::recurrent && transformer.recurrent) {
    block.parts.push_back(*transformer.recurrent);
  }
  if (transformer.cross_attention) block.parts.emplace_back(*transformer.cross_attention);
  if (choice.feed_forward == FeedForward::experts_if_any && transformer.experts) {
    block.parts.emplace_back(*transformer.experts);
  } else if (choice.feed_forward != FeedForward::none) {
    block.parts.emplace_back(transformer.mlp);
  }
  return block;
}

}  // namespace

void Transformer::classify(Count labels) {
  classifier.norm = head.norm;
  classifier.width = head.width;
  head = classifier;
  head.kind = HeadKind::classifier;
  head.vocab = labels;
}

void Transformer::keep_dense(Count count) {
  for (Count i = 0; i < std::min(count, std::ssize(layers)); ++i) layers[i].feed_forward = FeedForward::dense;
}

Architecture arrange(const Transformer& transformer) {
  Embedding embedding = transformer.embedding;
  Head head = transformer.head;
  if (head.kind != HeadKind::classifier) head.vocab = embedding.vocab;
  head.tied = embedding.tied = embedding.tied && head.kind != HeadKind::classifier;

  Architecture model = transformer.arch;
  Block first{{transformer.patches ? Part(*transformer.patches) : Part(embedding)}};
  if (transformer.embedding_norm) first.parts.emplace_back(model.norm);
  std::ranges::copy(transformer.after_embedding, std::back_inserter(first.parts));
  model.add(std::move(first));
  for (const Block& block : transformer.front) model.add(block);
  for (Count i = 0; i < std::ssize(transformer.layers); ++i) {
    Block block = layer(transformer, transformer.layers[i]);
    if (transformer.refine) transformer.refine(block.parts, i);
    model.add(std::move(block));
  }
  Block last{transformer.before_head};
  last.parts.emplace_back(head);
  model.add(std::move(last));
  return model;
}

Count default_head_dim(Count hidden, const Value& heads) {
  const Count count = read_count(heads, kHeadRange);
  if (hidden % count != 0)
    heads.refuse(msg::model_heads_do_not_divide(hidden),
                 msg::model_use_or_head_dim(nearest_divisors(hidden, count)));
  return hidden / count;
}

Count read_kv_heads(const Value& kv_heads, Count heads) {
  const Count count = read_count(kv_heads, kHeadRange);
  if (heads % count != 0)
    kv_heads.refuse(msg::model_kv_heads_do_not_divide(heads), msg::use(nearest_divisors(heads, count)));
  return count;
}

}  // namespace meshplan
