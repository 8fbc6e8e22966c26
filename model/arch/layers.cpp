#include "model/arch/layers.hpp"

#include <algorithm>

namespace meshplan {

double Attention::cached(double tokens) const {
  if (key_values == KeyValues::borrowed) return 0;
  if (encoder_len) tokens = real(*encoder_len);
  const double near = window ? std::min(tokens, real(*window)) : tokens;
  const double index = selection && !selection->borrowed ? real(selection->head_dim) : 0;
  if (compressed) {
    const double pooled = compressed->ratio ? tokens / real(*compressed->ratio) : 0;
    return near * real(head_dim) + pooled * (real(head_dim) + index);
  }
  return near * (index + real(latent ? latent->kv_rank + latent->rope_dim : 2 * kv_heads * head_dim));
}

}  // namespace meshplan
