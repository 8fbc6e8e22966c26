#include "planner/capacity/what_if.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kMostRows = 10'000;

[[noreturn]] void refuse(const std::string& text, const std::string& reason, const std::string& hint) {
  throw InputError({"--vary"}, {"", "'" + text + "'", reason, hint});
}

std::vector<SweepRow> combinations(const std::vector<Variation>& variations) {
  std::vector<SweepRow> rows(1);
  for (const Variation& variation : variations) {
    if (std::ranges::count(variations, variation.key, &Variation::key) > 1)
      refuse(variation.key, "is varied twice", "List its values once.");
    if (rows.size() * variation.values.size() > kMostRows)
      refuse(variation.key, fmt::format("makes more than {} combinations", kMostRows), "Vary less.");
    std::vector<SweepRow> more;
    for (const SweepRow& row : rows) {
      for (const std::string& value : variation.values) more.emplace_back(row).values.push_back(value);
    }
    rows = std::move(more);
  }
  return rows;
}

}  // namespace

Job settle_cluster(const Value& document, const Catalogue& catalogue, const Progress& progress) {
  const ClusterSpace space = read_cluster_space(document, catalogue);
  if (!space.is_open()) return space.job();
  const std::optional<ClusterPlan> cluster_plan = best_cluster_plan(space, progress);
  return cluster_plan ? *cluster_plan->job : roomiest(space);
}

Case plan_case(std::string name, const Value& document, const Catalogue& catalogue,
               const Progress& progress) {
  const Job job = settle_cluster(document, catalogue, progress);
  PlanSearch plan_search(job);
  // As `estimate` does, a layout that the framework would refuse is answered with a note.
  const bool has_layout = plan_search.recommend() || plan_search.nearest_to_fitting();
  return {std::move(name), job, forecast(job, has_layout ? plan_search.choose() : plain_scenario(job))};
}

Variation read_variation(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    refuse(text, "is not KEY=V1,V2,...", "Write it like cluster.nodes=1,2,4.");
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
    refuse(text, "has an empty value", "Write null to leave the key open.");
  return variation;
}

Sweep sweep(const Value& document, const std::vector<Variation>& variations, const Catalogue& catalogue,
            const Progress& progress) {
  Sweep result{variations, combinations(variations)};
  in_parallel(std::ssize(result.rows), progress, [&](Count index) {
    SweepRow& row = result.rows[index];
    try {
      Value changed = document;
      for (std::size_t i = 0; i < variations.size(); ++i)
        apply_setting(changed, variations[i].key + "=" + row.values[i], "--vary");
      row.planned =
          plan_case(join(row.values, "and"), changed, catalogue, {.stop = progress.stop, .threads = 1});
    } catch (const InputError& error) {
      row.refusal = error.what();
    }
  });
  if (std::ranges::none_of(result.rows, [](const SweepRow& row) { return row.planned.has_value(); }))
    throw InputError(result.rows.front().refusal);
  return result;
}

}  // namespace meshplan
