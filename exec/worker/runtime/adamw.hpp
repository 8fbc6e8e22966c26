#pragma once

#include "exec/worker/runtime/tensor.hpp"

namespace meshplan::worker {

struct AdamState {
  Tensor weights;
  Tensor gradient;
  Tensor first_moment;
  Tensor second_moment;
};

// Takes one fused step, the `steps`th, with the gradient divided by `scale`.
void adamw(const AdamState& state, const Tensor& steps, const Tensor& scale, double learning_rate);

}  // namespace meshplan::worker
