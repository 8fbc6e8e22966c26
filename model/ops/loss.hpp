// The loss over a head's logits, by each kind of kernel.
#pragma once

#include "model/ops/parts.hpp"

namespace meshplan {

// The cross-entropy, or the log-probabilities, of `tokens` rows of `vocab` logits.
Operation loss(const OpContext& context, LossKernel kernel, double tokens, double vocab);

// The same for a language model, whose task may compare its logits with a teacher's.
Operation vocabulary_loss(const OpContext& context, LossKernel kernel, double tokens, double vocab);

// Changes the head's projection to what is left of it, if the kernel takes it in.
void fuse_with_loss(Operation& projection, const OpContext& context, LossKernel kernel, double tokens,
                    double vocab);

}  // namespace meshplan
