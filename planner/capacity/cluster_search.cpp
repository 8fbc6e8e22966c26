#include "planner/capacity/cluster_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <future>
#include <map>
#include <set>

#include "hwprofiles/topology.hpp"
#include "model/arch/divisors.hpp"
#include "planner/forecast/whole_run.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

// A cluster's limit comes from the results of those started this many places before it, however many threads
// there are and whichever finishes first. So every machine does the same work.
constexpr std::size_t kInFlight = 8;

// Up to this many sizes are all shown.
constexpr Count kFewSizes = 8;

// Counting the clusters that remain takes a few milliseconds.
constexpr std::chrono::milliseconds kReportInterval{250};

// This lets a tie through a limit, so that the candidates' order can settle it.
constexpr double kTie = 1 + 1e-9;

Seconds time_for(Usd cost, UsdRate rate) {
  return std::isinf(cost.value()) || rate == UsdRate() ? kForever : cost / rate;
}

auto sort_key(const ClusterPlan& plan, const Goal& goal) {
  const double cost = plan.ranking_cost.value();
  const double time = plan.time.value();
  const bool by_cost = goal.minimize == Minimize::cost;
  return std::tuple(std::max(1.0, overshoot(plan, goal)), by_cost ? cost : time, by_cost ? time : cost,
                    plan.order, plan.nodes);
}

Seconds time_to_beat(const ClusterPlan* best, const Goal& goal, UsdRate rate) {
  if (best == nullptr) return kForever;
  const double allowed = std::max(1.0, overshoot(*best, goal));
  Seconds limit = goal.deadline ? *goal.deadline * allowed : kForever;
  if (goal.budget) limit = std::min(limit, time_for(*goal.budget * allowed, rate));
  if (allowed > 1) return limit;
  return std::min(limit, goal.minimize == Minimize::cost ? time_for(best->ranking_cost, rate) : best->time);
}

void set_cost(ClusterPlan& plan, UsdRate node_rate) {
  // The counts are multiplied first, so that equal node-hours tie exactly and the faster plan wins.
  plan.ranking_cost = node_rate * plan.round_time * real(plan.nodes * plan.rounds);
  if (plan.job->price()) plan.cost = plan.ranking_cost;
}

// Trials that share a node share its host, and any limit on their input.
Job trial_job(const Job& whole, Count gpus) {
  Job job = resized(whole, gpus);
  if (whole.trials == 1) return job;
  job.trials = 1;
  job.goal = {};
  apply_edits(job.document, {{"trials", kOpen}, {"goal", kOpen}});
  Node node = job.cluster->node;
  if (gpus >= node.gpus) return job;
  const double share = real(gpus) / real(node.gpus);
  node.host_memory = node.host_memory * share;
  node.vcpus = std::max<Count>(1, node.vcpus * gpus / node.gpus);
  if (job.run.loader_samples_per_second) *job.run.loader_samples_per_second *= share;
  apply_edits(job.document,
              {{"cluster.host_memory_gib", node.host_memory / kGiB}, {"cluster.vcpus", node.vcpus}});
  job.cluster = std::make_shared<Cluster>(Cluster{std::move(node), gpus});
  return job;
}

}  // namespace

double overshoot(const ClusterPlan& plan, const Goal& goal) {
  return std::max(goal.deadline ? plan.time / *goal.deadline : 0,
                  goal.budget ? plan.ranking_cost / *goal.budget : 0);
}

ClusterSearch::ClusterSearch(const ClusterSpace& space, const Goal& goal, Progress progress, OnBest on_best)
    : goal_(goal),
      progress_(std::move(progress)),
      on_best_(std::move(on_best)),
      steps_(steps_of(space.job().length.value_or(kNominalLength), space.job().recipe)) {
  const FrameworkCandidates frameworks(space.job());
  list_candidates(space, frameworks);
  if (frameworks.eligible.size() == 1) return;
  const std::optional<ClusterPlan> found = best(goal);
  if (found && runs_on(*found->found.scenario.workload.framework, space.job().cluster->node.gpu))
    list_candidates(space, frameworks.only(found->found.scenario.workload.framework, space.job()));
}

