#include "model/ops/counts.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/messages/layout.hpp"
#include "model/ops/block_work.hpp"

namespace meshplan {

Bytes checkpoint_size(Workload workload) {
  const Storage storage = storage_of(workload);
  workload.layout = {.tables = workload.layout.tables};
  workload.gpus = 1;
  const ParameterShard all = work_of(workload).shards().total();
  return all.trainable * storage.updated() + all.tables + all.table_state;
}

double parameters_of_all_modules(const Workload& workload) {
  Workload alone = workload;
  alone.recipe.batches = nullptr;
  alone.recipe.evaluation = {};
  double parameters = 0;
  for (const Module& module : workload.task->modules) {
    alone.task = plain_training(module.architecture);
    parameters += real(count_model(alone).parameters);
  }
  return parameters;
}

ModelCounts count_model(Workload workload) {
  workload.stack.master = workload.framework->strategies[Strategy::ddp].stack.master;
  workload.stack.autocast |=
      is_mixed(workload.recipe.precision) && workload.stack.master == MasterWeights::autocast;
  workload.layout = {};
  workload.gpus = 1;
  const ModelWork work = work_of(workload);
  double parameters = 0;
  double trainable = 0;
  Flops flops;
  Bytes saved;
  for (int index = 0; index < std::ssize(work.blocks); ++index) {
    const BlockWork& block = work.block(index);
    for (const Parameter& parameter : block.parameters) {
      if (parameter.tie == Tie::borrowed || index < work.trained().first) continue;
      if (parameter.role != Role::lora_a && parameter.role != Role::lora_b)
        parameters += parameter.elements();
      if (parameter.trainable || parameter.unused) trainable += parameter.elements();
    }
    saved += block.footprint.kept.total();
    flops += useful_flops(block.forward) + useful_flops(block.backward);
  }
  // Counts are summed as doubles, which are exact up to 2^53.
  constexpr double kMostParameters = 1e15;
  if (parameters > kMostParameters) {
    throw InputError(
        {}, {.key = "model", .reason = msg::too_many_parameters_to_count, .hint = msg::check_model_sizes});
  }
  return {std::llround(parameters), std::llround(trainable), flops, saved};
}

}  // namespace meshplan
