#include "planner/search/search.hpp"

#include <algorithm>
#include <utility>

#include "base/progress.hpp"
#include "model/training/micro_batches.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

// Where many layouts tie, the search settles for a gap once it has lowered this many actions, and stops at
// ten times as many. These are counts and not times, so that every machine gives the same answer.
constexpr Count kActionsForProof = 300'000;
constexpr Count kMostActions = 10 * kActionsForProof;
constexpr double kSettledGap = 0.01;
// The bound leaves out buffers and temporaries, so the least bound need not be the least memory.
constexpr std::size_t kLightestKept = 24;
// This limits the memory of a search.
constexpr std::size_t kMostLayoutBounds = 2000;

// Where the host is the limit, many layouts tie, and the one that shows it leaves the GPU emptiest.
double fullness_breaking_ties(const MemoryUse& use, const Node& node) {
  constexpr double kTieBreak = 1e-9;
  return fullness(use, node) + kTieBreak * (use.device / node.gpu.memory);
}

}  // namespace

SearchEffort& SearchEffort::operator+=(const SearchEffort& other) {
  layouts += other.layouts;
  simulated += other.simulated;
  gap = std::max(gap, other.gap);
  return *this;
}

Search::Search(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
               const ComputeBound& compute, std::shared_ptr<WorkCache> cache, std::stop_token stop)
    : node_(job.cluster->node),
      space_(job, framework, family),
      compute_(compute),
      cache_(std::move(cache)),
      stop_(std::move(stop)),
      network_rate_(network_rate(*job.cluster)),
      pace_(pace_of(job.recipe, *job.cluster)),
      meshes_(space_.meshes()) {
  if (compute.least_work() == kForever) return;
  mesh_bounds_.reserve(meshes_.size());
  for (const Layout& mesh : meshes_) {
    const auto& offload = framework->strategies[mesh.strategy].offload;
    const bool may_offload =
        job.layout.offload != Offload::none && (offload[Offload::optimizer] || offload[Offload::all]);
    const MeshBound& least = mesh_bounds_.emplace_back(space_.scenario(mesh), compute, network_rate_,
                                                       space_.may_interleave(mesh), may_offload);
    if (const auto& rollout = space_.scenario(mesh).rollout)
      rollout_ = &mesh == &meshes_.front() ? rollout->generation : std::min(rollout_, rollout->generation);
    if (least.may_fit())
      subtrees_.push({least.any_step(pace_ * compute.least_work()), Subtree::Next::split,
                      static_cast<int>(mesh_bounds_.size()) - 1});
  }
}

std::shared_ptr<const LayoutBound> Search::layout_bound(const Layout& layout) {
  if (layout_bounds_.size() > kMostLayoutBounds) layout_bounds_.clear();
  const Scenario& scenario = space_.scenario(layout);
  const BlockInputs inputs(scenario.workload);
  std::shared_ptr<const LayoutBound>& kept = layout_bounds_[inputs][batch_wait(scenario.workload)];
  if (kept) return kept;
  return kept = std::make_shared<LayoutBound>(scenario, network_rate_,
                                              cache_->of(*scenario.workload.task, inputs));
}

void Search::add(Subtree subtree, const Candidate& candidate) {
  if (is_hopeless(candidate.is_risky, subtree.bound)) return;
  subtree.layout = static_cast<int>(candidates_.size());
  candidates_.push_back(candidate);
  subtrees_.push(subtree);
}

void Search::split(const Subtree& subtree) {
  const MeshBound& mesh = mesh_bounds_[subtree.mesh];
  std::optional<std::pair<bool, ContextKind>> last;
  BlockBound split;
  Count micro_batch = 0;
  double pace = 1;
  double growth = 1;
  for (const Layout& layout : space_.blocks(meshes_[subtree.mesh])) {
    const std::pair own{layout.sequence_parallel, layout.cp_kind};
    if (std::exchange(last, own) != own)
      split = compute_.split(space_.scenario(layout), network_rate_, *cache_);
    const Seconds kernels = compute_.work(layout.strategy, layout.recompute);
    const Seconds again = compute_.recomputation(layout.strategy, layout.recompute);
    if (std::exchange(micro_batch, layout.micro_batch) != layout.micro_batch) {
      const Workload& workload = space_.scenario(layout).workload;
      pace = pace_ * batch_wait(workload);
      growth = padding_growth(workload.recipe, micro_batch);
    }
    add({mesh.step(layout, growth * std::max(pace * kernels, split.work + again), split.host),
         Subtree::Next::price, subtree.mesh},
        {layout});
  }
}

void Search::price(Subtree subtree) {
  const Layout& layout = candidates_[subtree.layout].layout;
  if (!space_.any_runs(layout)) return;
  subtree.bound = std::max(
      subtree.bound, mesh_bounds_[subtree.mesh].step(layout, sample_work(layout, *layout_bound(layout))));
  subtree.next = Subtree::Next::place;
  subtrees_.push(subtree);
}

void Search::place(const Subtree& subtree) {
  for (const Layout& layout : space_.placements(candidates_[subtree.layout].layout)) {
    add({std::max(subtree.bound, mesh_bounds_[subtree.mesh].messages(layout)), Subtree::Next::bound,
         subtree.mesh},
        {layout});
  }
}