void ClusterSearch::list_candidates(const ClusterSpace& space, const FrameworkCandidates& frameworks) {
  kinds_.clear();
  candidates_.clear();
  plans_.clear();
  for (const Job& job : space.kinds) {
    const std::optional<Price>& price = job.price();
    const UsdRate unknown =
        space.has_prices() ? UsdRate(HUGE_VAL) : real(job.cluster->node.gpus) * kUsdPerHour;
    kinds_.push_back({&job, frameworks.on(job), price ? price->rate : unknown});
    add_candidates(kinds_.size() - 1, space.sizes);
  }
  // Good answers come early and so prune the rest: fast links first, then the cheapest node for each GPU, in
  // rising sizes.
  const auto has_cheaper_node = [&](const NodeKind& kind) {
    const Node& node = kind.job->cluster->node;
    return std::ranges::any_of(kinds_, [&](const NodeKind& other) {
      const Node& other_node = other.job->cluster->node;
      return other_node.gpu.title == node.gpu.title &&
             other.rate / real(other_node.gpus) < kind.rate / real(node.gpus);
    });
  };
  std::vector<bool> is_dearer;
  std::ranges::transform(kinds_, std::back_inserter(is_dearer), has_cheaper_node);
  std::ranges::stable_sort(candidates_, {}, [&](const Candidate& candidate) {
    const Node& node = kinds_[candidate.kind].job->cluster->node;
    const bool is_slow = candidate.gpus > node.gpus && (!node.network.gpudirect || !node.gpu.board);
    return std::tuple(!candidate.is_shown, is_slow, static_cast<bool>(is_dearer[candidate.kind]),
                      candidate.gpus);
  });
}

void ClusterSearch::add_candidates(std::size_t kind, const std::vector<Count>& sizes) {
  const Job& job = *kinds_[kind].job;
  const Count per_node = job.cluster->node.gpus;
  std::vector<Count> cluster_gpus;
  cluster_gpus.reserve(sizes.size());
  for (const Count nodes : sizes) cluster_gpus.push_back(nodes * per_node);
  if (sizes.empty()) cluster_gpus = {job.cluster->gpus};
  std::set<Count> shown;
  for (const Count nodes : shown_sizes(job, sizes, kFewSizes)) shown.insert(nodes * per_node);
  std::set<Count> widths(cluster_gpus.begin(), cluster_gpus.end());
  if (job.trials > 1) {
    // A trial takes an even share of a node, or whole nodes.
    shown = {cluster_gpus.back()};
    for (const Count gpus : divisors(std::min(per_node, cluster_gpus.back()))) shown.insert(gpus);
    for (Count gpus = per_node; gpus < cluster_gpus.back(); gpus += per_node) {
      const bool doubles = std::has_single_bit(static_cast<std::uint64_t>(gpus / per_node));
      if (doubles || job.recipe.global_batch % gpus == 0) shown.insert(gpus);
    }
    widths = shown;
  }
  Cluster share = *job.cluster;
  for (const Count gpus : widths) {
    share.gpus = gpus;
    if (check_slices(share)) continue;
    Candidate candidate{kind, gpus, sizes.empty() || shown.contains(gpus),
                        kinds_[kind].frameworks.least_step(job, share)};
    for (const Count cluster : cluster_gpus) {
      if (job.trials == 1 ? cluster != gpus : cluster < gpus) continue;
      const Count at_once = std::min(job.trials, cluster / gpus);
      const Count rounds = ceil_div(job.trials, at_once);
      // More nodes that save no round only stand idle.
      if (candidate.packings.empty() || rounds < candidate.packings.back().rounds)
        candidate.packings.push_back({ceil_div(cluster, per_node), at_once, rounds});
    }
    candidates_.push_back(std::move(candidate));
  }
}

