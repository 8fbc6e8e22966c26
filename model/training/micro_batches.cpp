#include "model/training/micro_batches.hpp"

#include <algorithm>

#include "model/data/batches.hpp"
#include "model/training/storage.hpp"

namespace meshplan {

double real_tokens_per_item(const Recipe& recipe) {
  return recipe.batches ? recipe.batches->real_tokens()
                        : real(recipe.sequences_per_item() * recipe.longest_sequence());
}

double samples_per_item(const Recipe& recipe) {
  const double samples = recipe.batches
                             ? recipe.batches->samples()
                             : real(recipe.sequences_per_item()) / real(recipe.sequences_per_sample());
  return samples / real(recipe.generations());
}

BatchLengths mean_lengths(const Recipe& recipe, Count items) {
  return recipe.batches ? recipe.batches->mean(items) : BatchLengths::all(real(recipe.longest_sequence()));
}

double padding_growth(const Recipe& recipe, Count items) {
  return mean_lengths(recipe, items).sequence / mean_lengths(recipe, 1).sequence;
}

BatchLengths worst_lengths(const Recipe& recipe, Count items, double run_items) {
  return recipe.batches ? recipe.batches->worst(items, run_items) : mean_lengths(recipe, items);
}

bool has_padding(const Recipe& recipe, Count items) {
  return recipe.batches && recipe.batching != Batching::packed && recipe.batches->padding(items) > 0;
}

Count evaluation_batch(const Workload& workload) {
  if (workload.recipe.evaluation.samples == 0) return 0;
  return workload.stack.eval_batch > 0 ? workload.stack.eval_batch : workload.layout.micro_batch;
}

double batch_wait(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  if (!recipe.batches || recipe.relaxed.parameter_servers > 0) return 1;
  const Layout& layout = workload.layout;
  const Sharding sharding = sharding_of(workload);
  // Ranks that share weights, gradients or experts meet in every micro-batch, and others once a step.
  const bool in_lockstep = layout.ep > 1 || (sharding.reduces_each_micro_batch() &&
                                             (sharding.weights || !sharding.defers_reduction));
  const Count micro_batches = std::max<Count>(1, workload.micro_batches());
  const Count between = in_lockstep ? 1 : micro_batches * recipe.relaxed.local_steps;
  // A pipeline's stages hold different micro-batches, and are assumed to move at the pace of the longest.
  return std::max(recipe.batches->wait(layout.micro_batch, between, workload.mesh().dp()),
                  recipe.batches->wait(layout.micro_batch, 1, std::min(layout.pp, micro_batches)));
}

}  // namespace meshplan
