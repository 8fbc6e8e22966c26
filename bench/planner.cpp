// The hot paths of the planner, for speed.py to set beside its peer.
#include <benchmark/benchmark.h>

#include "base/heap.hpp"
#include "planner/job/job_file.hpp"
#include "planner/search/plan.hpp"

namespace meshplan {
namespace {

Job job_with(const std::string& layout) {
  const std::string yaml =
      "model: llama-3.1-70b\ntraining: {framework: megatron, seq_len: 8192, global_batch: 512}\n"
      "cluster: {node: dgx-h100, nodes: 16}\nlayout: {" +
      layout + "}";
  return read_job(parse_yaml(yaml, "bench"), Catalogue());
}

Scenario three_d() { return plain_scenario(job_with("strategy: zero1, tp: 4, pp: 4")); }

void bound_one_layout(benchmark::State& state) {
  const Scenario scenario = three_d();
  const LayoutBound blocks(scenario, network_rate(*scenario.cluster));
  while (state.KeepRunning()) benchmark::DoNotOptimize(blocks.bound(scenario));
}

void simulate_one_layout(benchmark::State& state) {
  keep_freed_memory();
  const Scenario scenario = three_d();
  while (state.KeepRunning()) benchmark::DoNotOptimize(predict(scenario));
}

BENCHMARK(bound_one_layout);
BENCHMARK(simulate_one_layout);

}  // namespace
}  // namespace meshplan
