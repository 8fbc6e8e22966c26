#include "planner/search/frameworks.hpp"

#include <algorithm>

#include "planner/targets/tool_refusal.hpp"

namespace meshplan {
namespace {

// A switch that may cost time stays off unless it gains this much, so that a tie keeps the default.
constexpr double kWorthSwitchingOn = 1.005;

// Every question needs them, and reading them takes longer than a small search.
const std::vector<FrameworkPtr>& offered_frameworks() {
  static const std::vector<FrameworkPtr> kOffered = [] {
    std::vector<FrameworkPtr> all = frameworks_on_offer();
    // One that is built on FSDP is the simpler to take up.
    std::ranges::stable_sort(
        all, {}, [](const FrameworkPtr& each) { return each->strategies[Strategy::fsdp].runs ? 0 : 1; });
    return all;
  }();
  return kOffered;
}

// Whether it has what the job pins, on some cluster.
bool keeps_choices(const Job& job, const Framework& framework) {
  const LayoutChoices& pins = job.layout;
  const auto keeps = [&](Strategy strategy) {
    const StrategySupport& support = framework.strategies[strategy];
    const auto has = [&](std::optional<Count> degree, Parallelism kind) {
      return degree.value_or(1) == 1 || support.with[kind];
    };
    return support.runs && pins.strategy.value_or(strategy) == strategy && has(pins.tp, Parallelism::tp) &&
           has(pins.pp, Parallelism::pp) && has(pins.ep, Parallelism::ep) &&
           has(pins.expert_tp, Parallelism::expert_tp) &&
           (has(pins.cp, Parallelism::ring) || has(pins.cp, Parallelism::ulysses)) &&
           support.offload[pins.offload.value_or(Offload::none)];
  };
  return framework.precisions[job.recipe.precision] && framework.methods[job.recipe.method] &&
         framework.recompute[pins.recompute.value_or(Recompute::none)] &&
         std::ranges::any_of(all_of<Strategy>(), keeps);
}

// What a tool refuses without any parallelism is in the recipe, such as its optimizer.
bool lacks_recipe(const Job& job, const FrameworkPtr& framework) {
  return tool_refusal(job, {workload_of(job, framework, {}), job.cluster}).has_value();
}

// A part that is no GPU has frameworks of its own. The job's choices may narrow them.
std::vector<FrameworkPtr> frameworks_of_part(const Job& job) {
  std::vector<FrameworkPtr> own;
  for (const std::string& name : job.cluster->node.gpu.frameworks)
    own.push_back(read_framework(scalar(name, {})));
  const auto is_lacking = [&](const FrameworkPtr& each) { return !keeps_choices(job, *each); };
  if (std::ranges::all_of(own, is_lacking)) return {own.front()};
  std::erase_if(own, is_lacking);
  if (job.recipe.task != TaskKind::pretrain) own.resize(1);
  return own;
}

bool has_own_frameworks(const Job& job) {
  return !job.framework && job.cluster->node.gpu.needs_own_software();
}

bool may_cost_time(SearchedSwitch which, const Stack& stack) {
  switch (which) {
    case SearchedSwitch::fused_loss: return stack.fused_loss_kernel != LossKernel::streaming;
    case SearchedSwitch::flash_attention:
    case SearchedSwitch::sync_each_batch:
    case SearchedSwitch::keep_gathered:
    case SearchedSwitch::offload_activations: return true;
    default: return false;
  }
}

std::vector<Variant> variants_under(const Job& job, const Framework& framework, Strategy strategy) {
  const Switches open = open_switches(job, framework, strategy);
  std::vector<Variant> variants(1);
  for (const SearchedSwitch which : all_of<SearchedSwitch>()) {
    if (!open[which]) continue;
    const std::size_t count = variants.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (!may_cost_time(which, framework.strategies[strategy].stack)) {
        variants[i].switches[which] = true;
        continue;
      }
      Variant with = variants[i];
      with.switches[which] = true;
      with.weight *= which == SearchedSwitch::offload_activations ? kWorthComplexity : kWorthSwitchingOn;
      variants.push_back(with);
    }
  }
  // Nobody offloads activations to make room for gathered weights.
  std::erase_if(variants, [](const Variant& each) {
    return each.switches[SearchedSwitch::offload_activations] && each.switches[SearchedSwitch::keep_gathered];
  });
  return variants;
}

// The other switches change what happens between blocks.
Switches of_kernels(Switches switches) {
  switches[SearchedSwitch::sync_each_batch] = switches[SearchedSwitch::keep_gathered] = false;
  return switches;
}

std::vector<Variant> variants_of(const Job& job, const FrameworkPtr& framework, WorkCache& cache) {
  std::vector<Variant> all;
  for (const Strategy strategy : all_of<Strategy>()) {
    // A pinned strategy that the framework lacks still has its layouts, to say why they do not run.
    if (job.layout.strategy ? job.layout.strategy != strategy : !framework->strategies[strategy].runs)
      continue;
    for (Variant& variant : variants_under(job, *framework, strategy)) {
      auto same = std::ranges::find(all, variant.switches, &Variant::switches);
      if (same == all.end()) {
        const auto alike = std::ranges::find(all, of_kernels(variant.switches),
                                             [](const Variant& each) { return of_kernels(each.switches); });
        variant.compute = alike != all.end()
                              ? alike->compute
                              : std::make_shared<ComputeBound>(job_of(job, variant), framework, cache);
        same = all.insert(all.end(), std::move(variant));
      }
      same->strategies[strategy] = true;
    }
  }
  return all;
}

}  // namespace

