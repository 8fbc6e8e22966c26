#include "planner/calibration/score.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/median.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

using Comparisons = std::vector<const Comparison*>;
using Samples = EnumMap<Measure, std::vector<double>>;

// These are the rules of the reference data's own scorer, except that a refused run is counted and not
// scored.
struct Averaging {
  bool by_median = false;
  double most_weight = 0;
};
constexpr EnumMap<Measure, Averaging> kAveraging{
    {{{true, 5}, {true, 5}, {false, 10}, {false, 30}, {false, 30}}}};
constexpr std::size_t kFewestInSweep = 5;

// How much slower the layout predicted fastest ran than the best. Of those that tie, the worst counts.
std::optional<double> regret(const Comparisons& sweep) {
  std::vector<Seconds> times;
  for (const Comparison* each : sweep) {
    if (const auto& step = each->run.measured.step) times.push_back(*step);
  }
  if (times.size() < kFewestInSweep) return std::nullopt;
  std::optional<std::pair<Seconds, double>> fastest;
  for (const Comparison* each : sweep) {
    const RunFigures& measured = each->run.measured;
    const RunFigures predicted = each->predicted.value_or(RunFigures());
    if (!predicted.step || predicted.oom != false || (!measured.step && measured.oom != true)) continue;
    const double loss = measured.step ? std::min(1.0, *measured.step / std::ranges::min(times) - 1) : 1;
    const std::pair candidate{*predicted.step, -loss};
    if (!fastest || candidate < *fastest) fastest = candidate;
  }
  return fastest ? -fastest->second : 1;
}

Samples samples_of(const Comparisons& study) {
  Samples samples;
  std::map<std::string, Comparisons> sweeps;
  for (const Comparison* each : study) {
    if (!each->predicted) continue;
    const RunFigures& measured = each->run.measured;
    const RunFigures predicted = each->predicted.value_or(RunFigures());
    const auto add = [&](Measure measure, const auto& forecast, const auto& seen) {
      if (seen) samples[measure].push_back(forecast ? std::abs(*forecast / *seen - 1) : 1);
    };
    add(Measure::time, predicted.step, measured.step);
    add(Measure::memory, measured.allocated ? predicted.allocated : predicted.reserved,
        measured.allocated ? measured.allocated : measured.reserved);
    if (measured.oom)
      samples[*measured.oom ? Measure::missed_oom : Measure::false_oom].push_back(
          predicted.oom == measured.oom ? 0 : 1);
    sweeps[each->run.sweep].push_back(each);
  }
  for (const auto& [key, sweep] : sweeps) {
    if (const std::optional<double> loss = regret(sweep)) samples[Measure::regret].push_back(*loss);
  }
  return samples;
}

}  // namespace

double most_weight(Measure measure) { return kAveraging[measure].most_weight; }

RunFigures predict_figures(const Scenario& scenario) {
  const Simulation simulation(scenario, network_rate(*scenario.cluster));
  const MemoryUse memory = simulation.with_cache(simulation.memory());
  return {simulation.time().step, memory.allocated(), memory.reserved + memory.cached,
          memory.device + memory.cached, limit_of(memory, scenario.cluster->node).has_value()};
}

Score score(std::vector<Comparison> comparisons) {
  Score result{.comparisons = std::move(comparisons)};
  std::map<std::string, Comparisons> studies;
  for (const Comparison& each : result.comparisons) studies[each.run.study].push_back(&each);
  EnumMap<Measure, double> sums;
  EnumMap<Measure, double> weights;
  for (const auto& [name, runs] : studies) {
    StudyScore study{name, std::ssize(runs),
                     std::ranges::count_if(runs, [](const Comparison* each) { return !each->predicted; })};
    const Samples samples = samples_of(runs);
    for (const Measure measure : all_of<Measure>()) {
      const std::vector<double>& values = samples[measure];
      if (values.empty()) continue;
      const double count = real(std::ssize(values));
      const double error =
          kAveraging[measure].by_median ? median(values) : std::reduce(values.begin(), values.end()) / count;
      study.errors[measure] = error;
      sums[measure] += error * std::min(count, most_weight(measure));
      weights[measure] += std::min(count, most_weight(measure));
      result.overall.errors[measure] = sums[measure] / weights[measure];
    }
    result.overall.runs += study.runs;
    result.overall.refused += study.refused;
    result.studies.push_back(std::move(study));
  }
  return result;
}

Score validate(const std::vector<MeasuredRun>& runs) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(runs.size());
  for (const MeasuredRun& run : runs)
    comparisons.push_back({run, run.scenario ? std::optional(predict_figures(*run.scenario)) : std::nullopt});
  return score(std::move(comparisons));
}

}  // namespace meshplan
