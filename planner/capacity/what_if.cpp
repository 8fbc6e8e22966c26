#include "planner/capacity/what_if.hpp"

#include <algorithm>

#include "base/messages/capacity.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/job/job_file.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kMostRows = 10'000;

[[noreturn]] void refuse(const std::string& text, const Message& reason, const Message& hint) {
  throw InputError({"--vary"}, {"", msg::quoted(text), reason, hint});
}

std::vector<SweepRow> combinations(const std::vector<Variation>& variations) {
  std::vector<SweepRow> rows(1);
  for (const Variation& variation : variations) {
    if (std::ranges::count(variations, variation.key, &Variation::key) > 1)
      refuse(variation.key, msg::vary_twice, msg::vary_twice_hint);
    if (rows.size() * variation.values.size() > kMostRows)
      refuse(variation.key, msg::vary_too_many(kMostRows), msg::vary_too_many_hint);
    std::vector<SweepRow> more;
    for (const SweepRow& row : rows) {
      for (const std::string& value : variation.values) more.emplace_back(row).values.push_back(value);
    }
    rows = std::move(more);
  }
  return rows;
}

}  // namespace

JobEdits framework_edits(const ClusterPlan& plan) {
  if (FrameworkCandidates(*plan.job).eligible.size() == 1) return {};
  return {{"training.framework", plan.found.scenario.workload.framework->name}};
}

// The job on its best cluster, and what keeps the framework with which that cluster won.
static std::pair<Job, JobEdits> on_best_cluster(const Value& document, const Catalogue& catalogue,
                                                const Progress& progress) {
  const ClusterSpace space = read_cluster_space(document, catalogue);
  if (!space.is_open()) return {space.job(), {}};
  const std::optional<ClusterPlan> best = best_cluster_plan(space, progress);
  if (!best) return {on_largest_cluster(space), {}};
  return {*best->job, framework_edits(*best)};
}

Job settle_cluster(const Value& document, const Catalogue& catalogue, const Progress& progress) {
  const auto [job, edits] = on_best_cluster(document, catalogue, progress);
  return edits.empty() ? job : edited(job, edits);
}

Case plan_case(std::string name, const Value& document, const Catalogue& catalogue,
               const Progress& progress) {
  const auto [job, edits] = on_best_cluster(document, catalogue, progress);
  const Job tuned = with_best_rollout(edits.empty() ? job : edited(job, edits), progress.stop);
  PlanSearch plan_search(tuned, progress.stop);
  // As `estimate` does, a layout that the framework would refuse is answered with a note.
  const bool has_layout = plan_search.best_fit() || plan_search.nearest_to_fitting();
  return {std::move(name), job, forecast(job, has_layout ? plan_search.choose() : plain_scenario(job))};
}

Variation read_variation(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) refuse(text, msg::vary_malformed, msg::vary_malformed_hint);
  Variation variation{std::string(trim(text.substr(0, equals))), {""}};
  int depth = 0;
  bool quoted = false;
  for (const char c : text.substr(equals + 1)) {
    quoted = quoted != (c == '"');
    depth += quoted ? 0 : static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (c == ',' && depth == 0 && !quoted) {
      variation.values.emplace_back();
    } else {
      variation.values.back() += c;
    }
  }
  for (std::string& value : variation.values) value = std::string(trim(value));
  if (std::ranges::count(variation.values, "") > 0)
    refuse(text, msg::vary_empty_value, msg::vary_empty_value_hint);
  return variation;
}

Value varied(Value document, const std::vector<Variation>& variations,
             const std::vector<std::string>& values) {
  for (std::size_t i = 0; i < variations.size(); ++i)
    apply_setting(document, variations[i].key + "=" + values[i], "--vary");
  return document;
}

Sweep sweep(const Value& document, const std::vector<Variation>& variations, const Catalogue& catalogue,
            const Progress& progress, const OnRow& on_row) {
  Sweep result{variations, combinations(variations)};
  in_parallel(std::ssize(result.rows), progress, [&](Count index) {
    SweepRow& row = result.rows[index];
    try {
      row.planned = plan_case(join(row.values, "and"), varied(document, variations, row.values), catalogue,
                              {.stop = progress.stop, .threads = 1});
    } catch (const InputError& error) {
      row.refusal = error.message();
    }
    if (on_row) on_row(index, row);
  });
  if (std::ranges::none_of(result.rows, [](const SweepRow& row) { return row.planned.has_value(); }))
    throw InputError(result.rows.front().refusal);
  return result;
}

}  // namespace meshplan
