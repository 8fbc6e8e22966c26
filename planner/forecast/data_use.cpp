#include "planner/forecast/data_use.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/data.hpp"
#include "model/data/batches.hpp"
#include "model/training/micro_batches.hpp"

namespace meshplan {
namespace {

constexpr double kUnluckyChance = 0.1;

// A note is worth its line from this share of the sequences cut off. It is a judgement.
constexpr double kNotableTruncation = 0.05;

bool must_pad(const Workload& workload) {
  return takes_pairs(workload.recipe.task) && workload.stack.only_pads_pairs;
}

// Rows take the place of the worst micro-batch's tokens, so that the layout keeps about its memory.
std::optional<PackedAlternative> packed_alternative(const Job& job, const Prediction& prediction,
                                                    double worst_batch) {
  const Workload& own = prediction.scenario.workload;
  if (own.recipe.batching == Batching::packed || own.recipe.generates() || own.recipe.images > 0)
    return std::nullopt;
  if (must_pad(own)) return std::nullopt;
  Job packed = job;
  Recipe& recipe = packed.recipe = own.recipe;
  recipe.batching = Batching::packed;
  recipe.batches = recipe.batches->packed();
  const double tokens = real(own.recipe.global_batch) * real_tokens_per_item(own.recipe);
  const Count ranks = own.mesh().dp();
  const double rows = std::max(1.0, tokens / (real_tokens_per_item(recipe) * real(ranks)));
  Layout layout = own.layout;
  layout.micro_batch = static_cast<Count>(std::clamp(worst_batch / real(recipe.seq_len), 1.0, rows));
  recipe.global_batch = std::llround(rows / real(layout.micro_batch)) * layout.micro_batch * ranks;
  const Scenario scenario = scenario_of(packed, own.framework, layout);
  if (check(scenario)) return std::nullopt;
  const Simulation simulation(scenario, network_rate(*scenario.cluster));
  if (limit_of(simulation.memory(), scenario.cluster->node)) return std::nullopt;
  const double steps = tokens / (real(recipe.global_batch) * real_tokens_per_item(recipe));
  return PackedAlternative{recipe.global_batch, layout.micro_batch,
                           1 - steps * simulation.time().step / prediction.time.step};
}

}  // namespace

std::optional<DataUse> data_use(const Job& job, const Prediction& prediction) {
  const Workload& workload = prediction.scenario.workload;
  const Recipe& recipe = workload.recipe;
  if (!recipe.batches) return std::nullopt;
  const Batches& batches = *recipe.batches;
  const Count items = workload.layout.micro_batch;
  const double sequences = real(items * recipe.sequences_per_item());
  DataUse use{.padding = batches.padding(items),
              .truncated_tokens = batches.truncated_tokens(),
              .truncated_sequences = batches.truncated_sequences(),
              .wait = 1 - 1 / batch_wait(workload),
              .mean_batch = sequences * batches.mean(items).sequence,
              .worst_batch = std::round(sequences * batches.worst(items, recipe.run_items).sequence),
              .unlucky_batch =
                  std::round(sequences * batches.worst(items, recipe.run_items, kUnluckyChance).sequence)};
  use.packed = packed_alternative(job, prediction, use.worst_batch);
  return use;
}

Messages data_notes(const Job& job, const Prediction& prediction, const DataUse& use) {
  const Workload& workload = prediction.scenario.workload;
  const Recipe& recipe = workload.recipe;
  const DataFile* file = file_of(job.lengths.get());
  Messages notes = file != nullptr ? file->notes : Messages();
  if (use.truncated_sequences >= kNotableTruncation)
    notes.push_back(
        msg::note_truncated(recipe.seq_len, Percent{use.truncated_sequences}, Percent{use.truncated_tokens}));
  if (!job.length && use.unlucky_batch > use.worst_batch)
    notes.push_back(msg::note_worst_of_assumed_run(kAssumedSteps));
  const bool joins = recipe.batching == Batching::packed || recipe.batching == Batching::padding_free;
  if (joins && must_pad(workload)) notes.push_back(msg::note_pairs_are_padded(workload.framework->name));
  if (!workload.stack.masks_padding || workload.stack.attention == AttentionKind::eager) return notes;
  if (has_padding(recipe, workload.layout.micro_batch)) {
    notes.push_back(msg::note_padding_mask);
  } else if (joins) {
    notes.push_back(msg::note_needs_varlen_kernel);
  }
  return notes;
}

}  // namespace meshplan
