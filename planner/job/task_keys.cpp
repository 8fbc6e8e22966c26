#include "planner/job/task_keys.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/limits.hpp"
#include "planner/job/model_section.hpp"

namespace meshplan {

TaskKind implied_task(const Fields& training) {
  if (training.has("teacher")) return TaskKind::distill;
  return training.has("rollout") ? TaskKind::grpo : TaskKind::sft;
}

void read_teacher(const Fields& fields, Job& job) {
  const Value* teacher = fields.find("teacher");
  if (teacher == nullptr) return;
  if (job.recipe.task != TaskKind::distill)
    teacher->refuse(msg::task_has_no_use_for(job.recipe.task), msg::remove_it);
  job.teacher = read_model(*teacher, fields.maybe_count("seq_len", kSequenceRange).value_or(kUsualSeqLen));
}

JobEdits write_teacher(const Job& job) {
  if (!job.teacher) return {};
  Job alone;
  alone.model = *job.teacher;
  JobEdits keys = write_model(alone);
  for (JobEdit& each : keys) each.key.replace(0, std::string_view("model").size(), "training.teacher");
  return keys;
}

void read_rollout_lengths(const Fields& /*fields*/, Job& job) {
  Recipe& recipe = job.recipe;
  if (!recipe.generates()) return;
  auto& prompt = recipe.rollout.prompt_len;
  auto& completion = recipe.rollout.completion_len;
  if (job.document.nearest("training.seq_len").key != "seq_len" && (prompt || completion))
    recipe.seq_len = prompt.value_or(recipe.seq_len / 2) + completion.value_or(recipe.seq_len / 2);
  const auto rest = [&](Count taken) { return std::max<Count>(1, recipe.seq_len - taken); };
  if (!completion) completion = rest(prompt.value_or(recipe.seq_len / 2));
  if (!prompt) prompt = rest(*completion);
}

}  // namespace meshplan
