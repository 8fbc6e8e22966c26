#include "exec/worker/dump.hpp"

#include "exec/worker/modules/modules.hpp"
#include "exec/worker/runtime/safetensors.hpp"

namespace meshplan::worker {
namespace {

void add(NamedTensors& file, const std::string& name, const Tensor& tensor) {
  file.emplace_back(name, tensor.to(at::kCPU, tensor.is_floating_point() ? at::kFloat : at::kLong));
}

void add_batch(NamedTensors& file, const Data& data, const Rank& rank) {
  const Workload& workload = rank.workload;
  const auto* tables = workload.model().find<Tables>();
  std::vector<Tensor> inputs;
  std::vector<Tensor> targets;
  std::vector<Tensor> lookups;
  for (Count micro_batch = 0; micro_batch < workload.micro_batches(); ++micro_batch) {
    const Batch batch = data.batch(0, micro_batch);
    inputs.push_back(rank.indices(batch.inputs));
    targets.push_back(rank.indices(batch.targets));
    if (tables != nullptr) lookups.push_back(rank.indices(data.lookups(0, micro_batch, *tables)));
  }
  const Count samples = workload.recipe.global_batch;
  const bool has_tokens = workload.model().find<Embedding>() != nullptr;
  add(file, "inputs", has_tokens ? at::cat(inputs).view({samples, -1}) : features_of(rank, at::cat(inputs)));
  add(file, "targets", at::cat(targets).view({samples, -1}));
  if (tables != nullptr) add(file, "lookups", at::cat(lookups).view({samples, -1, tables->lookups}));
}

Tensor whole_gradient(const Weight& weight) {
  if (!weight.spec().sparse) return weight.gradient;
  return at::zeros(weight.value.sizes(), weight.value.options())
      .index_copy_(0, weight.touched, weight.gradient);
}

}  // namespace

void dump(const std::string& path, const std::deque<Weight>& weights, const Data& data, const Rank& rank) {
  NamedTensors file;
  add_batch(file, data, rank);
  for (const Weight& weight : weights) {
    const bool stacked = weight.spec().group == ParameterGroup::expert;
    Count row = 0;
    for (const Parameter& member : weight.members) {
      const std::string name =
          c10::str(weight.block, ".", member.module, ".", name_of(member.role), stacked ? ".experts" : "");
      add(file, name, weight.value.narrow(stacked ? 1 : 0, row, member.rows));
      if (weight.trainable())
        add(file, name + ".grad", whole_gradient(weight).narrow(stacked ? 1 : 0, row, member.rows));
      row += member.rows;
    }
  }
  write_safetensors(path, file, [] {});
}

}  // namespace meshplan::worker
