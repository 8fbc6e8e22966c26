// Fits every constant of tools/refit/constants.yaml to the reference data, and writes them into the profiles.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/median.hpp"
#include "planner/calibration/measurement_reader.hpp"
#include "planner/calibration/run_data.hpp"
#include "planner/calibration/score.hpp"
#include "sim/cost/probes.hpp"
#include "tools/refit/benchmarks.hpp"
#include "tools/refit/constants.hpp"
#include "tools/refit/errors.hpp"

namespace meshplan::refit {
namespace {

namespace fs = std::filesystem;

// The noise and the weights are assumed.
constexpr double kBenchmarkNoise = 0.05;

// The points of one series share their machine and method, so together they weigh as this many at most.
constexpr double kMostInSeries = 20;

// Training spends its time in large kernels and collectives, so a small one weighs only this much.
constexpr double kSmallWeight = 0.25;

// A study's runs share its stack and its machines, and so most of their error. Each weighs this share of an
// independent one, which lets a constant's prior stand against a lone study.
constexpr double kSharedError = 0.2;

FitProblem problem_over(const FittedConstants& constants) {
  FitProblem problem;
  for (const FittedConstant& fitted : constants) problem.unknowns.push_back(fitted.unknown);
  return problem;
}

std::vector<double> fit_benchmarks(const std::vector<Benchmark>& all, const FittedConstants& constants) {
  FitProblem problem = problem_over(constants);
  for (const Benchmark& each : all) {
    const double in_series = real(std::ranges::count(all, each.series, &Benchmark::series));
    const double weight = capped_weight(in_series, kMostInSeries) * (each.is_large ? 1 : kSmallWeight);
    problem.data.push_back({each.time / kSecond, kBenchmarkNoise, weight});
  }
  problem.predict = [&](std::size_t i, std::span<const double> values) {
    Seconds time;
    for (const Probe& probe : all[i].probes)
      time += probe_time(probe, adjusted(all[i].node, constants, values));
    return time / kSecond;
  };
  problem.may_depend = [&](std::size_t i, std::size_t j) { return constants[j].applies_to(all[i].node); };
  const Fit fit(problem);
  std::map<std::size_t, std::vector<double>> errors;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].is_large)
      errors[all[i].probes.front().index()].push_back(std::abs(fit.ratio(i, fit.values()) - 1));
  }
  fmt::print("| Timings | Rows | Median error |\n| --- | --- | --- |\n");
  for (const auto& [name, probe] : {std::pair{"GEMMs over 1 GFLOP", Probe(Gemm())},
                                    {"Attention", FlashAttention()},
                                    {"Collectives of 1 MiB and more", GroupCall()}}) {
    fmt::print("| {} | {} | {:.1f} |\n", name, errors[probe.index()].size(),
               100 * median(errors[probe.index()]));
  }
  return fit.values();
}

struct Sample {
  std::size_t run = 0;
  RunFigure figure = RunFigure::step;
  Side side = Side::at;
};

struct Scores {
  std::vector<double> values;
  Score fitted;
  Score held_out;
  std::vector<HeldOut> forecasts;
  std::vector<double> pulls;  // No one study moves a constant by more than this share.
};

// A quick fit leaves each study out by one linear step, for trying a mechanism.
enum class Depth : std::uint8_t { whole, quick };

Scores fit_runs(const std::vector<MeasuredRun>& runs, const std::vector<Scenario>& scenarios,
                const FittedConstants& constants, Depth depth) {
  FitProblem problem = problem_over(constants);
  std::vector<Sample> samples;
  std::map<std::tuple<std::string, RunFigure, Side>, double> counts;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const RunDatum& each : data_of(runs[run].measured)) {
      samples.push_back({run, each.figure, each.datum.side});
      problem.data.push_back(each.datum);
      ++counts[{runs[run].study, each.figure, each.datum.side}];
    }
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const double most = most_weight(sample.side == Side::at ? Measure::time : Measure::missed_oom);
    problem.data[i].weight *=
        capped_weight(counts[{runs[sample.run].study, sample.figure, sample.side}], most) * kSharedError;
  }
  problem.predict = [&](std::size_t i, std::span<const double> values) {
    return predict_figure(samples[i].figure, adjusted(scenarios[samples[i].run], constants, values));
  };
  problem.may_depend = [&](std::size_t i, std::size_t j) {
    const Scenario& scenario = scenarios[samples[i].run];
    return constants[j].is_of_memory == (samples[i].figure != RunFigure::step) &&
           (constants[j].applies_to(scenario.cluster->node) || constants[j].applies_to(scenario.workload));
  };
  const Fit fit(problem);
  std::map<std::string, std::vector<double>> without;
  std::vector<Comparison> fitted;
  std::vector<Comparison> held_out;
  std::vector<HeldOut> forecasts;
  std::vector<double> pulls(constants.size());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::string& study = runs[run].study;
    if (!without.contains(study)) {
      const auto is_own = [&](std::size_t i) { return runs[samples[i].run].study == study; };
      without[study] = depth == Depth::quick ? fit.values_without(is_own) : fit.refit_without(is_own);
      for (std::size_t j = 0; j < pulls.size(); ++j)
        pulls[j] = std::max(pulls[j], std::abs(without[study][j] / fit.values()[j] - 1));
    }
    const Scenario unseen = adjusted(scenarios[run], constants, without[study]);
    fitted.push_back({runs[run], predict_figures(adjusted(scenarios[run], constants, fit.values()))});
    held_out.push_back({runs[run], predict_figures(unseen)});
    forecasts.push_back({runs[run], predict(unseen)});
  }
  return {fit.values(), score(fitted), score(held_out), forecasts, pulls};
}

