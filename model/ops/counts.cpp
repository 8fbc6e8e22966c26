#include "model/ops/counts.hpp"

#include <cmath>

#include "base/error.hpp"
#include "model/ops/block_work.hpp"

namespace meshplan {
namespace {

// Counts are summed as doubles, which are exact up to 2^53.
constexpr double kMostParameters = 1e15;

}  // namespace

Bytes checkpoint_size(Workload workload) {
  const Storage storage = storage_of(workload);
  workload.layout = {.tables = workload.layout.tables};
  workload.gpus = 1;
  const ModelWork work = work_of(workload);
  ParameterShard all;
  for (const int kind : workload.model().blocks) all += work[kind].shards.total();
  return all.trainable * (std::max(storage.master, storage.weight) + storage.moments) + all.tables +
         all.table_state;
}

ModelCounts count_model(Workload workload) {
  workload.stack.master = workload.framework->strategies[Strategy::ddp].stack.master;
  workload.layout = {};
  workload.gpus = 1;
  const ModelWork work = work_of(workload);
  double parameters = 0;
  double trainable = 0;
  Flops flops;
  Bytes saved;
  for (const int kind : workload.model().blocks) {
    for (const Parameter& parameter : work[kind].parameters) {
      if (parameter.tie == Tie::borrowed) continue;
      if (parameter.role != Role::lora_a && parameter.role != Role::lora_b)
        parameters += parameter.elements();
      if (parameter.trainable) trainable += parameter.elements();
    }
    saved += work[kind].footprint.kept.total();
    flops += useful_flops(work[kind].forward) + useful_flops(work[kind].backward);
  }
  if (parameters > kMostParameters) {
    throw InputError({}, {"model", "", "has more than 10^15 parameters", "Check its sizes."});
  }
  return {std::llround(parameters), std::llround(trainable), flops, saved};
}

}  // namespace meshplan
