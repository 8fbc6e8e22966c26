#include "model/training/task.hpp"

namespace meshplan {
namespace {

// A reward model has one score where the language model has its vocabulary.
std::shared_ptr<const Architecture> with_score_head(Architecture model) {
  for (Block& block : model.kinds) {
    for (Part& part : block.parts) {
      if (auto* embedding = std::get_if<Embedding>(&part)) embedding->tied = false;
      auto* head = std::get_if<Head>(&part);
      if (head != nullptr && head->kind != HeadKind::classifier)
        *head = {.kind = HeadKind::classifier, .vocab = 1, .norm = head->norm, .width = head->width};
    }
  }
  return std::make_shared<Architecture>(std::move(model));
}

}  // namespace

bool adapts_experts(const Lora& lora, const Stack& stack, const Architecture& model) {
  // PEFT finds experts by the names that they had as linear layers, which gpt-oss's and Llama 4's never were.
  const auto* experts = model.find<Experts>();
  const bool were_layers = experts != nullptr && !experts->plain_runs_all && !model.mxfp4_experts;
  return lora.experts.value_or(stack.fused_experts && were_layers);
}

bool quantises_experts(const Lora& lora, const Stack& stack, const Architecture& model) {
  return lora.quantize_experts.value_or(!stack.fused_experts || model.mxfp4_experts);
}

std::shared_ptr<const Task> task_of(const Recipe& recipe, const Stack& stack,
                                    std::shared_ptr<const Architecture> model,
                                    std::shared_ptr<const Architecture> teacher) {
  if (recipe.task == TaskKind::reward) model = with_score_head(*model);
  // GRPO scores a whole rollout before it trains on any of it.
  Task task{.modules = {{model}}, .trains_first = recipe.task != TaskKind::grpo};
  const Count sequences = recipe.sequences_per_item();
  const auto add_frozen = [&](std::shared_ptr<const Architecture> frozen) {
    task.phases.push_back({static_cast<int>(task.modules.size()), PhaseKind::infer, sequences});
    task.modules.push_back({std::move(frozen), false});
  };
  if (recipe.task == TaskKind::grpo && stack.recomputes_log_probs)
    task.phases.push_back({0, PhaseKind::infer, sequences});
  if (recipe.reference_or_default() == Reference::model) {
    if (recipe.method == Method::full) {
      add_frozen(model);
    } else {
      task.phases.push_back({0, PhaseKind::infer, sequences, /*adapters=*/false});
    }
  }
  if (teacher) add_frozen(std::move(teacher));
  task.phases.push_back({0, PhaseKind::train, sequences});
  return std::make_shared<Task>(std::move(task));
}

}  // namespace meshplan
