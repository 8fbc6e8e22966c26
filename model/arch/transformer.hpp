// The arrangement that the readers of transformers share.
#pragma once

#include <functional>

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
  bool rotary = true;  // Without it, queries and keys are not normalised either.
  bool normed = true;  // Its attention has a norm.
};

// transformers gives a classifier this many labels, unless it is told otherwise.
inline constexpr Count kDefaultLabels = 2;

struct Transformer {
  Architecture arch;  // It has no blocks yet.
  Embedding embedding;
  std::optional<Patches> patches;  // They replace the embedding.
  bool embedding_norm = false;
  std::vector<Part> after_embedding;
  std::vector<Block> front;  // A vision tower or an encoder comes before the layers.
  Attention attention;
  std::optional<Attention> cross_attention;
  std::optional<Part> recurrent;
  Mlp mlp;
  std::optional<Experts> experts;
  std::vector<LayerChoice> layers;
  // Where layers differ in more than their choices, this changes the parts of each.
  std::function<void(std::vector<Part>& parts, Count layer)> refine;
  std::vector<Part> before_head;
  Head head;        // A language model's takes its vocabulary and tie from the embedding.
  Head classifier;  // classify() makes this the head, and fills in its kind and labels.

  void classify(Count labels);
  // The model's first `count` layers get no experts.
  void keep_dense(Count count);
};

Architecture arrange(const Transformer& transformer);

// Returns hidden / heads, refusing a count of heads that does not divide.
Count default_head_dim(Count hidden, const Value& heads);

// Reads a count of key and value heads, refusing one that does not divide the heads.
Count read_kv_heads(const Value& kv_heads, Count heads);

}  // namespace meshplan