// Adapters, and the trainers that are built on transformers, stand for fine-tuning.
Score part_of(const Score& whole, bool fine_tuning) {
  std::vector<Comparison> part;
  std::ranges::copy_if(whole.comparisons, std::back_inserter(part), [&](const Comparison& each) {
    if (!each.run.scenario) return false;
    const Workload& workload = each.run.scenario->workload;
    const Recipe& recipe = workload.recipe;
    return (workload.stack.peft || recipe.method != Method::full || !is_plain(recipe.task)) == fine_tuning;
  });
  return score(std::move(part));
}

void print_pulls(const FittedConstants& constants, const Scores& scores) {
  fmt::print(
      "\n| Constant | Profile | Prior | Fitted | Most that one study moves it |\n| --- | --- | --- | --- | "
      "--- |\n");
  for (std::size_t j = 0; j < constants.size(); ++j) {
    fmt::print("| {} | {} | {:g} | {:.3g} | {:.0f}% |\n", constants[j].name, constants[j].profiles.front(),
               constants[j].unknown.prior, scores.values[j], 100 * scores.pulls[j]);
  }
}

void print_scores(const Scores& scores) {
  const auto print_row = [](const StudyScore& fitted, const StudyScore& held_out) {
    fmt::print("| {} | {} |", fitted.name.empty() ? "**All**" : fitted.name, fitted.runs);
    for (const Measure measure : all_of<Measure>()) {
      const std::optional<double> error = fitted.errors[measure];
      fmt::print(" {} |", error ? fmt::format("{:.1f} ({:.1f})", 100 * *error,
                                              100 * held_out.errors[measure].value_or(0))
                                : "-");
    }
    fmt::print("\n");
  };
  fmt::print(
      "\n| Study | Runs | time | memory | regret | missed OOM | false OOM |\n| --- | --- | --- | --- | --- | "
      "--- | --- |\n");
  for (std::size_t i = 0; i < scores.fitted.studies.size(); ++i)
    print_row(scores.fitted.studies[i], scores.held_out.studies[i]);
  for (const bool fine_tuning : {false, true}) {
    StudyScore part = part_of(scores.fitted, fine_tuning).overall;
    part.name = fine_tuning ? "**Fine-tuning**" : "**Pretraining**";
    print_row(part, part_of(scores.held_out, fine_tuning).overall);
  }
  print_row(scores.fitted.overall, scores.held_out.overall);
}

std::vector<MeasuredRun> read_runs(const fs::path& reference, std::initializer_list<const char*> folders) {
  std::vector<fs::path> files;
  for (const char* folder : folders)
    std::ranges::copy(fs::directory_iterator(reference / folder), std::back_inserter(files));
  std::ranges::sort(files);
  const Catalogue catalogue;
  MeasurementReader reader(catalogue);
  for (const fs::path& file : files) {
    if (file.extension() == ".jsonl") reader.add_file(file);
  }
  return reader.measurements().runs;
}

Scenario scenario_in(const MeasuredRun& run) {
  if (!run.scenario) throw std::runtime_error(run.name + ": is refused.");
  return *run.scenario;
}

// These have a fit of their own, so that their runs move no forecast for another GPU.
void refit_accelerators(const fs::path& reference, const fs::path& root) {
  const Value manifest = read_document(root / "tools/refit/constants.yaml");
  const FittedConstants constants = read_constants(Fields(manifest).at("accelerators"));
  const std::vector<MeasuredRun> runs = read_runs(reference, {"accelerators/runs"});
  std::vector<Scenario> scenarios;
  std::ranges::transform(runs, std::back_inserter(scenarios), scenario_in);
  const Scores scores = fit_runs(runs, scenarios, constants, Depth::whole);
  print_pulls(constants, scores);
  print_scores(scores);
  write_constants(root, constants, scores.values);
}

void refit(const fs::path& reference, const fs::path& root, Depth depth) {
  const Value manifest = read_document(root / "tools/refit/constants.yaml");
  const FittedConstants of_benchmarks = read_constants(Fields(manifest).at("benchmarks"));
  const FittedConstants of_runs = read_constants(Fields(manifest).at("runs"));
  const Catalogue catalogue;
  const std::vector<double> from_benchmarks =
      fit_benchmarks(read_benchmarks(reference / "hardware", catalogue), of_benchmarks);

  const std::vector<MeasuredRun> runs = read_runs(reference, {"runs", "more-runs"});
  std::vector<Scenario> scenarios;
  scenarios.reserve(runs.size());
  for (const MeasuredRun& run : runs)
    scenarios.push_back(adjusted(scenario_in(run), of_benchmarks, from_benchmarks));
  const Scores scores = fit_runs(runs, scenarios, of_runs, depth);
  print_pulls(of_runs, scores);
  print_scores(scores);
  write_constants(root, of_benchmarks, from_benchmarks);
  write_constants(root, of_runs, scores.values);
  write_errors(root / "sim/cost/errors.hpp", scores.forecasts);
  fmt::print(
      "\nWrote {} constants fitted to timings and {} fitted to runs. In brackets: with the study left out.\n",
      of_benchmarks.size(), of_runs.size());
}

}  // namespace
}  // namespace meshplan::refit

int main(int argc, char** argv) try {
  using meshplan::refit::Depth;
  const std::string_view option = argc == 4 ? argv[3] : "";
  if (argc != 3 && option != "--quick" && option != "--accelerators")
    throw std::invalid_argument("usage: meshplan-refit REFERENCE CHECKOUT [--quick | --accelerators]");
  if (option == "--accelerators") {
    meshplan::refit::refit_accelerators(argv[1], argv[2]);
  } else {
    meshplan::refit::refit(argv[1], argv[2], option == "--quick" ? Depth::quick : Depth::whole);
  }
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 1;
}
