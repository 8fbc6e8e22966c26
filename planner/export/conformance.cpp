#include "planner/export/conformance.hpp"

#include <cmath>

namespace meshplan {
namespace {

// Files conform if memory and traffic are within this share of the forecast. It is the project's own aim.
constexpr double kConformsWithin = 0.03;

// Trainers also gather losses and counts of tokens, which stay far below this.
constexpr Bytes kBookkeeping = kMiB;

// The collectives around the blocks of the first stage, in one step.
EnumMap<Collective, Bytes> planned_collectives(const Scenario& scenario) {
  const Recording step =
      Simulation(scenario, network_rate(*scenario.cluster)).record(scenario.workload.micro_batches());
  const StageProgram& stage = step.program.stages.front();
  EnumMap<Collective, Bytes> sent;
  for (const Action& action : stage.actions) {
    const auto* start = std::get_if<Start>(&action);
    if (start == nullptr || stage.transfers[start->transfer].purpose == Purpose::upload) continue;
    for (const auto& comm : stage.transfers[start->transfer].comms) {
      if (comm.axis != Axis::to_host && comm.axis != Axis::to_device) sent[comm.collective] += comm.bytes;
    }
  }
  return sent;
}

CheckRow held(CheckedFigure what, Bytes forecast, Bytes result) {
  const double apart = std::abs((forecast - result) / kGiB);
  return {what, forecast / kGiB, result / kGiB, apart > (kConformsWithin * result + kBookkeeping) / kGiB};
}

}  // namespace

Conformance conformance(const Export& exported, DryRun run) {
  const Prediction& planned = exported.forecast.prediction;
  std::vector<CheckRow> rows{
      held(CheckedFigure::allocated, planned.memory.allocated(), run.memory.allocated()),
      {CheckedFigure::reserved, planned.memory.reserved / kGiB, run.memory.reserved / kGiB}};
  if (run.step) {
    const Recipe& recipe = planned.scenario.workload.recipe;
    const Count batch = recipe.global_batch;
    rows.push_back({CheckedFigure::step, planned.time.step / kSecond, run.step->time.step / kSecond});
    // A micro-batch that was joined into one row does not show how many samples it has.
    const bool is_joined =
        (recipe.batching == Batching::padding_free || recipe.batching == Batching::packed) &&
        run.recipe.global_batch * planned.scenario.workload.layout.micro_batch == batch &&
        run.recipe.global_batch != batch;
    if (!is_joined) {
      rows.push_back({CheckedFigure::batch, real(batch), real(run.recipe.global_batch),
                      batch != run.recipe.global_batch});
    }
    const EnumMap<Collective, Bytes> sent = planned_collectives(planned.scenario);
    for (const auto& [what, collective] : {std::pair{CheckedFigure::all_reduce, Collective::all_reduce},
                                           {CheckedFigure::all_gather, Collective::all_gather},
                                           {CheckedFigure::reduce_scatter, Collective::reduce_scatter}}) {
      if (sent[collective] + run.step->collectives[collective] > kBookkeeping)
        rows.push_back(held(what, sent[collective], run.step->collectives[collective]));
    }
  }
  return {std::move(run), exported.has_data, std::move(rows)};
}

}  // namespace meshplan
