#include "model/training/task_rules.hpp"

#include "base/messages/common.hpp"
#include "base/messages/layout.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/divisors.hpp"

namespace meshplan {
namespace {

bool is_language_model(const Architecture& model) {
  const auto* head = model.find<Head>();
  return model.is_transformer() && model.splits.causal && head != nullptr && head->kind == HeadKind::lm;
}

std::optional<Problem> check_modules(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const TaskKind task = recipe.task;
  const bool fits_model = task == TaskKind::reward ? workload.model().is_transformer() &&
                                                         workload.model().sample == SampleKind::sequence
                                                   : is_language_model(workload.model());
  if (!is_plain(task) && !fits_model)
    return Problem{"training.task", msg::quoted(task), msg::task_needs_language_model,
                   msg::use(TaskKind::sft)};
  const Reference reference = recipe.reference_or_default();
  if (reference != Reference::none && task != TaskKind::dpo && task != TaskKind::grpo)
    return Problem{"training.reference", msg::quoted(reference), msg::task_has_no_use_for(task),
                   msg::remove_it};
  if (reference == Reference::precomputed && task == TaskKind::grpo) {
    return Problem{"training.reference", msg::quoted(reference), msg::completions_are_not_known,
                   msg::use(msg::list_or(Reference::model, Reference::none))};
  }
  if (task != TaskKind::distill) return std::nullopt;
  if (workload.task->modules.size() == 1)
    return Problem{"training.task", msg::quoted(task), msg::task_needs_teacher, msg::task_add_teacher};
  if (is_language_model(*workload.task->modules.back().architecture)) return std::nullopt;
  return Problem{"training.teacher", Message(), msg::teacher_is_no_language_model, msg::task_add_teacher};
}

std::optional<Problem> check_dtypes(const Recipe& recipe) {
  if (recipe.method != Method::qlora || is_quantised(recipe.base_dtype.value_or(BaseDtype::nf4)))
    return std::nullopt;
  return Problem{"training.base_dtype", msg::quoted(recipe.base_dtype.value_or(BaseDtype::nf4)),
                 msg::qlora_needs_quantised_base, msg::use_lora_or_quantise};
}

std::optional<Problem> check_rollout(const Recipe& recipe) {
  const Rollout& rollout = recipe.rollout;
  if (recipe.task != TaskKind::grpo && recipe.task != TaskKind::distill)
    return Problem{"training.rollout", Message(), msg::task_has_no_use_for(recipe.task), msg::remove_it};
  const Count prompt = rollout.prompt_len.value_or(0);
  const Count completion = rollout.completion_len.value_or(0);
  if (prompt + completion > recipe.seq_len) {
    return Problem{"training.rollout", Message(), msg::rollout_too_long(prompt, completion, recipe.seq_len),
                   msg::rollout_raise_seq_len(prompt + completion)};
  }
  if (const double mean = rollout.mean_completion_len.value_or(0); mean > real(completion)) {
    return Problem{"training.rollout.mean_completion_len", mean, msg::rollout_mean_above_cap,
                   msg::use_this_or_less(completion)};
  }
  const Count generations = rollout.generations.value_or(1);
  if (recipe.global_batch % generations == 0) return std::nullopt;
  return Problem{"training.rollout.generations", generations,
                 msg::does_not_divide(recipe.global_batch, msg::whole_completions),
                 msg::use(nearest_divisors(recipe.global_batch, generations))};
}

}  // namespace

std::optional<Problem> check_task(const Workload& workload) {
  std::optional<Problem> problem = check_modules(workload);
  if (!problem) problem = check_dtypes(workload.recipe);
  if (!problem && workload.recipe.generates()) problem = check_rollout(workload.recipe);
  return problem;
}

}  // namespace meshplan
