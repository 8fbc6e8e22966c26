// Forecasts against measured runs. docs/accuracy.md defines the figures.
#pragma once

#include "planner/calibration/measurements.hpp"

namespace meshplan {

enum class Measure : std::uint8_t { time, memory, regret, missed_oom, false_oom };
constexpr auto enum_names(Measure /*tag*/) {
  return names("time", "memory", "regret", "missed_oom", "false_oom");
}

// Each is a share, or none where no run bears on it.
using Errors = EnumMap<Measure, std::optional<double>>;

struct Comparison {
  MeasuredRun run;
  std::optional<RunFigures> predicted;  // None for a refused job, which counts as wholly wrong.
};

struct StudyScore {
  std::string name;
  Count runs = 0;
  Count refused = 0;
  Errors errors;
};

struct Score {
  StudyScore overall;
  std::vector<StudyScore> studies;
  std::vector<Comparison> comparisons;
};

// The figures that PyTorch and nvidia-smi would show.
RunFigures predict_figures(const Scenario& scenario);

Score score(std::vector<Comparison> comparisons);
Score validate(const std::vector<MeasuredRun>& runs);

// The most samples that count toward a study's weight, so that no large study decides a figure.
double most_weight(Measure measure);

}  // namespace meshplan
