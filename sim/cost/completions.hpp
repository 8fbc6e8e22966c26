// The lengths of sampled completions, of which a job gives only the mean and the cap.
#pragma once

namespace meshplan {

// They are assumed to follow a Rayleigh distribution, cut off at the cap. Uncut, its deviation is half its
// mean.
class CompletionLengths {
 public:
  CompletionLengths(double mean, double cap);

  // The share that is longer than `tokens`, below the cap.
  [[nodiscard]] double surviving(double tokens) const;

  // The length that one of `count` is expected to reach.
  [[nodiscard]] double longest(double count) const;

 private:
  double mean_;
  double cap_;
  double scale_;
};

}  // namespace meshplan
