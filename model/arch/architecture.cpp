#include "model/arch/architecture.hpp"

#include <algorithm>
#include <numeric>

namespace meshplan {
namespace {

void narrow(Splits& splits, const Part& part) {
  const auto heads = [&](Count all, Count shared) {
    splits.heads = std::gcd(splits.heads, all);
    splits.kv_heads = std::gcd(splits.kv_heads, shared);
  };
  const auto recurrent = [&](Count all, Count shared) {
    heads(all, shared);
    splits.recurrent_heads = std::gcd(splits.recurrent_heads, all);
  };
  if (const auto* mamba = std::get_if<Mamba>(&part)) recurrent(mamba->heads, mamba->groups);
  if (const auto* net = std::get_if<DeltaNet>(&part)) recurrent(net->value_heads, net->key_heads);
  if (const auto* mlp = std::get_if<Mlp>(&part)) splits.widths = std::gcd(splits.widths, mlp->width);
  if (const auto* attention = std::get_if<Attention>(&part)) {
    heads(attention->heads, attention->kv_heads);
    splits.causal = splits.causal && attention->causal;
    splits.chain = splits.chain && !attention->cross;
    if (const auto window = attention->window)
      splits.window = std::min(*window, splits.window.value_or(*window));
  }
}

}  // namespace

bool Block::can_recompute() const {
  if (!stream || (!stream->is_tower() && stream->kind != Stream::Kind::encoder)) return true;
  return std::holds_alternative<Attention>(parts.front());
}

void Architecture::add(Block block) {
  auto kind = std::ranges::find(kinds, block);
  if (is_in_tower(block)) ++tower_blocks;
  if (kind == kinds.end()) {
    if (!is_in_tower(block)) {
      if (block.stream) splits.chain = false;
      for (const Part& part : block.parts) narrow(splits, part);
    }
    kind = kinds.insert(kind, std::move(block));
  }
  blocks.push_back(static_cast<int>(kind - kinds.begin()));
}

Count Architecture::audio_tokens(Count seconds) const {
  Count frames = 0;  // This many make a token.
  for (const Block& block : kinds) {
    if (!block.stream || block.stream->kind != Stream::Kind::audio) continue;
    if (const auto* projector = std::get_if<Projector>(&block.parts.back()))
      frames = block.stream->grid.stride * projector->merged;
  }
  return frames == 0 ? 0 : ceil_div(seconds * kFramesPerSecond, frames);
}

bool Architecture::is_tied() const {
  if (traced) return traced->is_tied;
  const auto* embedding = find<Embedding>();
  return embedding != nullptr && embedding->tied;
}

}  // namespace meshplan
