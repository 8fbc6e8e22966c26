#include "planner/export/run_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/wording.hpp"
#include "model/data/lengths.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan {
namespace {

// A scheduler's time limit is the slow end of the forecast with as much again to spare, and time to load and
// save. Both are assumed.
constexpr double kTimeMargin = 2;
constexpr Seconds kStartAndSave = 30 * kMinute;

// A run of unknown length has no best interval, and saves this often. It is a judgement.
constexpr Seconds kUsualInterval = 30 * kMinute;

std::string one_line(const Value& value) {
  std::vector<std::string> items;
  items.reserve(value.items.size());
  for (const Value& item : value.items)
    items.push_back(value.is_map() ? item.key + ": " + item.text : item.text);
  if (value.is_map()) return fmt::format("{{{}}}", fmt::join(items, ", "));
  return value.is_list() ? fmt::format("{}", fmt::join(items, ",")) : value.text;
}

// Each key that the job gives under training, stack or layout.
std::vector<Entry> given_variables(const Job& job) {
  std::vector<Entry> variables;
  for (const JobKey& key : job_keys()) {
    const Value& given = job.document.nearest(key.path);
    const bool is_wanted = key.path.starts_with("training.") || key.path.starts_with("stack.") ||
                           key.path.starts_with("layout.");
    if (!is_wanted || given.path != key.path || given.kind == Value::Kind::null) continue;
    const DataFile* file = key.path == "training.lengths" ? file_of(job.lengths.get()) : nullptr;
    variables.push_back({variable_of(key), {file != nullptr ? file->path : one_line(given)}});
  }
  return variables;
}

}  // namespace

void add_run(TemplateContext& context, const Job& job, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  const double steps = forecast.run ? std::ceil(forecast.run->steps) : 0;
  const Seconds limit = forecast.run ? kTimeMargin * steps * prediction.slowest + kStartAndSave : Seconds();
  const Seconds interval =
      forecast.run ? forecast.run->interval : job.run.checkpoint_interval.value_or(kUsualInterval);
  const double most_steps = forecast.run ? steps : real(kAssumedSteps);
  const Cluster& cluster = *prediction.scenario.cluster;
  const Bytes share =
      cluster.node.host_memory * real(cluster.gpus_in_use_per_node()) / real(cluster.node.gpus);
  const bool by_epochs = !job.length || job.length->unit == LengthUnit::samples;
  const double epochs = job.length ? job.length->epochs : 1;
  context.add({{"steps", static_cast<Count>(steps)},
               {"by_epochs", by_epochs},
               {"epochs", Word{fmt::format("{}", epochs)}},
               {"whole_epochs", static_cast<Count>(std::ceil(epochs))},
               {"save_steps", static_cast<Count>(std::max(
                                  1.0, std::min(std::round(interval / prediction.time.step), most_steps)))},
               {"async_checkpoints", job.run.checkpoint == CheckpointMode::async},
               {"minutes", static_cast<Count>(std::ceil(limit / kMinute))},
               {"host_gib", static_cast<Count>(std::ceil(prediction.memory.host / kGiB))},
               {"host_share_gib", static_cast<Count>(std::max(share, prediction.memory.host) / kGiB)},
               {"given", given_variables(job)},
               {"layout", Word{wording(describe_layout(prediction.scenario.workload))}}});
}

}  // namespace meshplan