Seconds ClusterSearch::step_limit(const Candidate& candidate, const TimeLimit& time_limit) const {
  Seconds limit;
  for (const Packing& packing : candidate.packings) {
    const Seconds time = time_limit(candidate, packing, kinds_[candidate.kind].rate * real(packing.nodes));
    limit = std::max(limit, time * kTie / (steps_ * real(packing.rounds)));
  }
  return limit;
}

ClusterSearch::Outcome ClusterSearch::plan_candidate(std::size_t index, Seconds limit) const {
  const Candidate& candidate = candidates_[index];
  const NodeKind& kind = kinds_[candidate.kind];
  const auto job = std::make_shared<const Job>(trial_job(*kind.job, candidate.gpus));
  const std::optional<Job> tuned = with_best_rollout(*job, kind.frameworks, limit, progress_.stop);
  if (!tuned) return {};
  PlanSearch plan_search(*tuned, kind.frameworks, progress_.stop);
  const std::optional<SearchResult> found = plan_search.recommend_under(limit);
  Outcome outcome{.effort = plan_search.spent()};
  if (!found) return outcome;
  const RunTotal run =
      run_total(*job, job->length.value_or(kNominalLength), found->scenario, found->step, found->step);
  for (const Packing& packing : candidate.packings) {
    ClusterPlan plan{packing, job, *found, run.time * real(packing.rounds), run.time};
    plan.order = index;
    set_cost(plan, kind.rate);
    outcome.plans.push_back(std::move(plan));
  }
  return outcome;
}

void ClusterSearch::search(const TimeLimit& time_limit) {
  struct Pending {
    std::size_t candidate = 0;
    Seconds limit;
    std::future<Outcome> outcome;
  };
  Pool pool(std::min<Count>(progress_.thread_count(), kInFlight));
  std::deque<Pending> pending;
  const auto collect = [&] {
    Outcome outcome = pending.front().outcome.get();
    Candidate& candidate = candidates_[pending.front().candidate];
    candidate.step_bound = outcome.plans.empty() ? pending.front().limit : kForever;
    candidate.searched = true;
    effort_ += outcome.effort;
    std::ranges::move(outcome.plans, std::back_inserter(plans_));
    const ClusterPlan* best = on_best_ ? best_so_far(goal_) : nullptr;
    if (best != nullptr && best->order == pending.front().candidate) on_best_(*best);
    pending.pop_front();
  };
  for (std::size_t index = 0; index < candidates_.size(); ++index) {
    if (pending.size() == kInFlight) collect();
    progress_.check();
    const Seconds limit = step_limit(candidates_[index], time_limit);
    if (limit <= candidates_[index].step_bound) continue;
    report_progress(index, time_limit);
    std::packaged_task<Outcome()> task([this, index, limit] { return plan_candidate(index, limit); });
    pending.push_back({index, limit, task.get_future()});
    pool.add(std::packaged_task<void()>(std::move(task)));
  }
  while (!pending.empty()) collect();
}

// The total is of the clusters that no bound has ruled out, so it shrinks as better plans are found.
void ClusterSearch::report_progress(std::size_t next, const TimeLimit& time_limit) {
  const auto now = std::chrono::steady_clock::now();
  if (!progress_.report || now < next_report_) return;
  next_report_ = now + kReportInterval;
  const ClusterPlan* best = best_so_far(goal_);
  const TimeLimit for_goal = [&](const Candidate&, const Packing&, UsdRate rate) {
    return time_to_beat(best, goal_, rate);
  };
  Count open = 0;
  for (std::size_t index = next; index < candidates_.size(); ++index) {
    const Candidate& each = candidates_[index];
    if (each.step_bound < step_limit(each, each.is_shown ? time_limit : for_goal)) ++open;
  }
  progress_.report(searched(), searched() + std::max<Count>(1, open));
}

