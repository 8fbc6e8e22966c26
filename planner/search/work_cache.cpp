#include "planner/search/work_cache.hpp"

namespace meshplan {
namespace {

// About 50 MB of them.
constexpr std::size_t kMostKept = 4000;

}  // namespace

BlocksKey key_of(const Workload& workload) {
  Layout layout = workload.layout;
  // A block sees a strategy's implementation, and whether the weights are sharded. HSDP's are FSDP's.
  const auto& strategies = workload.framework->strategies;
  const Strategy twin = layout.strategy == Strategy::hsdp ? Strategy::fsdp : Strategy::ddp;
  const bool has_twin = layout.strategy == Strategy::hsdp || layout.strategy == Strategy::zero1;
  if (has_twin && strategies[twin].data_parallel.name == workload.data_parallel().name)
    layout.strategy = twin;
  layout.pp = layout.pp > 1 && workload.model->is_tied() ? 2 : 1;
  std::int32_t kinds = 0;
  for (const int each : {static_cast<int>(layout.strategy), static_cast<int>(layout.sequence_parallel),
                         static_cast<int>(layout.cp_kind), static_cast<int>(layout.recompute),
                         static_cast<int>(layout.tables)})
    kinds = 8 * kinds + each;
  const auto narrow = [](Count count) { return static_cast<std::int32_t>(count); };
  return {kinds,
          narrow(layout.micro_batch),
          narrow(layout.tp),
          narrow(layout.cp),
          narrow(layout.pp),
          narrow(layout.ep),
          narrow(layout.expert_tp)};
}

std::shared_ptr<const ModelWork> WorkCache::of(const Workload& workload) {
  // Only a sharded table is cut by the number of GPUs.
  const Count gpus = workload.model->is_transformer() ? 0 : workload.gpus;
  const auto key = std::tuple(key_of(workload), workload.framework.get(), workload.recipe.attention,
                              workload.recipe.precision, gpus);
  std::unique_lock lock(mutex_);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  lock.unlock();
  auto work = std::make_shared<const ModelWork>(work_of(workload));
  lock.lock();
  if (kept_.size() < kMostKept) kept_.emplace(key, work);
  return work;
}

}  // namespace meshplan
