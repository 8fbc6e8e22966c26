// Times a request's probes within its budget, on all ranks in step.
#pragma once

#include <chrono>

#include "exec/worker/calls.hpp"
#include "exec/worker/runtime/watchdog.hpp"

namespace meshplan::worker {

class Prober {
 public:
  Prober(const ProbeRequest& request, const RankConfig& config, Device& device, Watchdog& watchdog,
         const StorePtr& store);

  // Rank 0 reports each timing as it is made.
  void run();

 private:
  Timing measure(const Probe& probe, Seconds slot);
  std::vector<double> sample(const Probe& probe, const Call& call, Count samples, Count calls);

  // Averages over the ranks, each by its `weight`. Whatever decides what runs next goes through this, so that
  // all agree.
  std::vector<double> mean(std::vector<double> values, double weight = 1);
  std::vector<double> slowest(const std::vector<double>& values);
  Seconds elapsed();

  const ProbeRequest& request_;
  Count rank_;
  Device& device_;
  Watchdog& watchdog_;
  Connector connector_;
  Communicator world_;
  Calls calls_;
  Call head_start_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace meshplan::worker
