#include "planner/search/work_cache.hpp"

namespace meshplan {
namespace {

// This many take about 50 MB.
constexpr std::size_t kMostKept = 4000;

}  // namespace

std::shared_ptr<const ModelWork> WorkCache::of(const Task& task, const BlockInputs& key) {
  std::unique_lock lock(mutex_);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  lock.unlock();
  auto work = std::make_shared<const ModelWork>(work_of(task, key));
  lock.lock();
  if (kept_.size() < kMostKept) kept_.emplace(key, work);
  return work;
}

}  // namespace meshplan
