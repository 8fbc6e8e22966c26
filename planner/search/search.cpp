#include "planner/search/search.hpp"

#include <algorithm>

#include <utility>
#include "base/progress.hpp"
#include "sim/cost/errors.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

// Where many layouts tie, the search settles for a gap once it has lowered this many actions, and stops at
// ten times as many. Counts, not a clock, so that every machine gives the same answer.
constexpr Count kActionsForProof = 300'000;
constexpr Count kMostActions = 10 * kActionsForProof;
constexpr double kSettledGap = 0.01;
// The bound leaves out buffers and temporaries, so the least bound need not be the least memory.
constexpr std::size_t kLightestKept = 24;
constexpr std::size_t kMostBounders = 2000;

// Where the host is the limit, many layouts tie, and the one that shows it leaves the GPU emptiest.
double heaviness(const MemoryUse& use, const Node& node) {
  return fullness(use, node) + 1e-9 * (use.device / node.gpu.memory);
}

}  // namespace

SearchEffort& SearchEffort::operator+=(const SearchEffort& other) {
  layouts += other.layouts;
  simulated += other.simulated;
  gap = std::max(gap, other.gap);
  return *this;
}

Search::Search(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
               const ComputeBound& floor, std::shared_ptr<WorkCache> cache, std::stop_token stop)
    : node_(job.cluster->node),
      space_(job, framework, family),
      floor_(floor),
      cache_(std::move(cache)),
      stop_(std::move(stop)),
      network_rate_(network_rate(*job.cluster)),
      pace_(pace_of(job.recipe, *job.cluster)),
      meshes_(space_.meshes()) {
  if (floor.least_work() == kForever) return;
  floors_.reserve(meshes_.size());
  for (const Layout& mesh : meshes_) {
    const auto& offload = framework->strategies[mesh.strategy].offload;
    const bool may_offload =
        job.layout.offload != Offload::none && (offload[Offload::optimizer] || offload[Offload::all]);
    const MeshBound& least = floors_.emplace_back(space_.scenario(mesh), floor, network_rate_,
                                                  space_.may_interleave(mesh), may_offload);
    if (least.may_fit())
      tasks_.push({least.any_step(pace_ * floor.least_work()), Task::Kind::split,
                   static_cast<int>(floors_.size()) - 1});
  }
}

std::shared_ptr<const LayoutBound> Search::bounder(const Layout& layout) {
  if (bounders_.size() > kMostBounders) bounders_.clear();
  const Scenario& scenario = space_.scenario(layout);
  std::shared_ptr<const LayoutBound>& kept = bounders_[BlockInputs(scenario.workload)];
  if (kept) return kept;
  return kept = std::make_shared<LayoutBound>(scenario, network_rate_, cache_->of(scenario.workload));
}

void Search::add(Task task, const Candidate& candidate) {
  if (is_hopeless(candidate.fullness > kSafeFullness, task.bound)) return;
  task.layout = static_cast<int>(candidates_.size());
  candidates_.push_back(candidate);
  tasks_.push(task);
}

void Search::split(const Task& task) {
  const MeshBound& mesh = floors_[task.mesh];
  std::optional<std::pair<bool, ContextKind>> kind;
  BlockBound split;
  for (const Layout& layout : space_.blocks(meshes_[task.mesh])) {
    const std::pair own{layout.sequence_parallel, layout.cp_kind};
    if (std::exchange(kind, own) != own)
      split = floor_.split(space_.scenario(layout), network_rate_, *cache_);
    const Seconds kernels = floor_.work(layout.strategy, layout.recompute);
    const Seconds again = floor_.recomputation(layout.strategy, layout.recompute);
    add({mesh.step(layout, std::max(pace_ * kernels, split.work + again), split.host), Task::Kind::price,
         task.mesh},
        {layout});
  }
}

void Search::price(Task task) {
  const Layout& layout = candidates_[task.layout].layout;
  if (!space_.any_runs(layout)) return;
  task.bound = std::max(task.bound, floors_[task.mesh].step(layout, sample_work(layout, *bounder(layout))));
  task.kind = Task::Kind::place;
  tasks_.push(task);
}

