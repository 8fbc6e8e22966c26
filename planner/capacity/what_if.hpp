// Several jobs, each planned, for setting side by side.
#pragma once

#include "planner/capacity/capacity.hpp"

namespace meshplan {

// A job with every choice made. If nothing fits, its layout is the one that comes nearest.
struct Case {
  std::string name;
  Job job;
  Forecast forecast;
};

// A search over clusters chooses one framework for them all, which a search on one of them might not.
JobEdits framework_edits(const ClusterPlan& plan);

// The job on its own cluster, or on the best of those that it leaves open.
Job settle_cluster(const Value& document, const Catalogue& catalogue, const Progress& progress = {});

Case plan_case(std::string name, const Value& document, const Catalogue& catalogue,
               const Progress& progress = {});

struct Variation {
  std::string key;
  std::vector<std::string> values;  // Each is the user's own text, as `--set` takes it.

  bool operator==(const Variation&) const = default;
};

// Reads "KEY=V1,V2". Commas inside brackets or quotes stay in their value.
Variation read_variation(const std::string& text);

struct SweepRow {
  std::vector<std::string> values;  // There is one for each variation.
  std::optional<Case> planned;
  Message refusal;  // This says why it is not planned.
};

struct Sweep {
  std::vector<Variation> variations;
  std::vector<SweepRow> rows;  // Every combination has one, and the last key changes fastest.
};

// It is called as each row is done, on the thread that planned it.
using OnRow = std::function<void(std::size_t index, const SweepRow& row)>;

// The document with one value of each variation.
Value varied(Value document, const std::vector<Variation>& variations,
             const std::vector<std::string>& values);

// A combination that cannot run is a row that says why. If none can, that is thrown.
Sweep sweep(const Value& document, const std::vector<Variation>& variations, const Catalogue& catalogue,
            const Progress& progress = {}, const OnRow& on_row = {});

}  // namespace meshplan
