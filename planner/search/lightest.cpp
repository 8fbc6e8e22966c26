// The part of a search that looks for the least memory, and times nothing.
#include <algorithm>

#include "base/progress.hpp"
#include "planner/search/search.hpp"

namespace meshplan {
namespace {

// The bound leaves out buffers and temporaries, so the least bound need not be the least memory.
constexpr std::size_t kLightestKept = 24;

// Where the host is the limit, many layouts tie, and the one that shows it leaves the GPU emptiest.
double fullness_breaking_ties(const MemoryUse& use, const Node& node) {
  constexpr double kTieBreak = 1e-9;
  return fullness(use, node) + kTieBreak * (use.device / node.gpu.memory);
}

}  // namespace

// For each strategy, the weightiest set that does not keep weights gathered has every switch that saves
// memory.
std::vector<Search::Branch*> Search::leanest() {
  std::vector<Branch*> found;
  for (const Strategy strategy : all_of<Strategy>()) {
    Branch* last = nullptr;
    for (Branch& branch : branches_) {
      const Variant& variant = *branch.variant;
      if (variant.strategies[strategy] && !variant.switches[SearchedSwitch::keep_gathered] &&
          (last == nullptr || variant.weight > last->variant->weight))
        last = &branch;
    }
    if (last != nullptr && std::ranges::count(found, last) == 0) found.push_back(&listed(*last));
  }
  return found;
}

// A larger micro-batch never needs less memory, so each mesh is tried with its smallest that runs.
std::vector<Search::Light> Search::lightest() {
  std::vector<Light> kept;
  const auto is_among_lightest = [&](const Light& light) {
    return kept.size() < kLightestKept || light.fullness < kept.back().fullness;
  };
  const auto try_mesh = [&](Branch* branch, const Layout& mesh) {
    if (branch->is_refused[mesh.strategy]) return;
    const Space& space = *branch->space;
    std::optional<Count> smallest;
    for (const Layout& blocks : space.blocks(mesh)) {
      if (blocks.micro_batch > smallest.value_or(blocks.micro_batch)) continue;
      for (const Layout& layout : space.placements(blocks)) {
        if (!space.runs(layout)) continue;
        const Scenario& scenario = space.scenario(layout);
        const MemoryUse least = layout_bound(scenario)->bound(scenario).memory;
        const Light light{branch, layout, fullness_breaking_ties(least, node_), !is_safe(least, node_)};
        if (is_among_lightest(light) && tool_refuses(*branch, scenario)) continue;
        smallest = layout.micro_batch;
        kept.insert(std::ranges::upper_bound(kept, light.fullness, {}, &Light::fullness), light);
        if (kept.size() > kLightestKept) kept.pop_back();
      }
    }
  };
  for (Branch* branch : leanest()) {
    for (const Layout& mesh : branch->meshes) {
      if (stop_.stop_requested()) throw Cancelled();
      try_mesh(branch, mesh);
    }
  }
  return kept;
}

bool Search::has_safe_fit() {
  if (safe_.best) return true;
  if (safe_.subtrees.empty() && safe_.over_limit.empty()) return false;
  return std::ranges::any_of(lightest(), [&](const Light& each) {
    return !each.is_risky && is_safe(memory_of(each.branch->space->scenario(each.layout)), node_);
  });
}

std::optional<SearchResult> Search::smallest() {
  std::optional<SearchResult> least;
  for (const Light& light : lightest()) {
    if (least && light.fullness >= fullness_breaking_ties(least->memory, node_)) break;
    const Scenario& scenario = light.branch->space->scenario(light.layout);
    const MemoryUse memory = memory_of(scenario);
    if (!least || fullness_breaking_ties(memory, node_) < fullness_breaking_ties(least->memory, node_))
      least = SearchResult{scenario, memory};
  }
  return least;
}

}  // namespace meshplan
