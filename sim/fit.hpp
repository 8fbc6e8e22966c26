// Robust, bounded least squares in logarithms, pulled toward a prior. It knows nothing of what it fits.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "base/progress.hpp"
#include "hwprofiles/constants.hpp"

namespace meshplan {

struct Unknown {
  double prior = 1;
  Bounds bounds;
};

// Where the prediction should lie: a verdict such as "it ran out of memory" gives only one side.
enum class Side : std::uint8_t { at, above, below };

struct Datum {
  double measured = 1;
  double noise = 0.05;  // This is in logarithms. An error past it pulls no harder (Huber's loss).
  double weight = 1;
  Side side = Side::at;
};

struct FitProblem {
  std::vector<Unknown> unknowns;
  std::vector<Datum> data;
  std::function<double(std::size_t datum, std::span<const double> values)> predict;
  // Where this is given and false, the derivative is taken as zero, which saves a prediction.
  std::function<bool(std::size_t datum, std::size_t unknown)> may_depend;
  Progress
      progress;  // It counts rounds. Its threads share the predictions, so these must be safe to run at once.
};

// The weight of each of `count` data whose errors go together, so that in all they weigh `most` at most.
constexpr double capped_weight(double count, double most) { return std::min(1.0, most / count); }

class Fit {
 public:
  explicit Fit(FitProblem problem);

  [[nodiscard]] const std::vector<double>& values() const { return best_.values; }

  // Each is log(predicted / measured) at the fitted values.
  [[nodiscard]] const std::vector<double>& errors() const { return best_.errors; }

  // Predicted over measured, at any values.
  [[nodiscard]] double ratio(std::size_t datum, std::span<const double> values) const {
    return problem_.predict(datum, values) / problem_.data[datum].measured;
  }

  // Whether any prediction moves with it.
  [[nodiscard]] bool is_informed(std::size_t unknown) const;

  // The values that the other data alone would give, with predictions taken as linear around the fit.
  [[nodiscard]] std::vector<double> values_without(
      const std::function<bool(std::size_t datum)>& is_left_out) const;

  // The same, repeated with new predictions until the cost of the other data stops falling.
  [[nodiscard]] std::vector<double> refit_without(
      const std::function<bool(std::size_t datum)>& is_left_out) const;

 private:
  using Filter = std::function<bool(std::size_t)>;
  struct Point {
    std::vector<double> values;
    std::vector<double> errors;
  };

  // One round from `point`, which says whether another is worth trying.
  bool descend(Point& point, const Filter& is_left_out) const;
  [[nodiscard]] std::vector<double> linear_step(const Point& from, const Filter& is_left_out) const;
  [[nodiscard]] std::vector<double> errors_at(const std::vector<double>& values) const;
  [[nodiscard]] double cost(const Point& point, const Filter& is_left_out) const;
  void for_each_datum(const std::function<void(std::size_t)>& work) const;
  void find_jacobian();

  FitProblem problem_;
  Point best_;
  std::vector<double> jacobian_;  // It has a row for each error, and a column for each log(value).
};

}  // namespace meshplan
