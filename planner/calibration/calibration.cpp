#include "planner/calibration/calibration.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/files.hpp"
#include "base/median.hpp"
#include "base/messages/calibration.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/calibration/faults.hpp"
#include "planner/calibration/run_data.hpp"
#include "planner/calibration/score.hpp"
#include "sim/cost/probes.hpp"

namespace meshplan {
namespace {

// The constants of this file are assumed. A timing is never trusted to better than this share.
constexpr double kTimingNoise = 0.04;
// Held-out errors come from cross-validation with this many folds.
constexpr std::size_t kFolds = 5;

// A point contradicts the others of its kind when it is this many times off, and this many times as far off
// as they are.
constexpr double kOutlierRatio = 2;
constexpr double kOutlierOverMedian = 5;
constexpr std::size_t kFewestToJudge = 4;

// A kind of timing weighs as this many points at most: a sweep's errors go together, and must not drown a
// run.
constexpr double kMostWeight = 30;

// A CPU's profile is a guess, so its priors are this many times wider. It has no data sheet, so its peaks are
// taken to be this much over the best that was measured.
constexpr double kCpuDoubt = 3;
constexpr double kCpuHeadroom = 1.25;

// A constant within this share of a bound is reported as at it.
constexpr double kNearBound = 0.001;

struct Point {
  Message name;
  Evidence kind = Evidence::gemm;
  Datum datum;
  Node node;
  std::function<double(Node)> predict;  // It is given the node with the constants under trial.
  Message causes;                       // If it is far too slow, these are likely.
};

bool runs_on(const Probe& probe, const Gpu& gpu) {
  const auto* gemm = std::get_if<Gemm>(&probe);
  return gemm == nullptr || gpu.peak[gemm->dtype];
}

Node with_measured_peaks(Node node, const Measurements& measurements) {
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
    if (products[dtype] > FlopRate()) node.gpu.peak[dtype] = kCpuHeadroom * products[dtype];
  }
  if (memory > ByteRate()) node.gpu.memory_rate = memory;
  if (links > ByteRate()) node.intra_node.rate = kCpuHeadroom * links;
  return node;
}

std::vector<Point> points_of(const Node& base, const Measurements& measurements, Messages& left_out) {
  const Seconds launch = read_framework(scalar("meshplan", {}))->strategies[Strategy::ddp].stack.launch;
  std::vector<Point> points;
  for (const auto& [source, timing] : measurements.timings) {
    const Message name = msg::timing_from_source(source, describe(timing.probe));
    if (timing.spread > kMostSpread) {
      left_out.push_back(msg::left_out_noisy(name, Percent{timing.spread}));
    } else if (!runs_on(timing.probe, base.gpu)) {
      left_out.push_back(msg::left_out_dtype(name, base.gpu.title));
    } else {
      const Datum datum{timing.time / kSecond, std::max(kTimingNoise, timing.spread)};
      const auto predict = [launch, probe = timing.probe](Node node) {
        return probe_time(probe, std::move(node), launch) / kSecond;
      };
      points.push_back({name, static_cast<Evidence>(timing.probe.index()), datum, base, predict,
                        likely_causes(timing.probe)});
    }
  }
  for (const MeasuredRun& run : measurements.runs) {
    if (!run.scenario) continue;
    const Scenario& scenario = *run.scenario;
    const Cluster& cluster = *scenario.cluster;
    if (cluster.node.gpu.name != base.gpu.name) {
      left_out.push_back(msg::left_out_other_gpu(run.name, cluster.node.gpu.name, base.gpu.name));
      continue;
    }
    const Node own = base.gpu.is_cpu ? shared_among(base, cluster.gpus_in_use_per_node()) : cluster.node;
    for (const RunDatum& each : data_of(run.measured)) {
      const auto predict = [&scenario, figure = each.figure](Node node) {
        return predict_figure(figure, on_node(scenario, std::move(node)));
      };
      const Evidence kind = each.figure == RunFigure::step ? Evidence::step_time : Evidence::memory;
      points.push_back({msg::verbatim(run.name), kind, each.datum, own, predict,
                        kind == Evidence::step_time ? likely_causes(scenario) : Message()});
    }
  }
  return points;
}

// Each is the median of the runs that measured it.
void take_checkpoint_times(Node& node, const Measurements& measurements) {
  std::vector<ByteRate> rates;
  std::vector<Seconds> restarts;
  for (const MeasuredRun& run : measurements.runs) {
    if (run.storage_rate && run.scenario)
      rates.push_back(*run.storage_rate / real(run.scenario->cluster->nodes()));
    if (run.restart) restarts.push_back(*run.restart);
  }
  std::ranges::sort(rates);
  std::ranges::sort(restarts);
  if (!rates.empty()) node.storage_rate = rates[rates.size() / 2];
  if (!restarts.empty()) node.restart = restarts[restarts.size() / 2];
}

// The unknowns of a node's fit.
std::vector<Constant> constants_of(const Node& base) {
  std::vector<Constant> found;
  std::ranges::copy_if(all_of<Constant>(), std::back_inserter(found),
                       [&](Constant each) { return value_of(base, each) > 0; });
  return found;
}

// The fit refers to the points, which must outlive it.
Fit fit_node(const Node& base, const std::vector<Point>& points, const Progress& progress) {
  const std::vector<Constant> constants = constants_of(base);
  FitProblem problem{.progress = progress};
  problem.predict = [&points, constants](std::size_t i, std::span<const double> values) {
    Node node = points[i].node;
    for (std::size_t j = 0; j < values.size(); ++j) set_constant(node, constants[j], values[j]);
    return points[i].predict(std::move(node));
  };
  problem.may_depend = [&points, constants](std::size_t i, std::size_t j) {
    return is_of_memory(constants[j]) == (points[i].kind == Evidence::memory);
  };
  for (const Constant constant : constants) {
    problem.unknowns.push_back({value_of(base, constant).value_or(1), bounds_of(constant)});
    if (base.gpu.is_cpu) problem.unknowns.back().bounds.doubt *= kCpuDoubt;
  }
  for (const Point& point : points) {
    const double of_its_kind = real(std::ranges::count(points, point.kind, &Point::kind));
    problem.data.emplace_back(point.datum).weight *= capped_weight(of_its_kind, kMostWeight);
  }
  return Fit(std::move(problem));
}

// The points of one kind that have a figure, and not only a verdict.
std::vector<std::size_t> of_kind(const std::vector<Point>& points, Evidence kind) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].kind == kind && points[i].datum.side == Side::at) found.push_back(i);
  }
  return found;
}

