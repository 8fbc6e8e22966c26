#include "planner/calibration/calibration.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "planner/calibration/run_data.hpp"
#include "planner/calibration/score.hpp"
#include "sim/cost/probes.hpp"

namespace meshplan {
namespace {

constexpr double kTimingNoise = 0.04;
constexpr double kMostSpread = 0.5;
constexpr std::size_t kFolds = 5;

// A point contradicts the others of its kind when it is this many times off, and this many times as far off
// as they are.
constexpr double kOutlierRatio = 2;
constexpr double kOutlierOverMedian = 5;
constexpr std::size_t kFewestToJudge = 4;

// A kind of timing weighs as this many points at most: a sweep's errors go together, and must not drown a
// run.
constexpr double kMostWeight = 30;

// A CPU's profile is a guess, and so gives way this much more easily.
constexpr double kCpuDoubt = 3;

struct Point {
  std::string name;
  Evidence kind = Evidence::gemm;
  Datum datum;
  std::function<double(const std::function<void(Node&)>&)> predict;  // on its node, once that is adjusted
};

Evidence kind_of(const Probe& probe) { return static_cast<Evidence>(probe.index()); }

bool runs_on(const Probe& probe, const Gpu& gpu) {
  const auto* gemm = std::get_if<Gemm>(&probe);
  return gemm == nullptr || gpu.peak[gemm->dtype];
}

// A CPU has no data sheet: the best that was measured stands for its peaks.
Node with_measured_peaks(Node node, const Measurements& measurements) {
  constexpr double kHeadroom = 1.25;
  EnumMap<Dtype, FlopRate> products;
  ByteRate memory;
  ByteRate links;
  for (const auto& [source, timing] : measurements.timings) {
    if (const auto* gemm = std::get_if<Gemm>(&timing.probe))
      products[gemm->dtype] = std::max(products[gemm->dtype], per(gemm->flops(), timing.time));
    if (const auto* pass = std::get_if<Pointwise>(&timing.probe))
      memory = std::max(memory, per(pass->traffic, timing.time));
    if (const auto* call = std::get_if<GroupCall>(&timing.probe))
      links = std::max(links, per(call->bytes, timing.time));
  }
  for (const Dtype dtype : all_of<Dtype>()) {
    if (products[dtype] > FlopRate()) node.gpu.peak[dtype] = kHeadroom * products[dtype];
  }
  if (memory > ByteRate()) node.gpu.memory_rate = memory;
  if (links > ByteRate()) node.intra_node.rate = kHeadroom * links;
  return node;
}

std::vector<Point> points_of(const Node& base, const Measurements& measurements, Messages& left_out) {
  const Seconds launch = read_framework(scalar("meshplan", {}))->strategies[Strategy::ddp].stack.launch;
  std::vector<Point> points;
  for (const auto& [source, timing] : measurements.timings) {
    const std::string name = fmt::format("{}: the {}", source, describe(timing.probe));
    if (timing.spread > kMostSpread) {
      left_out.push_back(
          fmt::format("{} is too noisy: its repeats vary by {:.0f}%.", name, 100 * timing.spread));
    } else if (!runs_on(timing.probe, base.gpu)) {
      left_out.push_back(fmt::format("{} is of a type that the {} lacks.", name, base.gpu.title));
    } else {
      points.push_back({name,
                        kind_of(timing.probe),
                        {timing.time / kSecond, std::max(kTimingNoise, timing.spread)},
                        [&base, launch, probe = timing.probe](const auto& adjust) {
                          Node node = base;
                          adjust(node);
                          return probe_time(probe, std::move(node), launch) / kSecond;
                        }});
    }
  }
  for (const MeasuredRun& run : measurements.runs) {
    if (!run.scenario) continue;
    const Scenario& scenario = *run.scenario;
    Cluster cluster = *scenario.cluster;
    if (cluster.node.gpu.name != base.gpu.name) {
      left_out.push_back(
          fmt::format("{} ran on {}, not on {}.", run.name, cluster.node.gpu.name, base.gpu.name));
      continue;
    }
    if (base.gpu.is_cpu) cluster.node = shared_among(base, cluster.gpus_in_use_per_node());
    for (const RunDatum& each : data_of(run.measured)) {
      points.push_back({run.name, each.figure == RunFigure::step ? Evidence::step_time : Evidence::memory,
                        each.datum, [&scenario, cluster, figure = each.figure](const auto& adjust) {
                          const auto adjusted = std::make_shared<Cluster>(cluster);
                          adjust(adjusted->node);
                          return predict_figure(figure, {scenario.workload, adjusted});
                        }});
    }
  }
  return points;
}

class NodeFit {
 public:
  NodeFit(const Node& base, const std::vector<Point>& points)
      : points_(points), constants_(constants_of(base)), fit_(problem(base)) {}

