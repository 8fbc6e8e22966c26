#include "planner/job/job.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hwprofiles/topology.hpp"
#include "model/training/micro_batches.hpp"
#include "sim/cost/kernels.hpp"
#include "sim/cost/rollout.hpp"

namespace meshplan {
namespace {

// A token id is an int32. ImageNet's 1.28 million training JPEGs take about 140 GB.
constexpr Bytes kTokenBytes{4};
constexpr Bytes kImageBytes{110e3};

// A second epoch brings no new samples, but it does put them into new batches.
double items_of_run(const Job& job) {
  const RunLength length = job.length.value_or(RunLength{LengthUnit::steps, kAssumedSteps});
  return steps_of(length, job.recipe) * real(job.recipe.global_batch);
}

}  // namespace

double steps_of(const RunLength& length, const Recipe& recipe) {
  // Rounding must not add a step where mean lengths divide the run evenly.
  constexpr double kRounding = 1e-12;
  const double batch = real(recipe.global_batch) * (recipe.batches ? 1 + kRounding : 1);
  switch (length.unit) {
    case LengthUnit::tokens: return std::ceil(real(length.amount) / (batch * real_tokens_per_item(recipe)));
    case LengthUnit::samples:
      return std::ceil(real(length.amount) * length.epochs / (batch * samples_per_item(recipe)));
    case LengthUnit::steps: break;
  }
  return real(length.amount);
}

JobEdit::JobEdit(std::string_view dotted, Typed typed) : key(dotted), value(std::move(typed)) {}

void Job::refuse(const Problem& problem) const {
  throw InputError(document.nearest(problem.key).origin, problem);
}

std::shared_ptr<const Framework> home_framework(const Job& job) {
  if (job.framework) return job.framework;
  if (job.cluster && job.cluster->node.gpu.needs_own_software())
    return read_framework(scalar(job.cluster->node.gpu.frameworks.front(), {}));
  return default_framework(job.model.architecture->is_transformer(), job.recipe.task);
}

AttentionKind attention_of(const Job& job, const Framework& framework) {
  const Stack& stack = framework.strategies[Strategy::ddp].stack;
  // A framework with kernels of its own does not depend on SDPA.
  const auto* attention = job.model.architecture->find<Attention>();
  // Without a mask transformers hands SDPA grouped queries, which before Ampere only its quadratic kernel
  // takes.
  const bool is_quadratic = stack.masks_padding && !job.lengths && attention != nullptr &&
                            attention->kv_heads < attention->heads && !job.cluster->node.gpu.is_cpu &&
                            !job.cluster->node.gpu.generation.attention_efficiency[AttentionKind::flash2];
  const bool eager = (job.model.architecture->lacks_sdpa || is_quadratic) && !stack.fused_kernels;
  return job.stack[&Stack::attention].value_or(
      available_attention(eager ? AttentionKind::eager : stack.attention, job.cluster->node.gpu));
}

std::optional<Bytes> sample_bytes(const Job& job) {
  if (job.run.sample_bytes) return job.run.sample_bytes;
  switch (job.model.architecture->sample) {
    case SampleKind::sequence:
      return std::round(real_tokens_per_item(job.recipe)) * kTokenBytes +
             real(job.recipe.images) * kImageBytes;
    case SampleKind::image: return kImageBytes;
    case SampleKind::features: break;
  }
  return std::nullopt;
}

Layout plain_layout(const LayoutChoices& choices, const Cluster& cluster) {
  Layout layout{
      .strategy = choices.strategy.value_or(choices.shard_group ? Strategy::hsdp : Strategy::ddp),
      .shard_group = choices.shard_group.value_or(0),
      .tp = choices.tp.value_or(1),
      .pp = choices.pp.value_or(1),
      .cp = choices.cp.value_or(1),
      .ep = choices.ep.value_or(1),
      .expert_tp = choices.expert_tp.value_or(1),
      .sequence_parallel = choices.sequence_parallel.value_or(false),
      .cp_kind = choices.cp_kind.value_or(ContextKind::ring),
      .micro_batch = choices.micro_batch.value_or(1),
      .recompute = choices.recompute.value_or(choices.recompute_layers ? Recompute::full : Recompute::none),
      .offload = choices.offload.value_or(Offload::none),
      .tables = choices.tables.value_or(TableSharding::replicated),
      .recompute_layers = choices.recompute_layers};
  const bool names_schedule = choices.schedule && layout.pp > 1;
  layout.virtual_stages = choices.virtual_stages.value_or(
      names_schedule ? kSchedules[*choices.schedule]->usual_virtual_stages : 1);
  layout.schedule = choices.schedule.value_or(usual_schedule(layout.virtual_stages));
  if (layout.strategy == Strategy::hsdp && !choices.shard_group) {
    // Shard within a node, a rack or a slice.
    const Count copies = std::max<Count>(1, cluster.gpus / (layout.tp * layout.pp));
    layout.shard_group = std::gcd(
        copies, std::max<Count>(1, std::max(cluster.node.gpus, gpus_per_slice(cluster)) / layout.tp));
  }
  return layout;
}

Workload workload_of(const Job& job, const std::shared_ptr<const Framework>& framework,
                     const Layout& layout) {
  Stack stack = resolve(framework->strategies[layout.strategy].stack, job.recipe, layout.strategy, job.stack);
  stack.attention = attention_of(job, *framework);
  Recipe recipe = job.recipe;
  recipe.run_items = items_of_run(job);
  return {
      task_of(job.recipe, stack, job.model.architecture, job.teacher ? job.teacher->architecture : nullptr),
      framework,
      std::move(recipe),
      stack,
      layout,
      training_gpus(job.recipe.rollout, job.cluster->gpus),
      job.layout.stage_layers};
}

Scenario scenario_of(const Job& job, const std::shared_ptr<const Framework>& framework,
                     const Layout& layout) {
  Scenario scenario{workload_of(job, framework, layout), job.cluster};
  if (!job.recipe.generates()) return scenario;
  scenario.workload.recipe.rollout = settled_rollout(scenario.workload, *job.cluster);
  scenario.rollout = std::make_shared<RolloutCost>(price_rollout(scenario.workload, *job.cluster));
  return scenario;
}

}  // namespace meshplan