template <class ErrorOf>
double median_error(const std::vector<std::size_t>& group, ErrorOf error_of) {
  std::vector<double> errors(group.size());
  std::ranges::transform(group, errors.begin(), [&](std::size_t i) { return std::abs(error_of(i)); });
  return median(errors);
}

void drop_outliers(const Node& base, std::vector<Point>& points, Messages& left_out,
                   const Progress& progress) {
  const std::vector<double> errors = fit_node(base, points, progress).errors();
  std::set<std::size_t, std::greater<>> outliers;
  for (const Evidence kind : all_of<Evidence>()) {
    const std::vector<std::size_t> group = of_kind(points, kind);
    if (group.size() < kFewestToJudge) continue;
    const double usual = median_error(group, [&](std::size_t i) { return errors[i]; });
    for (const std::size_t i : group) {
      if (std::exp(std::abs(errors[i])) <= kOutlierRatio || std::abs(errors[i]) <= kOutlierOverMedian * usual)
        continue;
      outliers.insert(i);
      left_out.push_back(msg::left_out_outlier(points[i].name, format_number(std::exp(-errors[i]))));
    }
  }
  for (const std::size_t i : outliers) points.erase(points.begin() + static_cast<std::ptrdiff_t>(i));
}

// A CPU's profile is a guess, so nothing is too slow for it.
Messages find_faults(const Node& base, std::vector<Point>& points, Faults wanted) {
  Messages faults;
  std::erase_if(points, [&](const Point& point) {
    if (base.gpu.is_cpu || point.causes.empty()) return false;
    const Seconds healthy = point.predict(point.node) * kSecond;
    const Seconds measured = point.datum.measured * kSecond;
    if (!is_fault(measured, healthy)) return false;
    faults.push_back(
        msg::likely_fault(point.name, measured, format_number(measured / healthy), healthy, point.causes));
    return wanted == Faults::leave_out;
  });
  return faults;
}

