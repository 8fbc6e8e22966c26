#include "planner/capacity/cluster_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <future>
#include <set>

#include "model/arch/divisors.hpp"
#include "planner/forecast/whole_run.hpp"

namespace meshplan {
namespace {

// A cluster's limit comes from the results of those started this many places before it, however many threads
// there are and whichever finishes first. So every machine does the same work.
constexpr std::size_t kInFlight = 8;

// Up to this many sizes are all landmarks.
constexpr Count kFewSizes = 8;

// Lets a tie through a limit, for the order to settle.
constexpr double kTie = 1 + 1e-9;

Seconds time_for(Usd cost, UsdRate rate) {
  return std::isinf(cost.value()) || rate == UsdRate() ? kForever : cost / rate;
}

auto standing(const ClusterPlan& cluster_plan, const Goal& goal) {
  const double cost = cluster_plan.rank.value();
  const double time = cluster_plan.time.value();
  const bool by_cost = goal.minimize == Minimize::cost;
  return std::tuple(std::max(1.0, overshoot(cluster_plan, goal)), by_cost ? cost : time,
                    by_cost ? time : cost, cluster_plan.order, cluster_plan.nodes);
}

Seconds time_to_beat(const ClusterPlan* leader, const Goal& goal, UsdRate rate) {
  if (leader == nullptr) return kForever;
  const double allowed = std::max(1.0, overshoot(*leader, goal));
  Seconds limit = goal.deadline ? *goal.deadline * allowed : kForever;
  if (goal.budget) limit = std::min(limit, time_for(*goal.budget * allowed, rate));
  if (allowed > 1) return limit;
  return std::min(limit, goal.minimize == Minimize::cost ? time_for(leader->rank, rate) : leader->time);
}

// Trials that share a node share its host, and any limit on their input.
Job trial_job(const Job& whole, Count gpus) {
  Job job = resized(whole, gpus);
  if (whole.trials == 1) return job;
  job.trials = 1;
  job.goal = {};
  job.document.set("trials", {});
  job.document.set("goal", {});
  Node node = job.cluster->node;
  if (gpus >= node.gpus) return job;
  const double share = real(gpus) / real(node.gpus);
  node.host_memory = node.host_memory * share;
  node.vcpus = std::max<Count>(1, node.vcpus * gpus / node.gpus);
  if (job.run.loader_samples_per_second) *job.run.loader_samples_per_second *= share;
  job.document.set("cluster.host_memory_gib", scalar(fmt::format("{}", node.host_memory / kGiB), {}));
  job.document.set("cluster.vcpus", scalar(std::to_string(node.vcpus), {}));
  job.cluster = std::make_shared<Cluster>(Cluster{std::move(node), gpus});
  return job;
}

}  // namespace

double overshoot(const ClusterPlan& cluster_plan, const Goal& goal) {
  return std::max(goal.deadline ? cluster_plan.time / *goal.deadline : 0,
                  goal.budget ? cluster_plan.rank / *goal.budget : 0);
}

ClusterSearch::ClusterSearch(const ClusterSpace& space, Progress progress)
    : progress_(std::move(progress)),
      steps_(steps_of(space.job().length.value_or(kNominalLength), space.job().recipe)) {
  const bool any_priced =
      std::ranges::any_of(space.kinds, [](const Job& job) { return job.price().has_value(); });
  const FrameworkCandidates first(space.job());
  for (const Job& job : space.kinds) {
    const std::optional<Price>& price = job.price();
    const UsdRate unknown = any_priced ? UsdRate(HUGE_VAL) : real(job.cluster->node.gpus) * kUsdPerHour;
    kinds_.push_back({&job, first.on(job), price ? price->rate : unknown});
    add_slots(kinds_.size() - 1, space.sizes);
  }
  // Good answers come early and so prune the rest: fast links first, then the cheapest node for each GPU, in
  // rising sizes.
  const auto is_undercut = [&](const Kind& kind) {
    const Node& node = kind.job->cluster->node;
    return std::ranges::any_of(kinds_, [&](const Kind& other) {
      const Node& rival = other.job->cluster->node;
      return rival.gpu.title == node.gpu.title && other.rate / real(rival.gpus) < kind.rate / real(node.gpus);
    });
  };
  std::vector<bool> undercut;
  std::ranges::transform(kinds_, std::back_inserter(undercut), is_undercut);
  std::ranges::stable_sort(slots_, {}, [&](const Slot& slot) {
    const Node& node = kinds_[slot.kind].job->cluster->node;
    const bool is_slow = slot.gpus > node.gpus && (!node.network.gpudirect || !node.gpu.board);
    return std::tuple(!slot.is_landmark, is_slow, static_cast<bool>(undercut[slot.kind]), slot.gpus);
  });
}

void ClusterSearch::add_slots(std::size_t kind, const std::vector<Count>& sizes) {
  const Job& job = *kinds_[kind].job;
  const Count per_node = job.cluster->node.gpus;
  std::vector<Count> clusters;  // in GPUs
  clusters.reserve(sizes.size());
  for (const Count nodes : sizes) clusters.push_back(nodes * per_node);
  if (sizes.empty()) clusters = {job.cluster->gpus};
  std::set<Count> shown;
  for (const Count nodes : landmarks(job, sizes, kFewSizes)) shown.insert(nodes * per_node);
  std::set<Count> widths(clusters.begin(), clusters.end());
  if (job.trials > 1) {
    // A trial takes an even share of a node, or whole nodes.
    shown = {clusters.back()};
    for (const Count gpus : divisors(std::min(per_node, clusters.back()))) shown.insert(gpus);
    for (Count gpus = per_node; gpus < clusters.back(); gpus += per_node) {
      const bool doubles = std::has_single_bit(static_cast<std::uint64_t>(gpus / per_node));
      if (doubles || job.recipe.global_batch % gpus == 0) shown.insert(gpus);
    }
    widths = shown;
  }
  Cluster cluster_of = *job.cluster;
  for (const Count gpus : widths) {
    cluster_of.gpus = gpus;
    Slot slot{kind,
              gpus,
              {},
              sizes.empty() || shown.contains(gpus),
              kinds_[kind].candidates.floor(job, cluster_of)};
    for (const Count cluster : clusters) {
      if (job.trials == 1 ? cluster != gpus : cluster < gpus) continue;
      const Count at_once = std::min(job.trials, cluster / gpus);
      const Count rounds = ceil_div(job.trials, at_once);
      // More nodes that save no round only stand idle.
      if (slot.packings.empty() || rounds < slot.packings.back().rounds)
        slot.packings.push_back({ceil_div(cluster, per_node), at_once, rounds});
    }
    slots_.push_back(std::move(slot));
  }
}

Seconds ClusterSearch::step_limit(const Slot& slot, const Interest& interest) const {
  Seconds limit;
  for (const Packing& packing : slot.packings) {
    const Seconds time = interest(slot, packing, kinds_[slot.kind].rate * real(packing.nodes));
    limit = std::max(limit, time * kTie / (steps_ * real(packing.rounds)));
  }
  return limit;
}

ClusterSearch::Outcome ClusterSearch::plan_slot(std::size_t index, Seconds limit) const {
  const Slot& slot = slots_[index];
  const Kind& kind = kinds_[slot.kind];
  const auto job = std::make_shared<const Job>(trial_job(*kind.job, slot.gpus));
  PlanSearch plan_search(*job, kind.candidates, progress_.stop);
  const std::optional<SearchResult> found = plan_search.recommend_under(limit);
  Outcome outcome{.effort = plan_search.spent()};
  if (!found) return outcome;
  const RunTotal run = run_total(*job, job->length.value_or(kNominalLength), found->scenario.workload,
                                 found->step, found->step);
  for (const auto& [nodes, at_once, rounds] : slot.packings) {
    ClusterPlan cluster_plan{job, *found, nodes, at_once, rounds, run.time * real(rounds)};
    cluster_plan.rank = kind.rate * cluster_plan.time * real(nodes);
    if (job->price()) cluster_plan.cost = cluster_plan.rank;
    cluster_plan.order = index;
    outcome.cluster_plans.push_back(std::move(cluster_plan));
  }
  return outcome;
}

void ClusterSearch::pass(const Interest& interest) {
  struct Flight {
    std::size_t slot = 0;
    Seconds limit;
    std::future<Outcome> outcome;
  };
  Pool pool(std::min<Count>(progress_.thread_count(), kInFlight));
  std::deque<Flight> flights;
  const auto land = [&] {
    Outcome outcome = flights.front().outcome.get();
    Slot& slot = slots_[flights.front().slot];
    slot.floor = outcome.cluster_plans.empty() ? flights.front().limit : kForever;
    slot.searched = true;
    effort_ += outcome.effort;
    std::ranges::move(outcome.cluster_plans, std::back_inserter(cluster_plans_));
    flights.pop_front();
  };
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (flights.size() == kInFlight) land();
    progress_.check();
    const Seconds limit = step_limit(slots_[index], interest);
    if (limit <= slots_[index].floor) continue;
    if (progress_.report) progress_.report(static_cast<Count>(index), clusters());
    std::packaged_task<Outcome()> task([this, index, limit] { return plan_slot(index, limit); });
    flights.push_back({index, limit, task.get_future()});
    pool.add(std::packaged_task<void()>(std::move(task)));
  }
  while (!flights.empty()) land();
  if (progress_.report) progress_.report(clusters(), clusters());
}

