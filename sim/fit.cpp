#include "sim/fit.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The limits of the Gauss-Newton rounds, which stop once one saves less than kSettled of the cost.
constexpr int kMostRounds = 12;
constexpr int kMostHalvings = 3;
constexpr int kReweightings = 60;
constexpr double kSettled = 0.002;

// The finite differences, in logarithms, step over the small kinks where NCCL's algorithm or cuBLAS's tile
// changes.
constexpr double kDifference = 0.02;

// A step goes this much past a bound, so that clamping lands on it exactly.
constexpr double kPastBound = 1 + 1e-9;

double residual(const Datum& datum, double error) {
  if (datum.side == Side::above) return std::min(0.0, error);
  return datum.side == Side::below ? std::max(0.0, error) : error;
}

double huber(double x) { return std::abs(x) <= 1 ? x * x / 2 : std::abs(x) - 0.5; }

// Minimises x'Ax / 2 - b'x within bounds, by fixing the unknowns that would cross one (an active-set method).
VectorXd solve_bounded(const MatrixXd& a, const VectorXd& b, const VectorXd& low, const VectorXd& high,
                       VectorXd x) {
  for (Index round = 0; round <= 2 * x.size(); ++round) {
    MatrixXd reduced = a;
    VectorXd descent = b - a * x;
    VectorXd step;
    const auto fix_active = [&](const VectorXd& direction) {
      bool any = false;
      for (Index j = 0; j < x.size(); ++j) {
        if (!((x[j] <= low[j] && direction[j] < 0) || (x[j] >= high[j] && direction[j] > 0))) continue;
        reduced.row(j).setZero();
        reduced.col(j).setZero();
        reduced(j, j) = 1;
        descent[j] = 0;
        any = true;
      }
      return any;
    };
    fix_active(descent);
    do step = reduced.llt().solve(descent);
    while (fix_active(step));
    double reach = 1;
    for (Index j = 0; j < x.size(); ++j) {
      if (step[j] != 0) reach = std::min(reach, ((step[j] > 0 ? high[j] : low[j]) - x[j]) / step[j]);
    }
    x = (x + kPastBound * reach * step).cwiseMax(low).cwiseMin(high);
    if (reach == 1) break;
  }
  return x;
}

}  // namespace

Fit::Fit(FitProblem problem) : problem_(std::move(problem)) {
  for (const Unknown& unknown : problem_.unknowns)
    best_.values.push_back(std::clamp(unknown.prior, unknown.bounds.least, unknown.bounds.most));
  best_.errors = errors_at(best_.values);
  for (int round = 0; round < kMostRounds; ++round) {
    if (problem_.progress.report) problem_.progress.report(round, kMostRounds);
    find_jacobian();
    if (!descend(best_, [](std::size_t) { return false; })) break;
  }
}

bool Fit::descend(Point& point, const Filter& is_left_out) const {
  const double before = cost(point, is_left_out);
  Point next{linear_step(point, is_left_out)};
  next.errors = errors_at(next.values);
  for (int i = 0; i < kMostHalvings && cost(next, is_left_out) > before; ++i) {
    for (std::size_t j = 0; j < next.values.size(); ++j)
      next.values[j] = std::sqrt(next.values[j] * point.values[j]);
    next.errors = errors_at(next.values);
  }
  const double after = cost(next, is_left_out);
  if (after <= before) point = std::move(next);
  return after < before * (1 - kSettled);
}

std::vector<double> Fit::values_without(const Filter& is_left_out) const {
  return linear_step(best_, is_left_out);
}

std::vector<double> Fit::refit_without(const Filter& is_left_out) const {
  Point point = best_;
  for (int round = 0; round < kMostRounds; ++round) {
    if (!descend(point, is_left_out)) break;
  }
  return point.values;
}

void Fit::for_each_datum(const std::function<void(std::size_t)>& work) const {
  in_parallel(std::ssize(problem_.data),
              {.stop = problem_.progress.stop, .threads = problem_.progress.threads}, work);
}

