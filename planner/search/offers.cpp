#include "planner/search/offers.hpp"

#include <algorithm>

#include "base/messages/plan.hpp"
#include "model/arch/limits.hpp"
#include "model/training/micro_batches.hpp"
#include "planner/search/rollout_search.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

// Another framework is work to take up, and is listed if it is this many times as fast. It is a judgement.
constexpr double kWorthAnotherFramework = 1.25;

double work_of_step(const Job& job) {
  const bool has_tokens = job.model.architecture->sample == SampleKind::sequence;
  return real(job.recipe.global_batch) * (has_tokens ? real_tokens_per_item(job.recipe) : 1);
}

// The changed job's plan, if its step is under the limit. With `step_as_fast`, it would gain nothing.
std::optional<Offer> offer_of(const Change& change, const Job& changed, const FrameworkCandidates& candidates,
                              Seconds step_as_fast, Seconds limit, const std::stop_token& stop) {
  const std::optional<Job> tuned = with_best_rollout(changed, candidates, limit, stop);
  if (!tuned) return std::nullopt;
  const std::optional<SearchResult> found = PlanSearch(*tuned, candidates, stop).recommend_under(limit);
  if (!found || found->tight || found->step > limit) return std::nullopt;
  return Offer{{change.description, change.edits, forecast(*tuned, found->scenario)},
               step_as_fast / found->step};
}

std::vector<Change> precisions(const Job& job) {
  std::vector<Change> changes;
  const Precision own = job.recipe.precision;
  if (job.recipe.method != Method::full) return changes;
  if (own == Precision::bf16_mixed)
    changes.push_back({msg::option_pure_bf16, {{"training.precision", Precision::bf16}}});
  if (own == Precision::bf16_mixed && job.model.architecture->is_transformer())
    changes.push_back({msg::option_fp8, {{"training.precision", Precision::fp8}}});
  if (own == Precision::fp32 || own == Precision::tf32)
    changes.push_back({msg::option_mixed_bf16, {{"training.precision", Precision::bf16_mixed}}});
  return changes;
}

std::vector<Change> batches(const Job& job, const Forecast& best) {
  std::vector<Change> changes;
  if (best.data && best.data->packed) {
    changes.push_back({msg::option_packing,
                       {{"training.batching", Batching::packed},
                        {"training.global_batch", best.data->packed->global_batch}}});
  }
  // A run of so many steps would train on twice the data.
  const Count twice = 2 * job.recipe.global_batch;
  if (real(twice) <= kBatchRange.most && (!job.length || job.length->unit != LengthUnit::steps))
    changes.push_back({msg::option_batch(twice), {{"training.global_batch", twice}}});
  return changes;
}

}  // namespace

std::vector<Reliance> reliances_of(const Job& job, const Prediction& prediction) {
  const Workload& workload = prediction.scenario.workload;
  const Switches on = switches_of(job, workload);
  std::vector<Reliance> reliances;
  for (const SearchedSwitch which : all_of<SearchedSwitch>()) {
    if (!on[which]) continue;
    const Job without = without_switch(with_switches(job, on), which);
    const Simulation simulation(scenario_of(without, workload.framework, workload.layout),
                                network_rate(*job.cluster));
    const MemoryUse memory = simulation.memory();
    reliances.push_back({which, packages_for(which, job, *workload.framework), simulation.time().step,
                         memory.device, is_safe(memory, job.cluster->node)});
  }
  return reliances;
}

std::vector<Offer> faster_frameworks(const Job& job, const FrameworkCandidates& candidates,
                                     const Forecast& best, const std::stop_token& stop) {
  std::vector<Offer> offers;
  for (const FrameworkPtr& other : others_than(*best.prediction.scenario.workload.framework, job)) {
    // One that was eligible has lost already.
    if (std::ranges::count(candidates.eligible, other) > 0) continue;
    // Those that are made for pretraining are no advice for one GPU.
    if (other->default_for_pretraining && job.cluster->gpus == 1) continue;
    const Change change{msg::remedy_framework(other->name), {{"training.framework", other->name}}};
    const Job changed = edited(job, change.edits);
    // Naming a framework may change how samples are batched, and so what a step is.
    const Seconds as_fast = best.prediction.time.step * (work_of_step(changed) / work_of_step(job));
    if (std::optional<Offer> offer = offer_of(change, changed, candidates.only(other, changed), as_fast,
                                              as_fast / kWorthAnotherFramework, stop))
      offers.push_back(std::move(*offer));
  }
  std::ranges::stable_sort(offers, std::greater(), &Offer::speedup);
  return offers;
}

std::vector<Offer> find_options(const Job& job, const Forecast& best, const std::stop_token& stop) {
  const Workload& workload = best.prediction.scenario.workload;
  const Layout& layout = workload.layout;
  std::vector<Offer> offers;
  if (job.cluster->node.gpu.is_cpu || job.model.architecture->traced) return offers;
  // A pipeline's search is long, and what these change hardly moves its best mesh.
  JobEdits pins;
  if (layout.pp > 1) pins = {{"layout.tp", layout.tp}, {"layout.pp", layout.pp}, {"layout.cp", layout.cp}};
  if (workload.framework->name != home_framework(job)->name)
    pins.emplace_back("training.framework", workload.framework->name);
  for (const std::vector<Change>& changes :
       {batches(job, best), precisions(job), lighter_recipes(job, *workload.framework), adapters(job)}) {
    for (Change change : changes) {
      change.edits.insert(change.edits.end(), pins.begin(), pins.end());
      const std::optional<Job> changed = edited_if_valid(job, change.edits);
      if (!changed) continue;
      const Seconds as_fast = best.prediction.time.step * (work_of_step(*changed) / work_of_step(job));
      Job in_framework = *changed;
      in_framework.framework = workload.framework;
      if (std::optional<Offer> offer =
              offer_of(change, *changed, FrameworkCandidates(in_framework), as_fast, kForever, stop))
        offers.push_back(std::move(*offer));
    }
  }
  std::ranges::stable_sort(offers, std::greater(), &Offer::speedup);
  return offers;
}

}  // namespace meshplan
