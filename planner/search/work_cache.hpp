// The tables of a job's blocks, which do not depend on the cluster. Any thread may ask.
#pragma once

#include <map>
#include <mutex>

#include "model/ops/block_work.hpp"

namespace meshplan {

// Layouts of one job and framework with the same key have the same block tables and costs.
using BlocksKey = std::array<std::int32_t, 7>;
BlocksKey key_of(const Workload& workload);

class WorkCache {
 public:
  std::shared_ptr<const ModelWork> of(const Workload& workload);

 private:
  std::mutex mutex_;
  std::map<std::tuple<BlocksKey, const Framework*, AttentionKind, Precision, Count>,
           std::shared_ptr<const ModelWork>>
      kept_;
};

}  // namespace meshplan
