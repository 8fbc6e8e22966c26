#include "planner/forecast/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/training/rules.hpp"

namespace meshplan {
namespace {

// Compute always takes its share. Something else is the bottleneck once it takes this much of the step.
constexpr double kBottleneckShare = 0.3;
constexpr double kWorthMentioning = 0.03;

constexpr Bottleneck cause_of(TimePart part) {
  switch (part) {
    case TimePart::host: return Bottleneck::host;
    case TimePart::pipeline_bubble: return Bottleneck::pipeline_bubble;
    case TimePart::offload: return Bottleneck::offload;
    default: return part < TimePart::data_parallel ? Bottleneck::compute : Bottleneck::communication;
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

}  // namespace

Message describe_mesh(const Workload& workload) {
  const Layout& layout = workload.layout;
  std::vector<std::string> axes;
  const auto add = [&](std::string_view name, Count degree) {
    if (degree > 1) axes.push_back(fmt::format("{} {}", name, degree));
  };
  add("tp", layout.tp);
  add("pp", layout.pp);
  add("cp", layout.cp);
  add("dp", workload.mesh().dp());
  std::string text = axes.empty() ? "one GPU" : fmt::format("{}", fmt::join(axes, " x "));
  if (layout.tables != TableSharding::replicated)
    text += fmt::format(", tables sharded by {}", name_of(layout.tables));
  if (layout.ep > 1) text += fmt::format(", ep {}", layout.ep);
  if (layout.expert_tp > 1) text += fmt::format(", expert tp {}", layout.expert_tp);
  if (layout.strategy == Strategy::hsdp) text += fmt::format(", shards of {}", layout.shard_group);
  return text;
}

Message describe_layout(const Workload& workload) {
  const Layout& layout = workload.layout;
  const bool three_d = family_of(layout) == Family::three_d;
  std::vector<std::string> traits;
  if (three_d && workload.mesh().size(Axis::data) > 1) traits.emplace_back(title_of(layout.strategy));
  if (layout.sequence_parallel && layout.tp > 1) traits.emplace_back("sequence parallelism");
  if (layout.cp > 1) traits.emplace_back(layout.cp_kind == ContextKind::ring ? "a context ring" : "Ulysses");
  if (layout.virtual_stages > 1) {
    traits.push_back(fmt::format("{} interleaved chunks a stage", layout.virtual_stages));
  } else if (layout.pp > 1) {
    traits.emplace_back(layout.schedule == Schedule::gpipe ? "GPipe" : "1F1B");
  }
  traits.push_back(fmt::format("micro-batch {}", layout.micro_batch));
  const Count passes = workload.micro_batches();
  traits.push_back(passes > 1 ? fmt::format("{} accumulation steps", passes) : "no accumulation");
  traits.push_back(fmt::format("{} recomputation",
                               layout.recompute == Recompute::none ? "no" : name_of(layout.recompute)));
  if (layout.offload != Offload::none) {
    traits.emplace_back(layout.offload == Offload::all ? "weights and optimizer on the host"
                                                       : "the optimizer on the host");
  }
  const bool plain = !three_d && layout.cp == 1 && layout.ep == 1 && layout.strategy != Strategy::hsdp &&
                     layout.tables == TableSharding::replicated;
  return fmt::format("{}{} with {}", title_of(layout), plain ? "" : " (" + describe_mesh(workload) + ")",
                     join(traits, "and"));
}

Message describe_overflow(const MemoryUse& memory, const Node& node) {
  if (limit_of(memory, node) == Limit::host_memory) {
    return fmt::format("it needs {} of host memory a node, {} more than the {} there is",
                       format_bytes(memory.host), format_bytes(memory.host - node.host_memory),
                       format_bytes(node.host_memory));
  }
  const MemoryParts& parts = memory.at_peak;
  const Bytes state =
      parts[MemoryPart::weights] + parts[MemoryPart::gradients] + parts[MemoryPart::optimizer];
  const Bytes work =
      parts[MemoryPart::activations] + parts[MemoryPart::logits] + parts[MemoryPart::temporaries];
  const Bytes most = std::max({state, work, parts[MemoryPart::buffers]});
  const char* other = most == work ? "activations" : "gathered weights and buffers";
  return fmt::format("{} take {} a GPU; in all it needs {}, {} too much",
                     most == state ? "weights, gradients and optimizer state" : other, format_bytes(most),
                     format_bytes(memory.device), format_bytes(memory.device - node.gpu.memory));
}

Message describe_absence(const Job& job, const std::shared_ptr<const Framework>& framework, Family family) {
  LayoutChoices choices = job.layout;
  if (!choices.shard_group) choices.strategy = choices.strategy.value_or(usual_strategy(family, *framework));
  if (family == Family::three_d) {
    if (!job.model.architecture->is_transformer()) return "is for transformers";
    if (job.cluster->gpus == 1) return "needs more than one GPU";
    if (choices.tp == 1 && choices.pp == 1) return "is ruled out by the job's layout";
    if (choices.tp.value_or(1) * choices.pp.value_or(1) == 1) {
      return "has no layout that divides the GPUs, the heads, the layers and the batch in a framework that "
             "runs this job";
    }
  }
  const Scenario scenario = scenario_of(job, framework, plain_layout(choices, *job.cluster));
  if (family_of(scenario.workload.layout) != family) return "is ruled out by the job's layout";
  if (const std::optional<Problem> problem = check(scenario)) return "cannot run: " + describe({}, *problem);
  return "cannot run: " + framework_refusal(scenario.workload).value_or("no layout keeps the job's choices");
}

Bottleneck bottleneck_of(const StepTime& time) {
  EnumMap<Bottleneck, double> shares = shares_of(time);
  shares[Bottleneck::compute] = kBottleneckShare;
  return std::ranges::max(all_of<Bottleneck>(), {}, [&](Bottleneck cause) { return shares[cause]; });
}

Message describe_bottleneck(const StepTime& time) {
  constexpr EnumMap<Bottleneck, std::string_view> kCauses{
      {"compute", "communication", "the pipeline bubble", "kernel launches", "offload"}};
  const EnumMap<Bottleneck, double> shares = shares_of(time);
  std::vector<std::string> losses{
      fmt::format("{:.0f}% of the step is exposed communication", 100 * shares[Bottleneck::communication])};
  for (const Bottleneck cause : {Bottleneck::pipeline_bubble, Bottleneck::host, Bottleneck::offload}) {
    if (shares[cause] >= kWorthMentioning)
      losses.push_back(fmt::format("{:.0f}% {}", 100 * shares[cause], kCauses[cause]));
  }
  return fmt::format("Bound by {}; {}.", kCauses[bottleneck_of(time)], join(losses, "and"));
}

}  // namespace meshplan