void Search::bound(Subtree subtree) {
  Candidate& candidate = candidates_[subtree.layout];
  if (!space_.runs(candidate.layout)) return;
  ++spent_.layouts;
  const std::shared_ptr<const LayoutBound> blocks = layout_bound(candidate.layout);
  const Bound least = blocks->bound(space_.scenario(candidate.layout));
  candidate.fullness = fullness(least.memory, node_);
  candidate.is_risky = !is_safe(least.memory, node_);
  subtree.bound = std::max(subtree.bound, least.step);
  subtree.next = candidate.layout.pp > 1 ? Subtree::Next::play : Subtree::Next::simulate;
  if (candidate.fullness <= 1) subtrees_.push(subtree);
}

// Once there is a fit, one that must be tight matters only if it is faster and no safe one is known.
bool Search::is_hopeless(bool tight, Seconds bound) const {
  if (!best_) return false;
  const bool is_slower = bound + rollout_ >= best_->step;
  return tight ? !best_->tight || is_slower : !best_->tight && is_slower;
}

void Search::simulate(const Candidate& candidate, Seconds bound) {
  const std::shared_ptr<const LayoutBound> blocks = layout_bound(candidate.layout);
  SearchResult found{space_.scenario(candidate.layout)};
  const Simulation simulation(found.scenario, blocks);
  actions_ += simulation.size();
  ++spent_.simulated;
  found.memory = simulation.least_memory();
  found.tight = !is_safe(found.memory, node_);
  if (limit_of(found.memory, node_) || is_hopeless(found.tight, bound)) return;
  found.step = simulation.time().step;
  // Only a layout that would lead is worth a replay of the allocator.
  if (best_ && !found.beats(*best_)) return;
  found.memory = simulation.with_waste(found.memory);
  found.tight = !is_safe(found.memory, node_);
  if (!limit_of(found.memory, node_) && (!best_ || found.beats(*best_))) best_ = std::move(found);
}

const std::optional<SearchResult>& Search::best(Seconds limit) {
  while (!subtrees_.empty()) {
    if (stop_.stop_requested()) throw Cancelled();
    Subtree subtree = subtrees_.top();
    const double gap = best_ && !best_->tight ? 1 - (subtree.bound + rollout_) / best_->step : 1;
    if (subtree.bound + rollout_ >= limit || gap <= 0) break;
    if (gap < 1 && actions_ > (gap <= kSettledGap ? kActionsForProof : kMostActions)) {
      spent_.gap = gap;
      break;
    }
    subtrees_.pop();
    if ((subtree.next == Subtree::Next::play || subtree.next == Subtree::Next::simulate) &&
        is_hopeless(candidates_[subtree.layout].is_risky, subtree.bound))
      continue;
    switch (subtree.next) {
      case Subtree::Next::split: split(subtree); break;
      case Subtree::Next::price: price(subtree); break;
      case Subtree::Next::place: place(subtree); break;
      case Subtree::Next::bound: bound(subtree); break;
      case Subtree::Next::simulate: simulate(candidates_[subtree.layout], subtree.bound); break;
      case Subtree::Next::play: {
        const Layout& layout = candidates_[subtree.layout].layout;
        const std::shared_ptr<const LayoutBound> blocks = layout_bound(layout);
        subtrees_.push({std::max(subtree.bound, pipeline_bound(space_.scenario(layout), *blocks)),
                        Subtree::Next::simulate, subtree.mesh, subtree.layout});
      }
    }
  }
  return best_;
}

// A larger micro-batch never needs less memory, so each mesh is tried with its smallest that runs.
std::vector<Search::Candidate> Search::lightest() {
  std::vector<Candidate> kept;
  for (const Layout& mesh : meshes_) {
    if (stop_.stop_requested()) throw Cancelled();
    std::optional<Count> smallest;
    for (const Layout& blocks : space_.blocks(mesh)) {
      if (blocks.micro_batch > smallest.value_or(blocks.micro_batch)) continue;
      for (const Layout& layout : space_.placements(blocks)) {
        if (!space_.runs(layout)) continue;
        smallest = layout.micro_batch;
        const std::shared_ptr<const LayoutBound> priced = layout_bound(layout);
        const MemoryUse least = priced->bound(space_.scenario(layout)).memory;
        const Candidate candidate{layout, fullness_breaking_ties(least, node_), !is_safe(least, node_)};
        kept.insert(std::ranges::upper_bound(kept, candidate.fullness, {}, &Candidate::fullness), candidate);
        if (kept.size() > kLightestKept) kept.pop_back();
      }
    }
  }
  return kept;
}

MemoryUse Search::memory_of(const Layout& layout) {
  const std::shared_ptr<const LayoutBound> blocks = layout_bound(layout);
  return Simulation(space_.scenario(layout), blocks).memory();
}

bool Search::has_safe_fit() {
  if (subtrees_.empty() && !best_) return false;
  return std::ranges::any_of(lightest(), [&](const Candidate& each) {
    return !each.is_risky && is_safe(memory_of(each.layout), node_);
  });
}

std::optional<SearchResult> Search::smallest() {
  std::optional<SearchResult> least;
  for (const Candidate& candidate : lightest()) {
    if (least && candidate.fullness >= fullness_breaking_ties(least->memory, node_)) break;
    const MemoryUse memory = memory_of(candidate.layout);
    if (!least || fullness_breaking_ties(memory, node_) < fullness_breaking_ties(least->memory, node_))
      least = SearchResult{space_.scenario(candidate.layout), memory};
  }
  return least;
}

bool Search::has_layouts() const {
  return std::ranges::any_of(meshes_, [&](const Layout& mesh) { return space_.count(mesh) > 0; });
}

SearchEffort Search::effort() const {
  SearchEffort all{0, spent_.simulated, spent_.gap};
  for (const Layout& mesh : meshes_) all.layouts += space_.count(mesh);
  return all;
}

}  // namespace meshplan
