#include "planner/capacity/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "planner/job/job_edit.hpp"
#include "planner/search/plan_search.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

// Up to this many sizes are all shown.
constexpr Count kMostShown = 16;
// Scaling around a job reaches this multiple of its size, and at least this many nodes.
constexpr Count kGrowthAround = 4;
constexpr Count kFewestAround = 8;
// A change that gains this much is worth a sentence.
constexpr double kClearGain = 1.15;
// A node's network is searched from a slow office link to past the fastest that is sold, to within 5%.
constexpr ByteRate kSlowestNetwork = 0.1 * kGbitPerSecond;
constexpr ByteRate kFastestNetwork = 12800 * kGbitPerSecond;
constexpr double kRatePrecision = 1.05;

// Where there is a choice, every size gets the framework of the largest one that has a plan.
FrameworkCandidates one_framework(const std::vector<ScalePoint>& points, const std::stop_token& stop) {
  FrameworkCandidates candidates(points.front().job);
  if (candidates.eligible.size() == 1) return candidates;
  for (const ScalePoint& point : points | std::views::reverse) {
    if (const std::optional<SearchResult> found = PlanSearch(point.job, candidates, stop).best_fit())
      return candidates.only(found->scenario.workload.framework, point.job);
  }
  return candidates;
}

bool runs_within(const Job& job, const FrameworkCandidates& candidates, Seconds step) {
  const std::optional<Job> tuned = with_best_rollout(job, candidates, step);
  const std::optional<SearchResult> found =
      tuned ? PlanSearch(*tuned, candidates).recommend_under(step) : std::nullopt;
  return found && found->step <= step;
}

Seconds step_of(const ScalePoint& point) {
  return point.forecast ? point.forecast->prediction.time.step : kForever;
}

bool batch_limits(const ScalePoint& point, const ScalePoint& first, const FrameworkCandidates& candidates) {
  if (point.efficiency * kClearGain > 1) return false;
  Job larger = point.job;
  larger.recipe.global_batch = ceil_div(larger.recipe.global_batch, first.nodes()) * point.nodes();
  const double growth = real(larger.recipe.global_batch) / real(point.job.recipe.global_batch);
  // A larger batch hides a slow network too, but is not to blame for one.
  const Seconds paying = step_of(first) / kPayingShare;
  return runs_within(larger, candidates, std::min(paying, step_of(point) * (growth / kClearGain)));
}

Count pays_until(const std::vector<ScalePoint>& points, const ScalePoint& first) {
  const ScalePoint* last = &first;
  for (const ScalePoint& point : points) {
    const double added = real(point.nodes() - last->nodes()) / real(first.nodes());
    if (added > 0 && point.speedup - last->speedup >= kPayingShare * added) last = &point;
  }
  return last->nodes();
}

std::optional<ByteRate> slowest_network_for(Job job, const FrameworkCandidates& candidates, Seconds step) {
  const auto cluster = std::make_shared<Cluster>(*job.cluster);
  cluster->node.network.measured_all_reduce.reset();
  job.cluster = cluster;
  const auto is_enough = [&](ByteRate rate) {
    cluster->node.network.rate = rate;
    return runs_within(job, candidates, step);
  };
  ByteRate low = kSlowestNetwork;
  ByteRate high = kFastestNetwork;
  if (!is_enough(high)) return std::nullopt;
  while (high / low > kRatePrecision) {
    const ByteRate middle = low * std::sqrt(high / low);
    (is_enough(middle) ? high : low) = middle;
  }
  return high;
}

std::vector<NetworkNeed> network_needs(const ScalePoint& one, const FrameworkCandidates& candidates) {
  Job two = resized(one.job, 2 * one.job.cluster->node.gpus);
  const auto need = [&] {
    return NetworkNeed{two.cluster->node.network.kind, slowest_network_for(two, candidates, step_of(one)),
                       slowest_network_for(two, candidates, step_of(one) / (2 * kWellUsed))};
  };
  std::vector<NetworkNeed> needs{need()};
  if (needs.front().well_used || two.cluster->node.network.gpudirect) return needs;
  Cluster faster = *two.cluster;
  change_network(faster.node, parse_yaml("{kind: infiniband, gpudirect: true}", ""));
  two.cluster = std::make_shared<Cluster>(faster);
  needs.push_back(need());
  return needs;
}

std::optional<Forecast> without_pins(const std::vector<ScalePoint>& points) {
  const auto several = std::ranges::find_if(
      points, [](const ScalePoint& point) { return point.nodes() > 1 && point.forecast; });
  if (several == points.end() || several->job.document.find("layout") == nullptr) return std::nullopt;
  Job open = several->job;
  open.layout = {};
  const std::optional<SearchResult> found = PlanSearch(open).recommend();
  if (!found || found->step * kClearGain > step_of(*several)) return std::nullopt;
  return forecast(open, found->scenario);
}

}  // namespace

Scaling scale(const ClusterSpace& space, const Progress& progress) {
  const Job& job = space.job();
  Scaling result;
  std::vector<ScalePoint>& points = result.points;
  for (const Count nodes : shown_sizes(job, space.sizes, kMostShown))
    points.push_back({resized(job, nodes * job.cluster->node.gpus)});
  // Reading the job on a size that is not real says which are.
  if (points.empty()) edited(job, {{"cluster.nodes", space.sizes.back()}});
  const FrameworkCandidates candidates = one_framework(points, progress.stop);
  in_parallel(std::ssize(points), progress, [&](Count i) {
    const Job tuned =
        with_best_rollout(points[i].job, candidates, kForever, progress.stop).value_or(points[i].job);
    const std::optional<SearchResult> found = PlanSearch(tuned, candidates, progress.stop).best_fit();
    if (found) points[i].forecast = forecast(points[i].job, found->scenario);
  });
  const auto first =
      std::ranges::find_if(points, [](const ScalePoint& point) { return point.forecast.has_value(); });
  if (first == points.end()) {
    // Choices that allow no layout at any size are bad input, not an answer.
    const auto has_layout = [&](const ScalePoint& point) {
      return PlanSearch(point.job, candidates).nearest_to_fitting().has_value();
    };
    if (std::ranges::none_of(points, has_layout)) PlanSearch(points.back().job, candidates).choose();
    return result;
  }
  in_parallel(std::ssize(points), {.stop = progress.stop, .threads = progress.threads}, [&](Count i) {
    ScalePoint& point = points[i];
    point.speedup = step_of(*first) / step_of(point);
    point.efficiency = point.speedup * real(first->nodes()) / real(point.nodes());
    point.batch_limits = point.nodes() > first->nodes() && batch_limits(point, *first, candidates);
  });
  result.pays_until = pays_until(points, *first);
  progress.check();
  if (first->nodes() == 1 && !job.cluster->node.intra_node.domain)
    result.network = network_needs(*first, candidates);
  result.unpinned = without_pins(points);
  return result;
}

Scaling scale_around(const Job& job, const Progress& progress) {
  ClusterSpace space{{job}};
  const Count own = job.cluster->nodes();
  for (Count nodes = 1; nodes <= std::max(kFewestAround, kGrowthAround * own); nodes *= 2)
    space.sizes.push_back(nodes);
  if (std::ranges::count(space.sizes, own) == 0)
    space.sizes.insert(std::ranges::upper_bound(space.sizes, own), own);
  return scale(space, progress);
}

}  // namespace meshplan