const ClusterPlan* ClusterSearch::best_so_far(const Goal& goal, const Gpu* gpu) const {
  const ClusterPlan* best = nullptr;
  for (const ClusterPlan& plan : plans_) {
    if (gpu != nullptr && plan.node().gpu.title != gpu->title) continue;
    if (best == nullptr || sort_key(plan, goal) < sort_key(*best, goal)) best = &plan;
  }
  return best;
}

void ClusterSearch::plan_shown_sizes(const Goal& goal) {
  search([&](const Candidate& candidate, const Packing&, UsdRate rate) {
    if (!candidate.is_shown) return Seconds();
    Seconds unbeaten = kForever;
    for (const ClusterPlan& plan : plans_) {
      const bool both_unpriced = std::isinf(rate.value()) && std::isinf(plan.ranking_cost.value());
      unbeaten = std::min(unbeaten,
                          both_unpriced ? plan.time : std::max(plan.time, time_for(plan.ranking_cost, rate)));
    }
    const Gpu& gpu = kinds_[candidate.kind].job->cluster->node.gpu;
    return std::max(unbeaten, time_to_beat(best_so_far(goal, &gpu), goal, rate)) * (1 - kFrontierGap);
  });
}

std::optional<ClusterPlan> ClusterSearch::best(const Goal& goal) {
  search([&](const Candidate&, const Packing&, UsdRate rate) {
    return time_to_beat(best_so_far(goal), goal, rate);
  });
  const ClusterPlan* found = best_so_far(goal);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::optional<ClusterPlan> ClusterSearch::best_within(const Goal& goal) {
  search([&](const Candidate&, const Packing&, UsdRate rate) {
    return std::min({time_to_beat(best_so_far(goal), goal, rate), goal.deadline.value_or(kForever),
                     goal.budget ? time_for(*goal.budget, rate) : kForever});
  });
  const ClusterPlan* found = best_so_far(goal);
  return found != nullptr && overshoot(*found, goal) <= 1 ? std::optional(*found) : std::nullopt;
}

std::vector<ClusterPlan> ClusterSearch::frontier() const {
  std::vector<ClusterPlan> sorted = plans_;
  std::ranges::sort(sorted, {}, [](const ClusterPlan& plan) { return sort_key(plan, {Minimize::cost}); });
  std::vector<ClusterPlan> kept;
  for (ClusterPlan& plan : sorted) {
    if (kept.empty() || plan.time < kept.back().time) kept.push_back(std::move(plan));
  }
  return kept;
}

std::vector<ClusterPlan> ClusterSearch::best_by_gpu(const Goal& goal) const {
  std::vector<ClusterPlan> best;
  for (const ClusterPlan& plan : plans_) {
    if (best_so_far(goal, &plan.node().gpu) == &plan) best.push_back(plan);
  }
  std::ranges::sort(best, {}, [&](const ClusterPlan& plan) { return sort_key(plan, goal); });
  return best;
}

std::vector<ClusterPlan> ClusterSearch::widths_of(const ClusterPlan& chosen) {
  const std::size_t kind = candidates_[chosen.order].kind;
  search([&](const Candidate& candidate, const Packing& packing, UsdRate) {
    return candidate.kind == kind && packing.nodes <= chosen.nodes ? kForever : Seconds();
  });
  // A width keeps the most nodes that it has a use for; the others would stand idle, and are paid for.
  std::map<Count, ClusterPlan> by_width;
  for (const ClusterPlan& each : plans_) {
    if (candidates_[each.order].kind == kind && each.nodes <= chosen.nodes)
      by_width[each.job->cluster->gpus] = each;
  }
  std::vector<ClusterPlan> widths;
  for (auto& [gpus, each] : by_width) {
    each.nodes = chosen.nodes;
    set_cost(each, kinds_[kind].rate);
    widths.push_back(std::move(each));
  }
  return widths;
}

}  // namespace meshplan