std::vector<double> Fit::errors_at(const std::vector<double>& values) const {
  std::vector<double> errors(problem_.data.size());
  for_each_datum([&](std::size_t i) { errors[i] = std::log(ratio(i, values)); });
  return errors;
}

double Fit::cost(const Point& point, const Filter& is_left_out) const {
  double sum = 0;
  for (std::size_t i = 0; i < point.errors.size(); ++i) {
    const Datum& datum = problem_.data[i];
    if (!is_left_out(i)) sum += datum.weight * huber(residual(datum, point.errors[i]) / datum.noise);
  }
  for (std::size_t j = 0; j < point.values.size(); ++j) {
    const Unknown& unknown = problem_.unknowns[j];
    sum += std::pow(std::log(point.values[j] / unknown.prior) / unknown.bounds.doubt, 2) / 2;
  }
  return sum;
}

void Fit::find_jacobian() {
  const std::size_t count = values().size();
  jacobian_.assign(errors().size() * count, 0);
  for (std::size_t j = 0; j < count; ++j) {
    std::vector<double> shifted = values();
    const double shift =
        shifted[j] * std::exp(kDifference) > problem_.unknowns[j].bounds.most ? -kDifference : kDifference;
    shifted[j] *= std::exp(shift);
    for_each_datum([&](std::size_t i) {
      if (!problem_.may_depend || problem_.may_depend(i, j))
        jacobian_[i * count + j] = (std::log(ratio(i, shifted)) - errors()[i]) / shift;
    });
  }
}

bool Fit::is_informed(std::size_t unknown) const {
  for (std::size_t i = 0; i < errors().size(); ++i) {
    if (std::abs(jacobian_[i * values().size() + unknown]) > kDifference) return true;
  }
  return false;
}

// Huber's loss is a least-squares one whose weights fall with the error, so the two are found in turn.
std::vector<double> Fit::linear_step(const Point& from, const Filter& is_left_out) const {
  const auto count = static_cast<Index>(from.values.size());
  VectorXd low(count);
  VectorXd high(count);
  VectorXd precision(count);
  VectorXd prior(count);
  for (Index j = 0; j < count; ++j) {
    const Unknown& unknown = problem_.unknowns[j];
    low[j] = std::log(unknown.bounds.least / from.values[j]);
    high[j] = std::log(unknown.bounds.most / from.values[j]);
    precision[j] = std::pow(unknown.bounds.doubt, -2);
    prior[j] = std::log(unknown.prior / from.values[j]);
  }
  VectorXd move = VectorXd::Zero(count);
  for (int round = 0; round < kReweightings; ++round) {
    MatrixXd a = precision.asDiagonal();
    VectorXd b = precision.cwiseProduct(prior);
    for (std::size_t i = 0; i < from.errors.size(); ++i) {
      const Datum& datum = problem_.data[i];
      const Eigen::Map<const VectorXd> gradient(jacobian_.data() + i * count, count);
      const double error = residual(datum, from.errors[i] + gradient.dot(move));
      if (is_left_out(i) || (datum.side != Side::at && error == 0)) continue;
      const double weight = datum.weight / (datum.noise * std::max(datum.noise, std::abs(error)));
      for (Index j = 0; j < count; ++j) {
        if (gradient[j] != 0) a.col(j) += weight * gradient[j] * gradient;
      }
      b -= weight * from.errors[i] * gradient;
    }
    // One-sided data come and go, and half steps keep that from swinging.
    move = (move + solve_bounded(a, b, low, high, move)) / 2;
  }
  std::vector<double> values = from.values;
  for (Index j = 0; j < count; ++j) {
    const Bounds& bounds = problem_.unknowns[j].bounds;
    values[j] = std::clamp(values[j] * std::exp(move[j]), bounds.least, bounds.most);
  }
  return values;
}

}  // namespace meshplan
