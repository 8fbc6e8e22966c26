// The arrangement that the readers of transformers share.
#pragma once

#include "base/documents/document.hpp"
#include "model/arch/architecture.hpp"

namespace meshplan {

enum class Mixer : std::uint8_t { attention, recurrent, none };
enum class FeedForward : std::uint8_t { experts_if_any, dense, none };

// How one layer departs from the rest.
struct LayerChoice {
  Mixer mixer = Mixer::attention;
  FeedForward feed_forward = FeedForward::experts_if_any;
  bool windowed = true;
  bool rotary = true;  // without it, queries and keys are not normalised either
  bool normed = true;  // its attention
};

struct Transformer {
  Architecture whole;  // without blocks
  Embedding embedding;
  std::optional<Patches> patches;  // instead of the embedding
  bool embedding_norm = false;
  std::vector<Block> front;  // before the layers: a vision tower, or an encoder
  Attention attention;
  std::optional<Attention> cross_attention;
  std::optional<Part> recurrent;
  Mlp mlp;
  std::optional<Experts> experts;
  std::vector<LayerChoice> layers;
  Head head;        // a language model's takes its vocabulary and tie from the embedding
  Head classifier;  // what stands in for it, without the kind and the labels

  void classify(Count labels);
};

Architecture arrange(const Transformer& transformer);

// hidden / heads. Refuses, at `heads`, a count that does not divide.
Count default_head_dim(Count hidden, const Value& heads);

// Reads a count of key and value heads, refusing one that does not divide the heads.
Count read_kv_heads(const Value& kv_heads, Count heads);

}  // namespace meshplan