Job job_of(const Job& job, const Variant& variant) {
  Job switched = with_switches(job, variant.switches);
  if (variant.switches[SearchedSwitch::offload_activations]) switched.layout.recompute = Recompute::full;
  return switched;
}

FrameworkCandidates::FrameworkCandidates(const Job& job) {
  const FrameworkPtr home = home_framework(job);
  const bool is_usable = job.framework || keeps_choices(job, *home);
  if (has_own_frameworks(job)) {
    eligible = frameworks_of_part(job);
  } else if (!job.framework && (job.recipe.task == TaskKind::pretrain || !is_usable)) {
    eligible = others_than(*home, job);
    std::erase_if(eligible, [&](const FrameworkPtr& each) {
      return !keeps_choices(job, *each) || lacks_recipe(job, each);
    });
    const auto pretrains = [](const FrameworkPtr& each) { return each->default_for_pretraining; };
    if (is_usable || std::ranges::any_of(eligible, pretrains))
      std::erase_if(eligible, std::not_fn(pretrains));
  }
  if (eligible.empty()) eligible = {home};
  *this = on(job);
}

FrameworkCandidates FrameworkCandidates::on(const Job& job) const {
  FrameworkCandidates other = *this;
  other.variants.clear();
  const auto runs = [&](const FrameworkPtr& each) { return runs_on(*each, job.cluster->node.gpu); };
  if (has_own_frameworks(job) && !std::ranges::all_of(eligible, runs))
    other.eligible = frameworks_of_part(job);
  for (const FrameworkPtr& framework : other.eligible)
    other.variants[framework->name] = variants_of(job, framework, *cache);
  return other;
}

FrameworkCandidates FrameworkCandidates::only(const FrameworkPtr& framework, const Job& job) const {
  FrameworkCandidates other = *this;
  other.eligible = {framework};
  return other.on(job);
}

Seconds FrameworkCandidates::least_step(const Job& job, const Cluster& cluster) const {
  Seconds least = kForever;
  for (const auto& [name, own] : variants) {
    for (const Variant& variant : own) least = std::min(least, variant.compute->step(job, cluster));
  }
  return least;
}

std::vector<FrameworkPtr> others_than(const Framework& framework, const Job& job) {
  std::vector<FrameworkPtr> others = offered_frameworks();
  std::erase_if(others, [&](const FrameworkPtr& other) {
    // A plain loop lists the tasks that it can be taught, but comes with no trainer for them.
    const bool has_trainer =
        is_plain(job.recipe.task) ||
        (other->tasks[job.recipe.task] && (!other->extends.empty() || other->default_for_pretraining));
    return !other->offered_for[job.recipe.method] || !has_trainer || other->name == framework.name ||
           !runs_on(*other, job.cluster->node.gpu) || !job.model.architecture->is_transformer();
  });
  return others;
}

}  // namespace meshplan
