// Reads measurements as users bring them: runs as JSON lines or CSV, reports of `meshplan run`, and the
// output of nccl-tests.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "planner/calibration/measurements.hpp"

namespace meshplan {

class MeasurementReader {
 public:
  // `node` is for the jobs that name no hardware or, if it `replaces` theirs, for all.
  explicit MeasurementReader(Catalogue catalogue, std::optional<Value> node = std::nullopt,
                             bool replaces = false)
      : catalogue_(std::move(catalogue)), node_(std::move(node)), replaces_(replaces) {}

  // Knows a file by what it holds. Refuses one that holds no measurements of any kind.
  void add_file(const std::filesystem::path& path);

  // Adds the published runs that are built in: up to ten from each study.
  void add_sample();

  // Takes a map with `job` and `measured`, or a report.
  void add_run(const Value& record);

  [[nodiscard]] Measurements& measurements() { return measurements_; }

 private:
  [[nodiscard]] Value job_of(const Value& record) const;

  Catalogue catalogue_;
  std::optional<Value> node_;
  bool replaces_;
  Measurements measurements_;
};

}  // namespace meshplan
