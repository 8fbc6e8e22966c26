// A random quantity, and what follows for the largest or the sum of several draws of it.
#pragma once

#include <span>
#include <vector>

#include "base/units.hpp"

namespace meshplan {

class Distribution {
 public:
  struct Outcome {
    double value = 0;
    double chance = 0;
  };

  // The outcomes may come in any order and repeat, and their chances need only be in proportion.
  explicit Distribution(std::vector<Outcome> outcomes);

  // They ascend.
  [[nodiscard]] std::span<const Outcome> outcomes() const { return outcomes_; }

  template <class F>
  [[nodiscard]] double mean_of(F function) const {
    double sum = 0;
    for (const Outcome& each : outcomes_) sum += each.chance * function(each.value);
    return sum;
  }
  [[nodiscard]] double mean() const;
  [[nodiscard]] double mean_square() const;

  // The largest value that a draw reaches with at least this chance.
  [[nodiscard]] double reached_with(double chance) const;

  [[nodiscard]] Distribution largest_of(double draws) const;

  // The sum of a draw from each, kept to `bins` outcomes. They are closest together around the mean.
  [[nodiscard]] Distribution plus(const Distribution& other, int bins) const;

 private:
  Distribution() = default;

  std::vector<Outcome> outcomes_;
};

}  // namespace meshplan