  [[nodiscard]] const Fit& fit() const { return fit_; }
  [[nodiscard]] const std::vector<Constant>& constants() const { return constants_; }

  [[nodiscard]] double predict(std::size_t point, std::span<const double> values) const {
    return points_[point].predict([&](Node& node) {
      for (std::size_t j = 0; j < values.size(); ++j) set_constant(node, constants_[j], values[j]);
    });
  }

  [[nodiscard]] double ratio(std::size_t point, std::span<const double> values) const {
    return predict(point, values) / points_[point].datum.measured;
  }

 private:
  static std::vector<Constant> constants_of(const Node& base) {
    std::vector<Constant> found;
    std::ranges::copy_if(all_of<Constant>(), std::back_inserter(found),
                         [&](Constant each) { return value_of(base, each) > 0; });
    return found;
  }

  [[nodiscard]] FitProblem problem(const Node& base) const {
    FitProblem problem{.predict = [this](std::size_t point,
                                         std::span<const double> values) { return predict(point, values); },
                       .may_depend =
                           [this](std::size_t point, std::size_t j) {
                             return is_of_memory(constants_[j]) == (points_[point].kind == Evidence::memory);
                           }};
    for (const Constant constant : constants_) {
      Unknown& unknown =
          problem.unknowns.emplace_back(Unknown{value_of(base, constant).value_or(1), bounds_of(constant)});
      if (base.gpu.is_cpu) unknown.bounds.doubt *= kCpuDoubt;
    }
    for (const Point& point : points_) {
      problem.data.push_back(point.datum);
      problem.data.back().weight *=
          std::min(1.0, kMostWeight / real(std::ranges::count(points_, point.kind, &Point::kind)));
    }
    return problem;
  }

  const std::vector<Point>& points_;
  std::vector<Constant> constants_;
  Fit fit_;
};

// Those with a figure, not only a verdict.
std::vector<std::size_t> of_kind(const std::vector<Point>& points, Evidence kind) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].kind == kind && points[i].datum.side == Side::at) found.push_back(i);
  }
  return found;
}

std::vector<Point> without_outliers(const Node& base, std::vector<Point> points, Messages& left_out) {
  const NodeFit trial(base, points);
  std::set<std::size_t, std::greater<>> outliers;
  for (const Evidence kind : all_of<Evidence>()) {
    const std::vector<std::size_t> group = of_kind(points, kind);
    if (group.size() < kFewestToJudge) continue;
    std::vector<double> misses;
    misses.reserve(group.size());
    for (const std::size_t i : group)
      misses.push_back(std::abs(std::log(trial.ratio(i, trial.fit().values()))));
    const double limit = std::log(std::max(kOutlierRatio, std::exp(kOutlierOverMedian * median(misses))));
    for (std::size_t k = 0; k < group.size(); ++k) {
      if (misses[k] <= limit) continue;
      outliers.insert(group[k]);
      left_out.push_back(fmt::format("{} contradicts the rest: it is {} times what they predict.",
                                     points[group[k]].name,
                                     format_number(1 / trial.ratio(group[k], trial.fit().values()))));
    }
  }
  for (const std::size_t i : outliers) points.erase(points.begin() + static_cast<std::ptrdiff_t>(i));
  return points;
}

