#include "planner/search/search.hpp"

#include <algorithm>
#include <utility>

#include "base/progress.hpp"
#include "model/training/micro_batches.hpp"
#include "planner/search/stage_balance.hpp"
#include "planner/targets/tool_refusal.hpp"

namespace meshplan {
namespace {

// Where many layouts tie, the search settles for a gap once it has lowered this many actions, and stops at
// ten times as many. These are counts and not times, so that every machine gives the same answer.
constexpr Count kActionsForProof = 300'000;
constexpr Count kMostActions = 10 * kActionsForProof;
constexpr double kSettledGap = 0.01;
// These limit the memory of a search.
constexpr std::size_t kMostLayoutBounds = 2000;
constexpr std::size_t kMostSimulationsKept = 4;
// Recomputation is one pass of at least three: backward is no shorter than forward.
constexpr double kLeastWithoutRecomputation = 2.0 / 3;
// No measured run has a split backward, and its second pass costs the host time that is not modelled. So it
// must make a plan this many times as fast. It is a judgement.
constexpr double kWorthSplitting = 1.03;
// The expandable allocator is asked for only where it adds this much to the chance of a fit.
constexpr double kWorthAnAllocator = 0.01;

EnumMap<Offload, bool> open_offloads(const Job& job, const Framework& framework, Strategy strategy) {
  if (!job.layout.offload) return framework.strategies[strategy].offload;
  EnumMap<Offload, bool> pinned;
  pinned[*job.layout.offload] = true;
  return pinned;
}

}  // namespace

double weight_of(const Layout& layout, Count gpus) {
  const bool shards_alone = gpus == 1 && layout.strategy != Strategy::ddp;
  double weight = 1;
  for (const bool is_used :
       {layout.offload != Offload::none, layout.cp > 1, layout.tp > 1, layout.pp > 1, shards_alone})
    weight *= is_used ? kWorthComplexity : 1;
  return weight * (schedule_of(layout).splits_backward ? kWorthSplitting : 1);
}

bool are_alike(const Layout& a, const Layout& b) {
  const auto outline = [](const Layout& layout) {
    return std::tie(layout.strategy, layout.shard_group, layout.tp, layout.pp, layout.cp, layout.ep,
                    layout.micro_batch, layout.recompute, layout.offload);
  };
  return outline(a) == outline(b);
}

SearchEffort& SearchEffort::operator+=(const SearchEffort& other) {
  layouts += other.layouts;
  simulated += other.simulated;
  gap = std::max(gap, other.gap);
  return *this;
}

Search::Search(const Job& job, FrameworkPtr framework, Family family, const std::vector<Variant>& variants,
               std::shared_ptr<WorkCache> cache, std::stop_token stop)
    : job_(job),
      node_(job.cluster->node),
      framework_(std::move(framework)),
      family_(family),
      cache_(std::move(cache)),
      stop_(std::move(stop)),
      network_rate_(network_rate(*job.cluster)),
      pace_(pace_of(job.recipe, *job.cluster)) {
  for (const Variant& variant : variants) {
    const auto has_family = [&](Strategy strategy) {
      const EnumMap<Parallelism, bool>& with = framework_->strategies[strategy].with;
      return variant.strategies[strategy] &&
             (family == Family::three_d ? with[Parallelism::tp] || with[Parallelism::pp]
                                        : family_of({.strategy = strategy}) == family);
    };
    if (std::ranges::none_of(all_of<Strategy>(), has_family)) continue;
    const Seconds least = variant.compute->step(job, *job.cluster);
    if (least < kForever) {
      safe_.subtrees.push(
          {.mesh = static_cast<int>(branches_.size()), .score = least * variant.weight, .step = least});
    }
    branches_.push_back({&variant});
  }
}

Search::Branch& Search::listed(Branch& branch) {
  if (branch.space) return branch;
  branch.space = std::make_unique<Space>(job_of(job_, *branch.variant), framework_, family_);
  branch.meshes = branch.space->meshes();
  std::erase_if(branch.meshes,
                [&](const Layout& mesh) { return !branch.variant->strategies[mesh.strategy]; });
  return branch;
}

// What a tool refuses without any parallelism it refuses in every layout, so those need not be tried.
bool Search::tool_refuses(Branch& branch, const Scenario& scenario) {
  const Strategy strategy = scenario.workload.layout.strategy;
  if (branch.is_refused[strategy]) return true;
  if (!tool_refusal(job_, scenario)) return false;
  Scenario plain = scenario;
  plain.workload.layout = {.strategy = strategy,
                           .shard_group = strategy == Strategy::hsdp ? 1 : 0,
                           .micro_batch = node_.gpu.devices,
                           .recompute = Recompute::full};
  branch.is_refused[strategy] = tool_refusal(job_, plain).has_value();
  return true;
}

std::shared_ptr<const LayoutBound> Search::layout_bound(const Scenario& scenario) {
  if (layout_bounds_.size() > kMostLayoutBounds) layout_bounds_.clear();
  const BlockInputs inputs(scenario.workload);
  std::shared_ptr<const LayoutBound>& kept = layout_bounds_[inputs][batch_wait(scenario.workload)];
  if (kept) return kept;
  return kept = std::make_shared<LayoutBound>(scenario, network_rate_,
                                              cache_->of(*scenario.workload.task, inputs));
}

double Search::least_share(const Layout& layout) const {
  const bool may_spare = layout.recompute == Recompute::full && framework_->recomputes_by_layers &&
                         layout.virtual_stages == 1 && !job_.layout.recompute &&
                         !job_.layout.recompute_layers;
  return may_spare ? kLeastWithoutRecomputation : 1;
}

const Scenario& Search::scenario_at(const Subtree& subtree) const {
  return meshes_[subtree.mesh].branch->space->scenario(layouts_[subtree.layout]);
}

void Search::push(Queue& queue, Subtree subtree, const Layout& layout) {
  const BoundedMesh& mesh = meshes_[subtree.mesh];
  subtree.score =
      (subtree.bound + mesh.rollout) * (mesh.branch->variant->weight * weight_of(layout, job_.cluster->gpus));
  subtree.step = subtree.bound * least_share(layout) + mesh.rollout;
  if (!safe_.best || subtree.score < safe_.best->score) queue.subtrees.push(subtree);
}

void Search::add(Subtree subtree, const Layout& layout) {
  subtree.layout = static_cast<int>(layouts_.size());
  const std::size_t before = safe_.subtrees.size();
  push(safe_, subtree, layout);
  if (safe_.subtrees.size() > before) layouts_.push_back(layout);
}

void Search::open(int branch) {
  Branch& own = listed(branches_[branch]);
  const ComputeBound& compute = *own.variant->compute;
  for (const Layout& mesh : own.meshes) {
    const Scenario& scenario = own.space->scenario(mesh);
    const MeshBound least(scenario, compute, network_rate_, own.space->bubble_remedies(mesh),
                          open_offloads(job_, *framework_, mesh.strategy));
    if (!least.may_fit()) continue;
    meshes_.push_back({&own, &mesh, least, scenario.rollout ? scenario.rollout->generation : Seconds()});
    push(safe_,
         {least.any_step(pace_ * compute.least_work()), Subtree::Next::split,
          static_cast<int>(meshes_.size()) - 1},
         mesh);
  }
}

void Search::split(const Subtree& subtree) {
  const BoundedMesh& mesh = meshes_[subtree.mesh];
  const Space& space = *mesh.branch->space;
  const ComputeBound& compute = *mesh.branch->variant->compute;
  std::optional<std::pair<bool, ContextKind>> last;
  BlockBound split;
  Count micro_batch = 0;
  double pace = 1;
  double growth = 1;
  for (const Layout& layout : space.blocks(*mesh.layout)) {
    if (!mesh.bound.may_fit(layout)) continue;
    const std::pair own{layout.sequence_parallel, layout.cp_kind};
    if (std::exchange(last, own) != own)
      split = compute.split(space.scenario(layout), network_rate_, *cache_);
    const Seconds kernels = compute.work(layout.strategy, layout.recompute);
    const Seconds again = compute.recomputation(layout.strategy, layout.recompute);
    if (std::exchange(micro_batch, layout.micro_batch) != layout.micro_batch) {
      const Workload& workload = space.scenario(layout).workload;
      pace = pace_ * batch_wait(workload);
      growth = padding_growth(workload.recipe, micro_batch);
    }
    add({mesh.bound.step(layout, growth * std::max(pace * kernels, split.work + again), split.host),
         Subtree::Next::price, subtree.mesh},
        layout);
  }
}

void Search::price(Subtree subtree) {
  const Layout& layout = layouts_[subtree.layout];
  const BoundedMesh& mesh = meshes_[subtree.mesh];
  if (!mesh.branch->space->any_runs(layout)) return;
  subtree.bound = std::max(subtree.bound,
                           mesh.bound.step(layout, sample_work(layout, *layout_bound(scenario_at(subtree)))));
  subtree.next = Subtree::Next::place;
  push(safe_, subtree, layout);
}

void Search::place(const Subtree& subtree) {
  const BoundedMesh& mesh = meshes_[subtree.mesh];
  for (const Layout& layout : mesh.branch->space->placements(layouts_[subtree.layout]))
    add({std::max(subtree.bound, mesh.bound.messages(layout)), Subtree::Next::bound, subtree.mesh}, layout);
}

void Search::bound(Subtree subtree) {
  const Layout& layout = layouts_[subtree.layout];
  if (!meshes_[subtree.mesh].branch->space->runs(layout)) return;
  ++spent_.layouts;
  const Scenario& scenario = scenario_at(subtree);
  const Bound least = layout_bound(scenario)->bound(scenario);
  subtree.bound = std::max(subtree.bound, least.step);
  subtree.next = layout.pp > 1 ? Subtree::Next::play : Subtree::Next::simulate;
  if (!limit_of(least.memory, node_)) push(is_safe(least.memory, node_) ? safe_ : tight_, subtree, layout);
}

void Search::play(Queue& queue, Subtree subtree) {
  const Scenario& scenario = scenario_at(subtree);
  subtree.bound = std::max(subtree.bound, pipeline_bound(scenario, *layout_bound(scenario)));
  subtree.next = Subtree::Next::simulate;
  push(queue, subtree, scenario.workload.layout);
}

void Search::simulate(Queue& queue, Subtree subtree) {
  const Scenario& scenario = scenario_at(subtree);
  if (tool_refuses(*meshes_[subtree.mesh].branch, scenario)) return;
  const auto simulation = std::make_shared<const Simulation>(scenario, layout_bound(scenario));
  actions_ += simulation->size();
  ++spent_.simulated;
  const MemoryUse least = simulation->least_memory();
  if (limit_of(least, node_)) return;
  if (&queue == &safe_ && !is_safe(least, node_)) {
    tight_.subtrees.push(subtree);
    return;
  }
  const Seconds step = simulation->time().step;
  const BoundedMesh& mesh = meshes_[subtree.mesh];
  const Layout& layout = layouts_[subtree.layout];
  subtree.next = Subtree::Next::replay;
  subtree.score = step * (mesh.branch->variant->weight * weight_of(layout, job_.cluster->gpus));
  subtree.step = step * least_share(layout);
  if (queue.best && subtree.score >= queue.best->score) return;
  timed_[subtree.layout] = {timed_.size() < kMostSimulationsKept ? simulation : nullptr, least, step};
  // The allocator is replayed only for a layout that comes to lead, unless the search is about to settle.
  if (actions_ > kActionsForProof) return replay(subtree);
  queue.subtrees.push(subtree);
}

void Search::replay(const Subtree& subtree) {
  const Timed timed = std::move(timed_.extract(subtree.layout).mapped());
  const Scenario& scenario = scenario_at(subtree);
  const MemoryUse memory = timed.simulation ? timed.simulation->with_waste(timed.least) : memory_of(scenario);
  const bool tight = !is_safe(memory, node_);
  std::optional<SearchResult>& best = tight ? tight_.best : safe_.best;
  if (limit_of(memory, node_) || (best && subtree.score >= best->score)) return;
  const SearchResult found{scenario, memory, tight, timed.step, subtree.score};
  if (most_ranked_ > 0 && !tight) return rank(found);
  best = found;
}

// The last of a full list stands as the best, so the search goes on until no bound can beat that one.
void Search::rank(const SearchResult& found) {
  const auto is_alike = [&](const SearchResult& other) {
    return are_alike(other.scenario.workload.layout, found.scenario.workload.layout);
  };
  const auto place = std::ranges::upper_bound(ranked_, found.score, {}, &SearchResult::score);
  if (std::any_of(ranked_.begin(), place, is_alike)) return;
  const auto after = ranked_.insert(place, found) + 1;
  ranked_.erase(std::remove_if(after, ranked_.end(), is_alike), ranked_.end());
  if (ranked_.size() > most_ranked_) ranked_.pop_back();
  if (ranked_.size() == most_ranked_) safe_.best = ranked_.back();
}

std::vector<SearchResult> Search::ranked(std::size_t most) {
  most_ranked_ = most;
  work_through(safe_, {});
  return ranked_;
}

void Search::work_through(Queue& queue, SearchLimits limits) {
  if (std::exchange(queue.step_limit, limits.step) < limits.step) {
    for (const Subtree& subtree : std::exchange(queue.over_limit, {})) queue.subtrees.push(subtree);
  }
  while (!queue.subtrees.empty()) {
    if (stop_.stop_requested()) throw Cancelled();
    const Subtree subtree = queue.subtrees.top();
    const double gap = queue.best ? 1 - subtree.score / queue.best->score : 1;
    if (subtree.score >= limits.score || gap <= 0) break;
    if (gap < 1 && actions_ > (gap <= kSettledGap ? kActionsForProof : kMostActions)) {
      if (&queue == &safe_) spent_.gap = gap;
      break;
    }
    queue.subtrees.pop();
    if (subtree.next != Subtree::Next::open &&
        meshes_[subtree.mesh].branch->is_refused[meshes_[subtree.mesh].layout->strategy])
      continue;
    if (subtree.step >= limits.step) {
      queue.over_limit.push_back(subtree);
      continue;
    }
    switch (subtree.next) {
      case Subtree::Next::open: open(subtree.mesh); break;
      case Subtree::Next::split: split(subtree); break;
      case Subtree::Next::price: price(subtree); break;
      case Subtree::Next::place: place(subtree); break;
      case Subtree::Next::bound: bound(subtree); break;
      case Subtree::Next::play: play(queue, subtree); break;
      case Subtree::Next::simulate: simulate(queue, subtree); break;
      case Subtree::Next::replay: replay(subtree); break;
    }
  }
}

const std::optional<SearchResult>& Search::best(SearchLimits limits) {
  work_through(safe_, limits);
  return safe_.best;
}

const std::optional<SearchResult>& Search::best_tight(SearchLimits limits) {
  if (const std::optional<SearchResult>& safe = best(limits))
    limits.score = std::min(limits.score, safe->score);
  work_through(tight_, limits);
  return tight_.best;
}

MemoryUse Search::memory_of(const Scenario& scenario) {
  return Simulation(scenario, layout_bound(scenario)).memory();
}

// Each layer that is not recomputed takes more memory and less time, so the fewest are found by bisection.
void Search::spare_layers(SearchResult& found) {
  Scenario trial = found.scenario;
  Count unsafe = 0;
  Count safe = ceil_div(trial.workload.model().layers(), trial.workload.layout.pp);
  std::optional<SearchResult> fewest;
  while (safe - unsafe > 1) {
    const Count layers = (safe + unsafe) / 2;
    trial.workload.layout.recompute_layers = layers;
    const MemoryUse memory = memory_of(trial);
    (is_safe(memory, node_) ? safe : unsafe) = layers;
    if (safe == layers) fewest = SearchResult{trial, memory};
  }
  if (!fewest) return;
  fewest->step = Simulation(fewest->scenario, layout_bound(fewest->scenario)).time().step;
  fewest->score = found.score * (fewest->step / found.step);
  if (fewest->step < found.step) found = std::move(*fewest);
}

SearchResult Search::finished(SearchResult found) {
  if (!found.tight && framework_->takes_stage_layers && job_.layout.stage_layers.empty()) {
    if (const auto balanced = balance_stages(found.scenario, layout_bound(found.scenario), found.step))
      found = {balanced->scenario, balanced->memory, false, balanced->step,
               found.score * (balanced->step / found.step)};
  }
  if (!found.tight && least_share(found.scenario.workload.layout) < 1) spare_layers(found);
  return found;
}

SearchResult Search::with_usual_allocator(SearchResult found) {
  if (!switches_of(job_, found.scenario.workload)[SearchedSwitch::expandable_segments]) return found;
  Scenario usual = found.scenario;
  usual.workload.stack.allocator = Allocator::native;
  const MemoryUse memory = memory_of(usual);
  if (!limit_of(memory, node_) && is_safe(memory, node_) != found.tight &&
      fit_probability(memory, node_) + kWorthAnAllocator > fit_probability(found.memory, node_)) {
    found.scenario = std::move(usual);
    found.memory = memory;
  }
  return found;
}

SearchEffort Search::effort() {
  SearchEffort all{0, spent_.simulated, spent_.gap};
  for (Branch& branch : branches_) {
    for (const Layout& mesh : listed(branch).meshes) all.layouts += branch.space->count(mesh);
  }
  return all;
}

}  // namespace meshplan
