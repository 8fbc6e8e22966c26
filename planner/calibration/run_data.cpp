#include "planner/calibration/run_data.hpp"

#include "sim/simulation.hpp"

namespace meshplan {
namespace {

// A run repeated on another day is assumed to differ by this share.
constexpr double kRunNoise = 0.03;

}  // namespace

std::vector<RunDatum> data_of(const RunFigures& measured) {
  std::vector<RunDatum> data;
  if (measured.step) data.push_back({RunFigure::step, {*measured.step / kSecond, kRunNoise}});
  if (measured.reserved) data.push_back({RunFigure::reserved, {*measured.reserved / kGiB, kRunNoise}});
  if (measured.device) data.push_back({RunFigure::device, {*measured.device / kGiB, kRunNoise}});
  if (measured.oom == true)
    data.push_back({RunFigure::fullness, {1 + kRunNoise, kRunNoise, kOomWeight, Side::above}});
  if (measured.oom == false) data.push_back({RunFigure::fullness, {1, kRunNoise, 1, Side::below}});
  return data;
}

Scenario on_node(Scenario scenario, Node node) {
  scenario.cluster = std::make_shared<Cluster>(Cluster{std::move(node), scenario.cluster->gpus});
  return scenario;
}

double predict_figure(RunFigure figure, const Scenario& scenario) {
  const Simulation simulation(scenario, network_rate(*scenario.cluster));
  if (figure == RunFigure::step) return simulation.time().step / kSecond;
  const MemoryUse memory =
      figure == RunFigure::fullness ? simulation.memory() : simulation.with_cache(simulation.memory());
  if (figure == RunFigure::fullness) return fullness(memory, scenario.cluster->node);
  return ((figure == RunFigure::reserved ? memory.reserved : memory.device) + memory.cached) / kGiB;
}

}  // namespace meshplan