std::vector<EvidenceError> errors_of(const NodeFit& fitted, const std::vector<Point>& points) {
  std::vector<std::vector<double>> folds;
  folds.reserve(kFolds);
  for (std::size_t fold = 0; fold < kFolds; ++fold)
    folds.push_back(fitted.fit().values_without([&](std::size_t i) { return i % kFolds == fold; }));
  std::vector<EvidenceError> errors;
  for (const Evidence kind : all_of<Evidence>()) {
    const std::vector<std::size_t> group = of_kind(points, kind);
    if (group.empty()) continue;
    const auto error = [&](const auto& values_for) {
      std::vector<double> misses;
      misses.reserve(group.size());
      for (const std::size_t i : group) misses.push_back(std::abs(fitted.ratio(i, values_for(i)) - 1));
      return median(misses);
    };
    errors.push_back({kind, std::ssize(group), error([](std::size_t) { return std::vector<double>(); }),
                      error([&](std::size_t) { return fitted.fit().values(); })});
    if (group.size() > 1) errors.back().held_out = error([&](std::size_t i) { return folds[i % kFolds]; });
  }
  return errors;
}

std::vector<std::string> distinct(const std::vector<std::string>& texts) {
  const std::set<std::string> each(texts.begin(), texts.end());
  return {each.begin(), each.end()};
}

}  // namespace

Node node_of(const Measurements& measurements, const Catalogue& catalogue) {
  for (const MeasuredRun& run : measurements.runs) {
    if (run.scenario) return run.scenario->cluster->node;
  }
  std::vector<std::string> nodes;
  for (const std::string& name : catalogue.node_names()) {
    const Gpu gpu = catalogue.node(scalar(name, {})).gpu;
    if (!measurements.devices.empty() && is_device(gpu, measurements.devices.front())) nodes.push_back(name);
  }
  // A log names its GPUs, but not the links between them.
  throw InputError({}, {"--node", "", "is needed: the measurements do not say which machine to start from",
                        nodes.empty() ? "See `meshplan list nodes`."
                                      : fmt::format("These have its GPU: {}.", join(nodes, "and"))});
}

Calibration calibrate(const Node& given, const Measurements& measurements) {
  const Node base = given.gpu.is_cpu ? with_measured_peaks(given, measurements) : given;
  const std::string hardware = fmt::format("{} x {}", base.gpus, base.gpu.title);
  Calibration result{.node = base,
                     .provenance = {fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr))), hardware,
                                    base.name.empty() ? base.gpu.name : base.name,
                                    distinct(measurements.versions), measurements.sources},
                     .left_out = measurements.left_out};
  for (const std::string& device : distinct(measurements.devices)) {
    if (device.empty() || base.gpu.device_names.empty() || is_device(base.gpu, device)) continue;
    throw InputError(
        {},
        {"--node", "", fmt::format("has the {}, but the measurements are of the {}", base.gpu.title, device),
         "Start from a node with that GPU."});
  }
  std::vector<Point> points = points_of(base, measurements, result.left_out);
  if (points.empty()) {
    throw InputError(
        {},
        {.reason = "no measurement is usable",
         .hint =
             result.left_out.empty()
                 ? "Give a step time, reserved memory or timings; allocated memory is counted, not fitted."
                 : result.left_out.front()});
  }
  points = without_outliers(base, std::move(points), result.left_out);
  const NodeFit fitted(base, points);
  for (std::size_t j = 0; j < fitted.constants().size(); ++j) {
    if (!fitted.fit().is_informed(j)) continue;
    const Constant constant = fitted.constants()[j];
    const double value = fitted.fit().values()[j];
    const Bounds bounds = bounds_of(constant);
    result.changes.push_back({constant, value_of(base, constant).value_or(value), value,
                              value < 1.001 * bounds.least || value > 0.999 * bounds.most});
    set_constant(result.node, constant, value);
    result.node.calibrated[constant] = true;
  }
  result.errors = errors_of(fitted, points);
  return result;
}

std::optional<std::filesystem::path> save_profile(const Calibration& calibration,
                                                  const std::filesystem::path& path) {
  std::optional<std::filesystem::path> kept;
  for (int copy = 1; std::filesystem::exists(path) && !kept; ++copy) {
    const std::filesystem::path name = fmt::format("{}.{}.bak", path.string(), copy);
    if (std::filesystem::copy_file(path, name, std::filesystem::copy_options::skip_existing)) kept = name;
  }
  write_file(path, to_profile(calibration.node, calibration.provenance));
  return kept;
}

}  // namespace meshplan
