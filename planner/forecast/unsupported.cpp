#include "planner/forecast/unsupported.hpp"

#include <algorithm>

#include "planner/job/job_edit.hpp"
#include "planner/job/job_keys.hpp"
#include "sim/prediction.hpp"

namespace meshplan {
namespace {

bool changes_anything(const Job& job, const Layout& layout, std::string_view key) {
  const Job plain = edited(job, {{key, kOpen}});
  if (plain.recipe.lora.dropout != job.recipe.lora.dropout) return true;
  const Scenario with = scenario_of(job, home_framework(job), layout);
  const Scenario without = scenario_of(plain, home_framework(job), layout);
  if (check(with) || check(without)) return true;
  const Prediction a = predict(with);
  const Prediction b = predict(without);
  return a.time.step != b.time.step || a.memory.device != b.memory.device;
}

}  // namespace

std::optional<std::string> unsupported_key(const Job& job, const Layout& layout,
                                           const std::vector<std::string>& honoured) {
  const auto is_honoured = [&](std::string_view key) { return std::ranges::count(honoured, key) > 0; };
  if (!is_plain(job.recipe.task) && !is_honoured("training.task")) return "training.task";
  for (const JobKey& key : job_keys()) {
    const Value& given = job.document.nearest(key.path);
    if (key.needs_support && given.path == key.path && !is_honoured(key.path) &&
        changes_anything(job, layout, key.path))
      return std::string(key.path);
  }
  return std::nullopt;
}

}  // namespace meshplan