const ClusterPlan* ClusterSearch::leader(const Goal& goal, const Gpu* gpu) const {
  const ClusterPlan* best = nullptr;
  for (const ClusterPlan& cluster_plan : cluster_plans_) {
    if (gpu != nullptr && cluster_plan.node().gpu.title != gpu->title) continue;
    if (best == nullptr || standing(cluster_plan, goal) < standing(*best, goal)) best = &cluster_plan;
  }
  return best;
}

void ClusterSearch::survey(const Goal& goal) {
  pass([&](const Slot& slot, const Packing&, UsdRate rate) {
    if (!slot.is_landmark) return Seconds();
    Seconds unbeaten = kForever;
    for (const ClusterPlan& cluster_plan : cluster_plans_) {
      const bool both_unpriced = std::isinf(rate.value()) && std::isinf(cluster_plan.rank.value());
      unbeaten =
          std::min(unbeaten, both_unpriced ? cluster_plan.time
                                           : std::max(cluster_plan.time, time_for(cluster_plan.rank, rate)));
    }
    const Gpu& gpu = kinds_[slot.kind].job->cluster->node.gpu;
    return std::max(unbeaten, time_to_beat(leader(goal, &gpu), goal, rate));
  });
}

std::optional<ClusterPlan> ClusterSearch::best(const Goal& goal) {
  pass([&](const Slot&, const Packing&, UsdRate rate) {
    return time_to_beat(leader(goal, nullptr), goal, rate);
  });
  const ClusterPlan* found = leader(goal, nullptr);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::vector<ClusterPlan> ClusterSearch::frontier() const {
  std::vector<ClusterPlan> sorted = cluster_plans_;
  std::ranges::sort(sorted, {},
                    [](const ClusterPlan& cluster_plan) { return standing(cluster_plan, {Minimize::cost}); });
  std::vector<ClusterPlan> kept;
  for (ClusterPlan& cluster_plan : sorted) {
    if (kept.empty() || cluster_plan.time < kept.back().time) kept.push_back(std::move(cluster_plan));
  }
  return kept;
}

std::vector<ClusterPlan> ClusterSearch::best_by_gpu(const Goal& goal) const {
  std::vector<ClusterPlan> best;
  for (const ClusterPlan& cluster_plan : cluster_plans_) {
    if (leader(goal, &cluster_plan.node().gpu) == &cluster_plan) best.push_back(cluster_plan);
  }
  std::ranges::sort(best, {}, [&](const ClusterPlan& cluster_plan) { return standing(cluster_plan, goal); });
  return best;
}

std::vector<ClusterPlan> ClusterSearch::widths_of(const ClusterPlan& cluster_plan) {
  const std::size_t kind = slots_[cluster_plan.order].kind;
  pass([&](const Slot& slot, const Packing& packing, UsdRate) {
    return slot.kind == kind && packing.nodes <= cluster_plan.nodes ? kForever : Seconds();
  });
  // A width keeps the most nodes that it has a use for; the others would stand idle, and are paid for.
  std::map<Count, ClusterPlan> by_width;
  for (const ClusterPlan& each : cluster_plans_) {
    if (slots_[each.order].kind == kind && each.nodes <= cluster_plan.nodes)
      by_width[each.job->cluster->gpus] = each;
  }
  std::vector<ClusterPlan> widths;
  for (auto& [gpus, each] : by_width) {
    each.rank = kinds_[kind].rate * each.time * real(cluster_plan.nodes);
    if (each.cost) each.cost = each.rank;
    each.nodes = cluster_plan.nodes;
    widths.push_back(std::move(each));
  }
  return widths;
}

Count ClusterSearch::searched() const { return std::ranges::count_if(slots_, &Slot::searched); }

}  // namespace meshplan
