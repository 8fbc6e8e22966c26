// The tables of a job's blocks, which do not depend on the cluster. Any thread may ask.
#pragma once

#include <mutex>
#include <unordered_map>

#include "model/ops/block_work.hpp"

namespace meshplan {

template <class T>
using ByBlockInputs = std::unordered_map<BlockInputs, T, BlockInputs::Hash>;

class WorkCache {
 public:
  std::shared_ptr<const ModelWork> of(const Task& task, const BlockInputs& key);

 private:
  std::mutex mutex_;
  ByBlockInputs<std::shared_ptr<const ModelWork>> kept_;
};

}  // namespace meshplan