void Search::place(const Task& task) {
  for (const Layout& layout : space_.placements(candidates_[task.layout].layout)) {
    add({std::max(task.bound, floors_[task.mesh].messages(layout)), Task::Kind::bound, task.mesh}, {layout});
  }
}

void Search::bound(Task task) {
  Candidate& candidate = candidates_[task.layout];
  if (!space_.runs(candidate.layout)) return;
  ++spent_.layouts;
  const std::shared_ptr<const LayoutBound> blocks = bounder(candidate.layout);
  const Bound least = blocks->bound(space_.scenario(candidate.layout));
  candidate.fullness = fullness(least.memory, node_);
  task.bound = std::max(task.bound, least.step);
  task.kind = candidate.layout.pp > 1 ? Task::Kind::play : Task::Kind::simulate;
  if (candidate.fullness <= 1) tasks_.push(task);
}

// Once there is a fit, one that must be tight matters only if it is faster and no safe one is known.
bool Search::is_hopeless(bool tight, Seconds bound) const {
  if (!best_) return false;
  return tight ? !best_->tight || bound >= best_->step : !best_->tight && bound >= best_->step;
}

void Search::simulate(const Candidate& candidate, Seconds bound) {
  const std::shared_ptr<const LayoutBound> blocks = bounder(candidate.layout);
  SearchResult found{space_.scenario(candidate.layout)};
  const Simulation simulation(found.scenario, blocks);
  actions_ += simulation.size();
  ++spent_.simulated;
  found.memory = simulation.memory();
  found.tight = is_tight(found.memory, node_);
  if (limit_of(found.memory, node_) || is_hopeless(found.tight, bound)) return;
  found.step = simulation.time().step;
  if (!best_ || found.beats(*best_)) best_ = std::move(found);
}

const std::optional<SearchResult>& Search::best(Seconds limit) {
  while (!tasks_.empty()) {
    if (stop_.stop_requested()) throw Cancelled();
    Task task = tasks_.top();
    const double gap = best_ && !best_->tight ? 1 - task.bound / best_->step : 1;
    if (task.bound >= limit || gap <= 0) break;
    if (gap < 1 && actions_ > (gap <= kSettledGap ? kActionsForProof : kMostActions)) {
      spent_.gap = gap;
      break;
    }
    tasks_.pop();
    if (task.kind >= Task::Kind::play &&
        is_hopeless(candidates_[task.layout].fullness > kSafeFullness, task.bound))
      continue;
    switch (task.kind) {
      case Task::Kind::split: split(task); break;
      case Task::Kind::price: price(task); break;
      case Task::Kind::place: place(task); break;
      case Task::Kind::bound: bound(task); break;
      case Task::Kind::simulate: simulate(candidates_[task.layout], task.bound); break;
      case Task::Kind::play: {
        const Layout& layout = candidates_[task.layout].layout;
        const std::shared_ptr<const LayoutBound> blocks = bounder(layout);
        tasks_.push({std::max(task.bound, pipeline_bound(space_.scenario(layout), *blocks)),
                     Task::Kind::simulate, task.mesh, task.layout});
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
        const std::shared_ptr<const LayoutBound> priced = bounder(layout);
        const Candidate candidate{layout, heaviness(priced->bound(space_.scenario(layout)).memory, node_)};
        kept.insert(std::ranges::upper_bound(kept, candidate.fullness, {}, &Candidate::fullness), candidate);
        if (kept.size() > kLightestKept) kept.pop_back();
      }
    }
  }
  return kept;
}

MemoryUse Search::memory_of(const Layout& layout) {
  const std::shared_ptr<const LayoutBound> blocks = bounder(layout);
  return Simulation(space_.scenario(layout), blocks).memory();
}

bool Search::has_safe_fit() {
  if (tasks_.empty() && !best_) return false;
  return std::ranges::any_of(lightest(), [&](const Candidate& each) {
    return each.fullness <= kSafeFullness && fullness(memory_of(each.layout), node_) <= kSafeFullness;
  });
}

std::optional<SearchResult> Search::smallest() {
  std::optional<SearchResult> least;
  for (const Candidate& candidate : lightest()) {
    if (least && candidate.fullness >= heaviness(least->memory, node_)) break;
    const MemoryUse memory = memory_of(candidate.layout);
    if (!least || heaviness(memory, node_) < heaviness(least->memory, node_))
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
