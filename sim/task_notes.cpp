#include "sim/task_notes.hpp"

#include "base/messages/forecast.hpp"
#include "base/messages/tasks.hpp"

namespace meshplan {
namespace {

void note_rollout(Messages& notes, const Recipe& recipe, const RolloutCost& cost) {
  const Rollout& rollout = recipe.rollout;
  const Count tp = rollout.tp.value_or(1);
  Message engine = msg::engine_transformers;
  if (rollout.engine == RolloutEngine::server) engine = msg::engine_server(rollout.gpus.value_or(1), tp);
  if (rollout.engine == RolloutEngine::colocate)
    engine = msg::engine_colocated(Percent{rollout.gpu_memory_utilization.value_or(1)}, tp);
  notes.push_back(msg::note_rollout(engine, recipe.global_batch, cost.generation, cost.at_once));
  if (rollout.mean_completion_len == real(rollout.completion_len.value_or(0)))
    notes.push_back(msg::note_rollout_full_length);
  notes.push_back(msg::note_rollout_few_measurements);
}

void note_adapted_experts(Messages& notes, const Workload& workload) {
  const Architecture& model = workload.model();
  const Lora& lora = workload.recipe.lora;
  if (!lora.experts && !adapts_experts(lora, workload.stack, model)) {
    notes.push_back(msg::note_experts_without_adapters);
  } else if (!lora.experts && (lora.targets[LoraTarget::up] || lora.targets[LoraTarget::down])) {
    notes.push_back(msg::note_experts_merged);
  }
  if (!storage_of(workload).quantises() || model.mxfp4_experts || lora.quantize_experts) return;
  notes.push_back(quantises_experts(lora, workload.stack, model) ? msg::note_experts_in_4_bits
                                                                 : msg::note_experts_not_quantised);
}

Count vocabulary_of(const Module& module) { return module.architecture->find<Head>()->vocab; }

}  // namespace

void note_task(Messages& notes, const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Recipe& recipe = workload.recipe;
  if (recipe.method != Method::full && workload.model().find<Experts>() != nullptr)
    note_adapted_experts(notes, workload);
  const Stack& stack = workload.stack;
  if (recipe.method != Method::full && stack.peft && !stack.wide_adapters && !stack.adapter_dtype &&
      stack.master != MasterWeights::copy && storage_of(workload).weight < kFp32)
    notes.push_back(msg::note_narrow_adapters);
  if (scenario.rollout) note_rollout(notes, recipe, *scenario.rollout);
  if (recipe.reference == Reference::precomputed) notes.push_back(msg::note_reference_precomputed);
  if (recipe.task == TaskKind::distill) {
    const Count teacher = vocabulary_of(workload.task->modules.back());
    const Count student = vocabulary_of(workload.task->modules.front());
    if (teacher != student) notes.push_back(msg::note_vocabularies_differ(teacher, student));
  }
  if (workload.stack.offload_activations && !traits_of(workload.layout.recompute).checkpoints_layers)
    notes.push_back(msg::note_offloads_checkpoints_only);
  if (recipe.optimizer == Optimizer::paged_adamw || recipe.optimizer == Optimizer::paged_adamw_8bit)
    notes.push_back(msg::note_paged_optimizer);
  if (sharding_of(workload).defers_reduction && workload.micro_batches() > 1 && workload.gpus > 1 &&
      recipe.method == Method::full)
    notes.push_back(msg::note_whole_gradients);
}

}  // namespace meshplan
