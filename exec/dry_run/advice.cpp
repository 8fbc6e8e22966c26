#include "exec/dry_run/advice.hpp"

#include <algorithm>

#include "planner/job/job_edit.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {

Advice advise(const Job& job, bool fits, const std::stop_token& stop) {
  JobEdits opened{{"layout", kOpen}};
  // On one GPU, a script that fits has no need of another strategy's offload.
  if (fits && job.cluster->gpus == 1)
    opened.emplace_back("layout.strategy", job.layout.strategy.value_or(Strategy::ddp));
  Advice advice{edited(job, opened)};
  const Scenario written = scenario_of(job, home_framework(job), plain_layout(job.layout, *job.cluster));
  if (!check(written)) advice.as_written = predict(written);

  Plan planned = plan(advice.job, Extras::remedies, stop);
  advice.remedies = std::move(planned.remedies);
  if (planned.choices.empty()) return advice;
  advice.best = std::move(planned.choices.front().forecast);
  const JobEdits before = resolved_job(job, written.workload);
  for (const JobEdit& key : resolved_job(advice.job, advice.best->prediction.scenario.workload)) {
    const auto old = std::ranges::find(before, key.key, &JobEdit::key);
    if (key.key.starts_with("layout.") && (old == before.end() || old->value != key.value))
      advice.changes.push_back(key);
  }
  for (const JobEdit& key : edits_of(switches_of(advice.job, advice.best->prediction.scenario.workload))) {
    if (std::ranges::count(advice.changes, key.key, &JobEdit::key) == 0) advice.changes.push_back(key);
  }
  return advice;
}

}  // namespace meshplan
