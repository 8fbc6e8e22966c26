#include "tools/refit/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <regex>

#include "base/files.hpp"
#include "planner/calibration/run_data.hpp"
#include "planner/calibration/score.hpp"
#include "sim/fit.hpp"
#include "tools/refit/constants.hpp"

namespace meshplan::refit {
namespace {

// The constants of this file are assumed. A kind's errors are held near those of all jobs, within this many
// logarithms, so that a few runs cannot make it look sure.
constexpr double kKindDoubt = 0.35;

// Jobs that no run is near err this many times as much as all runs do.
constexpr double kUnmeasuredErrors = 2;

// This share of verdicts has a cause that no forecast could know, such as another process on the card.
constexpr double kStrayVerdicts = 0.05;

// A range leaves out this share of held-out runs on each side. New stacks fall outside more often.
constexpr double kTail = 0.08;

struct Residual {
  std::string study;
  JobKind kind = JobKind::dense;
  double value =
      0;  // It is log(measured / forecast), or a peak's error or a verdict's margin over what is in doubt.
  double exposed = 0;  // A step waits for this share of its time.
  bool ran_out = false;
  double weight = 1;
};
using Residuals = std::vector<Residual>;

void weigh_as_the_score_does(Residuals& all, Measure measure) {
  std::map<std::string, double> counts;
  for (const Residual& each : all) ++counts[each.study];
  for (Residual& each : all) each.weight = capped_weight(counts[each.study], most_weight(measure));
}

// Scales are tried from 0.5% to about 100%, each 4% above the last.
std::vector<double> scales() {
  std::vector<double> all{0.005};
  while (all.back() < 1) all.push_back(all.back() * 1.04);
  return all;
}

double prior_cost(double scale, double usual) {
  return usual > 0 ? std::pow(std::log(scale / usual) / kKindDoubt, 2) / 2 : 0;
}

// A margin is positive where the verdict was right.
double likeliest_memory(const Residuals& verdicts, const Residuals& peaks, double usual) {
  return std::ranges::min(scales(), {}, [&](double scale) {
    double cost = prior_cost(scale, usual);
    for (const Residual& each : verdicts)
      cost -= each.weight *
              std::log(kStrayVerdicts / 2 + (1 - kStrayVerdicts) / (1 + std::exp(-each.value / scale)));
    for (const Residual& each : peaks)
      cost += each.weight * std::log(scale * std::pow(std::cosh(each.value / (2 * scale)), 2));
    return cost;
  });
}

double error_of(const Residual& step, const KindErrors& errors) {
  return std::lerp(errors.compute, errors.exposed, step.exposed);
}

// Errors are taken to have Laplace's distribution, whose median is ln 2 of its scale.
KindErrors likeliest_time(const Residuals& steps, const KindErrors& usual) {
  std::pair<double, KindErrors> best{HUGE_VAL, {}};
  for (const double compute : scales()) {
    for (const double exposed : scales()) {
      const KindErrors errors{0, compute, exposed};
      double cost = prior_cost(compute, usual.compute) + prior_cost(exposed, usual.exposed);
      if (exposed < compute) continue;
      for (const Residual& each : steps) {
        const double scale = error_of(each, errors) / std::numbers::ln2;
        cost += each.weight * (std::abs(each.value) / scale + std::log(scale));
      }
      if (cost < best.first) best = {cost, errors};
    }
  }
  return best.second;
}

Residuals of_kind(Residuals all, JobKind kind) {
  std::erase_if(all, [&](const Residual& each) { return each.kind != kind; });
  return all;
}

double percentile(Residuals all, double share) {
  std::ranges::sort(all, {}, &Residual::value);
  double total = 0;
  for (const Residual& each : all) total += each.weight;
  double below = 0;
  return std::ranges::find_if(all,
                              [&](const Residual& each) { return (below += each.weight) >= share * total; })
      ->value;
}

}  // namespace

void write_errors(const std::filesystem::path& file, const std::vector<HeldOut>& forecasts) {
  Residuals steps;
  Residuals verdicts;
  Residuals peaks;
  for (const auto& [run, prediction] : forecasts) {
    const Node& node = prediction.scenario.cluster->node;
    const MemoryUse& memory = prediction.memory;
    if (run.measured.step)
      steps.push_back({run.study, kind_for_time(prediction.scenario),
                       std::log(*run.measured.step / prediction.time.step),
                       exposed_share(prediction.time.parts)});
    const Bytes doubt = in_doubt(memory.device, memory.persistent);
    if (run.measured.allocated)
      peaks.push_back({run.study, kind_of(prediction.scenario.workload),
                       (*run.measured.allocated - memory.allocated()) / doubt});
    if (!run.measured.oom || memory.host / node.host_memory > memory.device / node.gpu.memory) continue;
    const double margin = (node.gpu.memory - memory.device) / doubt;
    verdicts.push_back({run.study, kind_of(prediction.scenario.workload),
                        *run.measured.oom ? -margin : margin, 0, *run.measured.oom});
  }
  weigh_as_the_score_does(steps, Measure::time);
  weigh_as_the_score_does(peaks, Measure::memory);
  weigh_as_the_score_does(verdicts, Measure::missed_oom);
  for (Residual& each : verdicts) each.weight *= each.ran_out ? kOomWeight : 1;
  KindErrors all = likeliest_time(steps, {});
  all.memory = likeliest_memory(verdicts, peaks, 0);
  EnumMap<JobKind, KindErrors> errors;
  std::string text = read_text(file);
  for (const JobKind kind : all_of<JobKind>()) {
    const double wider = kind == JobKind::unmeasured ? kUnmeasuredErrors : 1;
    KindErrors& own = errors[kind];
    own = likeliest_time(of_kind(steps, kind), {0, wider * all.compute, wider * all.exposed});
    own.memory = likeliest_memory(of_kind(verdicts, kind), of_kind(peaks, kind), wider * all.memory);
    text = std::regex_replace(
        text, std::regex(fmt::format(R"(/\*{}\*/[0-9., ]*)", name_of(kind))),
        fmt::format("/*{}*/ {:.3f}, {:.3f}, {:.3f}", name_of(kind), own.memory, own.compute, own.exposed));
  }
  if (text != read_text(file)) write_file(file, text);
  for (Residual& step : steps) step.value /= error_of(step, errors[step.kind]);
  write_number(file, "kFastestErrors = ", -percentile(steps, kTail));
  write_number(file, "kSlowestErrors = ", percentile(steps, 1 - kTail));
}

}  // namespace meshplan::refit
