#include "planner/search/enumerate.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "model/arch/divisors.hpp"
#include "model/training/chunk_ends.hpp"
#include "model/training/rules.hpp"
#include "sim/cost/rollout.hpp"

namespace meshplan {
namespace {

// This is two tiles of flash attention. A ring gives a rank two pieces of the sequence, and any less wastes
// both.
constexpr Count kFewestTokensPerRank = 256;

// Replaces each layout by one for each value of a setting: the job's own, or else those that `is_worth`
// trying.
template <class T, class Values, class Test>
void expand(Layouts& layouts, T Layout::* setting, const std::optional<T>& pinned, const Values& values,
            Test is_worth) {
  if (pinned) {
    for (Layout& layout : layouts) layout.*setting = *pinned;
    return;
  }
  constexpr std::size_t kUsualValues = 8;
  Layouts expanded;
  expanded.reserve(layouts.size() * std::min<std::size_t>(kUsualValues, std::ranges::size(values)));
  for (Layout layout : layouts) {
    for (const T value : values) {
      layout.*setting = value;
      if (is_worth(layout)) expanded.push_back(layout);
    }
  }
  layouts = std::move(expanded);
}

}  // namespace

Space::Space(Job job, std::shared_ptr<const Framework> framework, Family family)
    : job_(std::move(job)),
      pins_(job_.layout),
      model_(*job_.model.architecture),
      framework_(std::move(framework)),
      family_(family),
      gpus_(training_gpus(job_.recipe.rollout, job_.cluster->gpus)),
      micro_batches_(divisors(job_.recipe.global_batch)),
      stage_counts_(divisors(gpus_)) {
  // Flash attention saves no scores, so recomputing it alone frees nothing.
  const bool eager = attention_of(job_, *framework_) == AttentionKind::eager;
  std::ranges::copy_if(all_of<Recompute>(), std::back_inserter(policies_), [&](Recompute each) {
    return framework_->recompute[each] && (each != Recompute::attention || eager);
  });
}

bool Space::may(const Layout& layout, Parallelism kind) const {
  const bool three_d = kind == Parallelism::tp || kind == Parallelism::pp;
  return framework_->strategies[layout.strategy].with[kind] && (!three_d || family_ == Family::three_d);
}

bool Space::may_interleave(const Layout& mesh) const {
  if (pins_.virtual_stages) return *pins_.virtual_stages > 1;
  if (pins_.schedule && kSchedules[*pins_.schedule]->placement == Placement::v) return mesh.pp > 1;
  return mesh.pp > 1 && framework_->schedules[usual_schedule(2)] && cuts_evenly(model_, mesh.pp);
}

// A split backward leaves the inputs of a layer's products for later, which undoes most of what recomputation
// saves. So the two are tried together only where the job asks for the schedule.
bool Space::tries(Schedule schedule, const Layout& layout) const {
  if (schedule == usual_schedule(layout.virtual_stages)) return true;
  return layout.pp > 1 && framework_->schedules[schedule] && kSchedules[schedule]->splits_backward &&
         kSchedules[schedule]->takes(layout.virtual_stages) && layout.recompute == Recompute::none &&
         job_.recipe.method == Method::full && !job_.recipe.relaxed.async_pipeline;
}

BubbleRemedies Space::bubble_remedies(const Layout& mesh) const {
  const auto splits = [&](Schedule schedule) {
    return kSchedules[schedule]->splits_backward &&
           (pins_.schedule ? schedule == pins_.schedule : framework_->schedules[schedule]);
  };
  const bool may_split = std::ranges::any_of(all_of<Schedule>(), splits);
  return {may_interleave(mesh), may_split, may_split && pins_.schedule.has_value()};
}

void Space::split_dense(Layouts& layouts) const {
  const Count seq_len = job_.recipe.seq_len;
  expand(layouts, &Layout::tp, pins_.tp,
         divisors(std::gcd(gpus_, std::max<Count>(1, model_.splits.kv_heads))),
         [&](const Layout& layout) { return layout.tp == 1 || may(layout, Parallelism::tp); });
  expand(layouts, &Layout::cp, pins_.cp, divisors(std::gcd(gpus_, seq_len)), [&](const Layout& layout) {
    const bool has_kind =
        pins_.cp_kind || may(layout, Parallelism::ring) || may(layout, Parallelism::ulysses);
    return layout.cp == 1 || (has_kind && seq_len / layout.cp >= kFewestTokensPerRank);
  });
  expand(layouts, &Layout::pp, pins_.pp, stage_counts_, [&](const Layout& layout) {
    return layout.pp == 1 || (may(layout, Parallelism::pp) && layout.pp <= most_chunks(model_));
  });
  std::erase_if(layouts, [&](const Layout& layout) {
    const Count replica = layout.gpus_per_replica();
    return family_of(layout) != family_ || gpus_ % replica != 0 ||
           job_.recipe.global_batch % (gpus_ / replica) != 0;
  });
}

void Space::split_experts(Layouts& layouts) const {
  const auto* experts = model_.find<Experts>();
  expand(layouts, &Layout::ep, pins_.ep, divisors(experts != nullptr ? std::gcd(gpus_, experts->count) : 1),
         [&](const Layout& layout) { return layout.ep == 1 || may(layout, Parallelism::ep); });
  // Experts are split as the dense layers are, or not at all.
  expand(layouts, &Layout::expert_tp, pins_.expert_tp, divisors(experts != nullptr ? gpus_ : 1),
         [&](const Layout& layout) {
           return layout.expert_tp == 1 ||
                  (layout.expert_tp == layout.tp && may(layout, Parallelism::expert_tp));
         });
  std::erase_if(
      layouts, [&](const Layout& layout) { return gpus_ / layout.pp % (layout.ep * layout.expert_tp) != 0; });
}

Layouts Space::meshes() const {
  Layouts layouts(1);
  expand(layouts, &Layout::strategy, pins_.strategy, all_of<Strategy>(), [&](const Layout& layout) {
    return framework_->strategies[layout.strategy].runs &&
           (family_ == Family::three_d || family_of(layout) == family_);
  });
  split_dense(layouts);
  split_experts(layouts);
  expand(layouts, &Layout::tables, pins_.tables, all_of<TableSharding>(), [&](const Layout& layout) {
    return layout.tables == TableSharding::replicated || model_.find<Tables>() != nullptr;
  });
  std::vector<Count> groups = stage_counts_;
  groups.insert(groups.begin(), 0);
  expand(layouts, &Layout::shard_group, pins_.shard_group, groups, [&](const Layout& layout) {
    const Count size = layout.shard_group;
    if (layout.strategy != Strategy::hsdp || size == 0) return layout.strategy != Strategy::hsdp && size == 0;
    const Count copies = gpus_ / (layout.tp * layout.pp);
    if (size == copies) return pins_.strategy == Strategy::hsdp;
    // A group is whole nodes, since the point of HSDP is to keep gathers off the slower links.
    return size > 1 && copies % size == 0 && size * layout.tp % job_.cluster->node.gpus == 0;
  });
  std::erase_if(layouts, [&](const Layout& layout) {
    return layout.shard_group > 0 && gpus_ / (layout.tp * layout.pp) % layout.shard_group != 0;
  });
  return layouts;
}

void Space::split_sequence(Layouts& layouts) const {
  expand(layouts, &Layout::sequence_parallel, pins_.sequence_parallel, std::array{true, false},
         [](const Layout& layout) { return layout.tp > 1 || !layout.sequence_parallel; });
  expand(layouts, &Layout::cp_kind, pins_.cp_kind, all_of<ContextKind>(), [&](const Layout& layout) {
    const bool ring = layout.cp_kind == ContextKind::ring;
    return layout.cp == 1 ? ring : may(layout, ring ? Parallelism::ring : Parallelism::ulysses);
  });
}

void Space::split_batch(Layouts& layouts) const {
  if (layouts.empty()) return;
  const Count share = job_.recipe.global_batch / (gpus_ / layouts.front().gpus_per_replica());
  expand(layouts, &Layout::micro_batch, pins_.micro_batch, micro_batches_,
         [&](const Layout& layout) { return layout.micro_batch <= share; });
  std::erase_if(layouts, [&](const Layout& layout) { return share % layout.micro_batch != 0; });
}

void Space::add_recomputation(Layouts& layouts) const {
  expand(layouts, &Layout::recompute, pins_.recompute, policies_, [&](const Layout& layout) {
    return !pins_.recompute_layers || layout.recompute == Recompute::full;
  });
  for (Layout& layout : layouts) layout.recompute_layers = pins_.recompute_layers;
}

void Space::split_pipeline(Layouts& layouts) const {
  if (layouts.empty()) return;
  const Count most = may_interleave(layouts.front()) ? most_chunks(model_) / layouts.front().pp : 1;
  expand(layouts, &Layout::virtual_stages, pins_.virtual_stages, std::views::iota(Count{1}, most + 1),
         [&](const Layout& layout) {
           if (!pins_.schedule) return layout.virtual_stages == 1 || cuts_evenly(model_, layout.chunks());
           const PipelineSchedule& schedule = *kSchedules[*pins_.schedule];
           if (layout.virtual_stages == 1 || !schedule.interleaves)
             return layout.virtual_stages == schedule.usual_virtual_stages;
           return cuts_evenly(model_, layout.chunks());
         });
  expand(layouts, &Layout::schedule, pins_.schedule, all_of<Schedule>(),
         [&](const Layout& layout) { return tries(layout.schedule, layout); });
}

void Space::add_offload(Layouts& layouts) const {
  expand(layouts, &Layout::offload, pins_.offload, all_of<Offload>(), [&](const Layout& layout) {
    // A CPU's host is itself.
    return layout.offload == Offload::none ||
           (framework_->strategies[layout.strategy].offload[layout.offload] &&
            !job_.cluster->node.gpu.is_cpu);
  });
}

Layouts Space::blocks(const Layout& mesh) const {
  Layouts layouts{mesh};
  split_sequence(layouts);
  split_batch(layouts);
  add_recomputation(layouts);
  return layouts;
}

Layouts Space::placements(const Layout& blocks) const {
  Layouts layouts{blocks};
  split_pipeline(layouts);
  add_offload(layouts);
  return layouts;
}

const Scenario& Space::scenario(const Layout& layout) const {
  std::optional<Scenario>& kept = scenarios_[layout.strategy];
  Scenario& scenario = kept ? *kept : kept.emplace(scenario_of(job_, framework_, layout));
  Workload& workload = scenario.workload;
  workload.layout = layout;
  if (!pins_.stage_layers.empty() || !framework_->takes_stage_layers) return scenario;
  // A framework that would refuse layers that do not divide is told where to cut.
  workload.stage_layers.clear();
  if (workload.stack.stage_split == StageSplit::even && !cuts_evenly(model_, layout.chunks()) &&
      layout.chunks() <= most_chunks(model_))
    workload.stage_layers = layers_of_chunks(workload);
  return scenario;
}

bool Space::runs(const Layout& layout) const {
  const Scenario& candidate = scenario(layout);
  return !check(candidate) && !framework_refusal(candidate.workload);
}

bool Space::any_runs(const Layout& blocks) const {
  const bool is_plain = !pins_.schedule && !pins_.virtual_stages && !pins_.offload;
  return is_plain
             ? runs(blocks)
             : std::ranges::any_of(placements(blocks), [&](const Layout& layout) { return runs(layout); });
}

// No rule ties the sequence's settings, the batch's and offload to each other, so their counts multiply.
Count Space::count(const Layout& mesh) const {
  Layouts sequences{mesh};
  split_sequence(sequences);
  split_batch(sequences);
  if (sequences.empty()) return 0;
  std::erase_if(sequences, [&, least = sequences.front().micro_batch](const Layout& layout) {
    return layout.micro_batch != least;
  });
  Layouts offloads{mesh};
  add_offload(offloads);
  std::erase_if(offloads, [&](const Layout& layout) {
    return layout.offload != Offload::none && job_.recipe.relaxed.of_gradients();
  });
  Layouts policies{mesh};
  add_recomputation(policies);
  const Count plain = std::ranges::count(policies, Recompute::none, &Layout::recompute);
  Count valid = 0;
  Count batches = 0;
  for (Layout layout : sequences) {
    layout.recompute = pins_.recompute.value_or(Recompute::none);
    layout.offload = pins_.offload.value_or(Offload::none);
    if (!any_runs(layout) || valid++ > 0) continue;
    Layouts others{layout};
    split_batch(others);
    split_pipeline(others);
    for (const Layout& each : others) {
      const bool needs_plain = !pins_.schedule && schedule_of(each).splits_backward;
      if (runs(each)) batches += needs_plain ? plain : std::ssize(policies);
    }
  }
  return valid * batches * std::ssize(offloads);
}

void enumerate(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
               const std::function<void(const Scenario&)>& visit) {
  const Space space(job, framework, family);
  for (const Layout& mesh : space.meshes()) {
    for (const Layout& blocks : space.blocks(mesh)) {
      for (const Layout& layout : space.placements(blocks)) {
        if (space.runs(layout)) visit(space.scenario(layout));
      }
    }
  }
}

}  // namespace meshplan
