#include "model/ops/recompute.hpp"

namespace meshplan {
namespace {

std::vector<RecomputeDecision> decisions_of_policy(const Operations& operations, Recompute policy,
                                                   bool keeps_every_product) {
  std::vector<RecomputeDecision> decisions;
  decisions.reserve(operations.size());
  bool keep_product = false;
  for (const Operation& operation : operations) {
    const bool is_attention = operation.kind == OperationKind::attention;
    const bool is_linear = operation.kind == OperationKind::linear;
    if (is_linear) keep_product = keeps_every_product || !keep_product;
    if (policy == Recompute::none || (policy == Recompute::attention && !is_attention)) {
      decisions.push_back({operation.saved, {}, false});
    } else if (policy == Recompute::attention) {
      decisions.push_back({operation.saved - operation.inner, operation.inner, true});
    } else if (policy == Recompute::selective &&
               ((is_linear && keep_product) || (is_attention && operation.inner == Bytes()))) {
      // PyTorch's policy keeps the outputs of flash attention and of every other matrix product.
      // What is kept is the very tensor that the rerun goes on to save.
      decisions.push_back({operation.output, operation.saved - operation.output, false});
    } else {
      decisions.push_back({{}, operation.saved, true});
    }
  }
  return decisions;
}

void recompute_module(const Operations& operations, Submodule module,
                      std::vector<RecomputeDecision>& decisions) {
  const bool drops_output = module == Submodule::layernorm || module == Submodule::moe_act;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const bool is_inside = operations[i].within[module];
    const bool follows = i > 0 && operations[i - 1].within[module];
    // A checkpoint keeps its input, which is what its first operation saves. A dropped output is what the
    // product after it saves.
    const bool is_dropped =
        follows && (drops_output ? operations[i].kind == OperationKind::linear : is_inside);
    if (is_dropped) decisions[i] = {{}, operations[i].saved, decisions[i].reruns};
    if (is_inside) decisions[i].reruns = true;
  }
}

}  // namespace

std::vector<RecomputeDecision> recompute_decisions(const Operations& operations, Recompute policy,
                                                   const EnumMap<Submodule, bool>& modules,
                                                   bool keeps_every_product) {
  std::vector<RecomputeDecision> decisions = decisions_of_policy(operations, policy, keeps_every_product);
  for (const Submodule module : all_of<Submodule>()) {
    if (modules[module] && !traits_of(policy).checkpoints_layers)
      recompute_module(operations, module, decisions);
  }
  return decisions;
}

}  // namespace meshplan
