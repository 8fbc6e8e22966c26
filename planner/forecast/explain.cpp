#include "planner/forecast/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/forecast.hpp"
#include "base/messages/tasks.hpp"
#include "model/training/rules.hpp"

namespace meshplan {
namespace {

// Compute always takes its share, so another cause is the bottleneck once it takes this much of the step.
// Both shares are a matter of taste.
constexpr double kBottleneckShare = 0.3;
constexpr double kWorthMentioning = 0.03;

constexpr Bottleneck cause_of(TimePart part) {
  switch (part) {
    case TimePart::host: return Bottleneck::host;
    case TimePart::pipeline_bubble: return Bottleneck::pipeline_bubble;
    case TimePart::offload: return Bottleneck::offload;
    case TimePart::generation: return Bottleneck::generation;
    default: return waits_for_others(part) ? Bottleneck::communication : Bottleneck::compute;
  }
}

EnumMap<Bottleneck, double> shares_of(const StepTime& time) {
  EnumMap<Bottleneck, double> shares;
  for (const TimePart part : all_of<TimePart>()) shares[cause_of(part)] += time.parts[part] / time.step;
  return shares;
}

Strategy usual_strategy(Family family, const Framework& framework) {
  if (family == Family::fsdp) return Strategy::fsdp;
  if (family != Family::zero) return Strategy::ddp;
  return framework.strategies[Strategy::zero1].runs && !framework.strategies[Strategy::zero3].runs
             ? Strategy::zero1
             : Strategy::zero3;
}

Message describe_traits(const Workload& workload) {
  const Layout& layout = workload.layout;
  std::vector<Argument> traits;
  if (family_of(layout) == Family::three_d && workload.mesh().size(Axis::data) > 1)
    traits.emplace_back(title_of(layout.strategy));
  if (layout.sequence_parallel && layout.tp > 1) traits.emplace_back(msg::trait_sequence_parallel);
  if (layout.cp > 1)
    traits.push_back(layout.cp_kind == ContextKind::ring ? Argument(msg::trait_context_ring) : "Ulysses");
  const PipelineSchedule& schedule = schedule_of(layout);
  if (layout.pp > 1 && (layout.virtual_stages == 1 || schedule.splits_backward))
    traits.emplace_back(schedule.title);
  if (layout.virtual_stages > 1 && schedule.interleaves)
    traits.emplace_back(msg::trait_interleaved(layout.virtual_stages));
  if (const std::vector<Count>& layers = workload.stage_layers; !layers.empty())
    traits.emplace_back(msg::trait_uneven_stages(std::ranges::min(layers), std::ranges::max(layers)));
  traits.emplace_back(msg::trait_micro_batch(layout.micro_batch));
  const Count passes = workload.micro_batches();
  traits.emplace_back(passes > 1 ? msg::trait_accumulation(passes) : msg::trait_no_accumulation());
  if (layout.recompute_layers) {
    traits.emplace_back(msg::trait_recomputed_layers(*layout.recompute_layers));
  } else {
    traits.emplace_back(layout.recompute == Recompute::none ? msg::trait_no_recomputation()
                                                            : msg::trait_recomputation(layout.recompute));
  }
  if (layout.offload != Offload::none)
    traits.emplace_back(layout.offload == Offload::all ? msg::trait_offload_all
                                                       : msg::trait_offload_optimizer);
  return join_items(traits, msg::list_and);
}

}  // namespace

Message describe_mesh(const Workload& workload) {
  const Layout& layout = workload.layout;
  std::vector<std::string> axes;
  for (const auto& [name, degree] :
       {std::pair{"tp", layout.tp}, {"pp", layout.pp}, {"cp", layout.cp}, {"dp", workload.mesh().dp()}}) {
    if (degree > 1) axes.push_back(fmt::format("{} {}", name, degree));
  }
  Message mesh = axes.empty() ? msg::mesh_one_gpu() : msg::verbatim(fmt::to_string(fmt::join(axes, " x ")));
  if (layout.tables != TableSharding::replicated) mesh = msg::mesh_tables_sharded(mesh, layout.tables);
  if (layout.ep > 1) mesh = msg::mesh_expert_parallel(mesh, layout.ep);
  if (layout.expert_tp > 1) mesh = msg::mesh_expert_tensor_parallel(mesh, layout.expert_tp);
  return layout.strategy == Strategy::hsdp ? msg::mesh_shard_group(mesh, layout.shard_group) : mesh;
}

Message describe_layout(const Workload& workload) {
  const Layout& layout = workload.layout;
  const bool plain = family_of(layout) != Family::three_d && layout.cp == 1 && layout.ep == 1 &&
                     layout.strategy != Strategy::hsdp && layout.tables == TableSharding::replicated;
  if (plain) return msg::layout_with_traits(title_of(layout), describe_traits(workload));
  return msg::layout_on_mesh_with_traits(title_of(layout), describe_mesh(workload),
                                         describe_traits(workload));
}

Message describe_overflow(const MemoryUse& memory, const Node& node) {
  if (limit_of(memory, node) == Limit::host_memory)
    return msg::overflow_host(memory.host, memory.host - node.host_memory, node.host_memory);
  const MemoryParts& parts = memory.at_peak;
  const Bytes state =
      parts[MemoryPart::weights] + parts[MemoryPart::gradients] + parts[MemoryPart::optimizer];
  const std::array<std::pair<Bytes, const MessageKindOf<3>*>, 5> culprits{
      {{state, &msg::overflow_state},
       {parts[MemoryPart::activations] + parts[MemoryPart::temporaries], &msg::overflow_activations},
       {parts[MemoryPart::logits], &msg::overflow_logits},
       {parts[MemoryPart::buffers], &msg::overflow_buffers},
       {parts[MemoryPart::rollout], &msg::overflow_rollout}}};
  const auto [most, words] = std::ranges::max(culprits, {}, [](const auto& each) { return each.first; });
  return (*words)(most, memory.device, memory.device - node.gpu.memory);
}

Percent chance_of(double probability) {
  // No forecast is sure enough for 100%, and rounding up must not make a tight fit look safe.
  constexpr double kSurest = 0.99;
  return {std::min(kSurest, std::floor(100 * probability) / 100)};
}

Message describe_absence(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
                         const std::function<std::optional<Message>(const Scenario&)>& further_refusal) {
  LayoutChoices choices = job.layout;
  if (!choices.shard_group) choices.strategy = choices.strategy.value_or(usual_strategy(family, *framework));
  if (family == Family::three_d) {
    if (!job.model.architecture->is_transformer()) return msg::absent_not_transformer;
    if (job.cluster->gpus == 1) return msg::absent_one_gpu;
    if (std::ranges::none_of(framework->strategies.values, [](const StrategySupport& each) {
          return each.with[Parallelism::tp] || each.with[Parallelism::pp];
        }))
      return msg::absent_not_in_framework(framework->name);
    if (choices.tp == 1 && choices.pp == 1) return msg::absent_ruled_out;
    if (choices.tp.value_or(1) * choices.pp.value_or(1) == 1) return msg::absent_nothing_divides;
  }
  const Scenario scenario = scenario_of(job, framework, plain_layout(choices, *job.cluster));
  if (family_of(scenario.workload.layout) != family) return msg::absent_ruled_out;
  if (const std::optional<Problem> problem = check(scenario))
    return msg::absent_cannot_run(describe({}, *problem));
  std::optional<Message> refusal = framework_refusal(scenario.workload);
  if (!refusal) refusal = further_refusal(scenario);
  return msg::absent_cannot_run(refusal.value_or(msg::absent_no_layout_keeps_choices()));
}

Bottleneck bottleneck_of(const StepTime& time) {
  EnumMap<Bottleneck, double> shares = shares_of(time);
  shares[Bottleneck::compute] = kBottleneckShare;
  return std::ranges::max(all_of<Bottleneck>(), {}, [&](Bottleneck cause) { return shares[cause]; });
}

Message describe_bottleneck(const StepTime& time) {
  const EnumMap<Bottleneck, Message> causes{{msg::bottleneck_compute, msg::bottleneck_communication,
                                             msg::bottleneck_pipeline_bubble, msg::bottleneck_kernel_launches,
                                             msg::bottleneck_offload, msg::bottleneck_generation}};
  const EnumMap<Bottleneck, double> shares = shares_of(time);
  Messages losses{msg::bottleneck_exposed_share(Percent{shares[Bottleneck::communication]})};
  for (const Bottleneck cause :
       {Bottleneck::pipeline_bubble, Bottleneck::host, Bottleneck::offload, Bottleneck::generation}) {
    if (shares[cause] >= kWorthMentioning)
      losses.push_back(msg::bottleneck_further_share(Percent{shares[cause]}, causes[cause]));
  }
  return msg::bottleneck_verdict(causes[bottleneck_of(time)], joined(losses, msg::list_and));
}

}  // namespace meshplan