// One of the two fits that a calibration takes.
Progress half_of(const Progress& whole, Count half) {
  Progress part = whole;
  if (whole.report)
    part.report = [&whole, half](Count done, Count total) { whole.report(half * total + done, 2 * total); };
  return part;
}

std::vector<EvidenceError> errors_of(const Fit& fit, const std::vector<Point>& points) {
  std::array<std::vector<double>, kFolds> folds;
  for (std::size_t fold = 0; fold < kFolds; ++fold)
    folds[fold] = fit.values_without([&](std::size_t i) { return i % kFolds == fold; });
  std::vector<EvidenceError> errors;
  for (const Evidence kind : all_of<Evidence>()) {
    const std::vector<std::size_t> group = of_kind(points, kind);
    if (group.empty()) continue;
    errors.push_back({kind, std::ssize(group),
                      median_error(group, [&](std::size_t i) { return fit.ratio(i, {}) - 1; }),
                      median_error(group, [&](std::size_t i) { return fit.ratio(i, fit.values()) - 1; })});
    if (group.size() > 1)
      errors.back().held_out =
          median_error(group, [&](std::size_t i) { return fit.ratio(i, folds[i % kFolds]) - 1; });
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
  const Message hint = nodes.empty() ? msg::calibration_see_nodes()
                                     : msg::calibration_nodes_with_gpu(joined(nodes, msg::list_and));
  throw InputError({}, {"--node", "", msg::calibration_needs_node, hint});
}

Calibration calibrate(const Node& given, const Measurements& measurements, Faults faults,
                      const Progress& progress) {
  const Node base = given.gpu.is_cpu ? with_measured_peaks(given, measurements) : given;
  const std::string hardware = fmt::format("{} x {}", base.gpus, base.gpu.title);
  Calibration result{.node = base,
                     .provenance = {fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr))), hardware,
                                    base.name.empty() ? base.gpu.name : base.name,
                                    distinct(measurements.versions), measurements.sources},
                     .left_out = measurements.left_out};
  for (const std::string& device : distinct(measurements.devices)) {
    if (device.empty() || base.gpu.device_names.empty() || is_device(base.gpu, device)) continue;
    throw InputError({}, {"--node", "", msg::calibration_other_gpu(base.gpu.title, device),
                          msg::calibration_other_gpu_hint});
  }
  take_checkpoint_times(result.node, measurements);
  std::vector<Point> points = points_of(base, measurements, result.left_out);
  if (points.empty()) {
    const Message hint =
        result.left_out.empty() ? msg::calibration_nothing_usable_hint() : result.left_out.front();
    throw InputError({}, {.reason = msg::calibration_nothing_usable, .hint = hint});
  }
  result.faults = find_faults(base, points, faults);
  result.fits_faults = faults == Faults::fit;
  if (points.empty()) return result;
  drop_outliers(base, points, result.left_out, half_of(progress, 0));
  const Fit fit = fit_node(base, points, half_of(progress, 1));
  const std::vector<Constant> constants = constants_of(base);
  for (std::size_t j = 0; j < constants.size(); ++j) {
    if (!fit.is_informed(j)) continue;
    const Constant constant = constants[j];
    const double value = fit.values()[j];
    const Bounds bounds = bounds_of(constant);
    const bool at_bound = value < (1 + kNearBound) * bounds.least || value > (1 - kNearBound) * bounds.most;
    result.changes.push_back({constant, value_of(base, constant).value_or(value), value, at_bound});
    set_constant(result.node, constant, value);
    result.node.calibrated[constant] = true;
  }
  result.errors = errors_of(fit, points);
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
