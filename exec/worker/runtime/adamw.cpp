#include "exec/worker/runtime/adamw.hpp"

#include <ATen/ops/_fused_adamw.h>

namespace meshplan::worker {
namespace {

// Llama was trained with these values.
constexpr double kBeta1 = 0.9;
constexpr double kBeta2 = 0.95;
constexpr double kEpsilon = 1e-8;
constexpr double kWeightDecay = 0.1;

}  // namespace

void adamw(const AdamState& state, const Tensor& steps, const Tensor& scale, double learning_rate) {
  at::_fused_adamw_({state.weights}, {state.gradient}, {state.first_moment}, {state.second_moment}, {},
                    {steps}, learning_rate, kBeta1, kBeta2, kWeightDecay, kEpsilon, /*amsgrad=*/false,
                    /*maximize=*/false, scale);
}

}  // namespace meshplan::worker
