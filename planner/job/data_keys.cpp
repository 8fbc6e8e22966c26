#include "planner/job/data_keys.hpp"

#include <algorithm>
#include <cmath>

#include "base/documents/profile_registry.hpp"
#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"
#include "model/data/batches.hpp"
#include "model/data/data_file.hpp"
#include "sim/cost/completions.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// A spread of more than this many means is not that of any data set, and its tail would leave the grid.
constexpr double kWidestSpread = 20;

// For a token, a dense layer's products take 24 H^2 FLOPs and causal attention 2 H L.
constexpr double kParityPerHidden = 12;

// Completions' lengths are taken at this many points, and their sums with prompts kept to as many.
constexpr int kCompletionPoints = 128;

// A cap that is left open lets through all but this share of the prompts.
constexpr double kPromptsCutOff = 1e-3;

// A data set with this many times the file's rows most likely has longer ones.
constexpr double kShardOfMany = 2;

// The mean and the spread stay the file's own, since a few long rows among so many hardly move them.
Lengths as_shard_of(Lengths lengths, double rows) {
  if (!lengths.file) return lengths;
  DataFile& file = *lengths.file;
  for (SampleLength& sample : lengths.samples) sample.weight *= rows / real(file.rows);
  lengths.samples = measured_lengths(with_unseen_tail(std::move(lengths.samples))).samples;
  std::erase(file.notes, Message(msg::note_longest_unseen));
  file.notes.push_back(msg::note_file_is_a_shard);
  return lengths;
}

bool are_prompts(const Fields& fields, const Job& job) {
  return job.recipe.task == TaskKind::grpo || fields.has("rollout");
}

// A flag, or a field of the app, holds the map as text.
Lengths stated_lengths(Value value) {
  if (!value.is_map()) {
    value.items = with_plain_keys(parse_yaml(value.text, value.origin.file)).items;
    value.kind = Value::Kind::map;
    for (Value& item : value.items) {
      item.origin = value.origin;
      assign_paths(item, value.path);
    }
  }
  const Fields fields(value, {"mean", "std"});
  const double mean = fields.number("mean", kSequenceRange);
  return log_normal_lengths(mean,
                            fields.maybe_number("std", {0, kWidestSpread * mean, kBinaryK}).value_or(0));
}

fs::path tokenizer_of(const Fields& fields, const Job& job) {
  constexpr std::string_view kFile = "tokenizer.json";
  std::error_code absent;
  if (const Value* given = fields.find("tokenizer")) {
    fs::path path = read_path(*given);
    if (!fs::exists(path, absent) && !fs::path(given->text).is_absolute())
      path = model_folder(given->text).value_or(path);
    if (fs::is_directory(path, absent)) path /= kFile;
    if (!fs::is_regular_file(path, absent))
      given->refuse(msg::data_no_tokenizer_there, msg::data_name_tokenizer);
    return fs::absolute(path).lexically_normal();
  }
  const auto* named = std::get_if<NamedModel>(&job.model.source);
  const std::optional<fs::path> folder = named != nullptr ? model_folder(named->name) : std::nullopt;
  return folder && fs::is_regular_file(*folder / kFile, absent) ? *folder / kFile : fs::path();
}

std::shared_ptr<const Lengths> file_lengths(const Fields& fields, const Job& job) {
  const Value& name = fields.at("lengths");
  const fs::path path = read_path(name);
  std::error_code absent;
  if (!fs::exists(path, absent)) {
    // A bare number is a length that every sample has.
    if (parse_number(name.text, kBinaryK))
      return std::make_shared<Lengths>(log_normal_lengths(read_number(name, kSequenceRange), 0));
    name.refuse(msg::data_no_such_file, msg::data_give_file_or_mean(path.string()));
  }
  const RowUse use = takes_pairs(job.recipe.task) ? RowUse::pair : RowUse::sample;
  const std::shared_ptr<const Lengths> lengths =
      read_data_file(path, are_prompts(fields, job) ? RowUse::prompt : use, tokenizer_of(fields, job));
  const double samples = fields.maybe_number("samples", kPositive).value_or(0);
  return samples > kShardOfMany * real(file_of(lengths.get())->rows)
             ? std::make_shared<Lengths>(as_shard_of(*lengths, samples))
             : lengths;
}

Distribution prompts_of(const Lengths& lengths, double cap) {
  std::vector<Distribution::Outcome> prompts;
  prompts.reserve(lengths.samples.size());
  for (const SampleLength& sample : lengths.samples)
    prompts.push_back({std::min(cap, sample.tokens), sample.weight});
  return Distribution(std::move(prompts));
}

// The longest prompt, as far as the job's own `seq_len` leaves room for it.
Count usual_prompt_cap(const Fields& fields, const Job& job) {
  double room = kSequenceRange.most;
  if (fields.has("seq_len")) {
    const Value* rollout = fields.find("rollout");
    const Value* completion = rollout != nullptr ? rollout->find("completion_len") : nullptr;
    const Count seq_len = job.recipe.seq_len;
    room = real(std::max<Count>(
        1, seq_len - (completion != nullptr ? read_count(*completion, kSequenceRange) : seq_len / 2)));
  }
  const Distribution prompts = prompts_of(*job.lengths, room);
  return static_cast<Count>(
      std::ceil(job.lengths->file ? prompts.outcomes().back().value : prompts.reached_with(kPromptsCutOff)));
}

Distribution completions_of(double mean, double cap) {
  if (mean >= cap) return Distribution({{cap, 1}});
  const CompletionLengths lengths(mean, cap);
  std::vector<Distribution::Outcome> outcomes{{cap, lengths.surviving(cap)}};
  // The points lie closer together among short completions, since the cap may be far above all of them.
  const auto edge = [&](int point) { return cap * std::pow(real(point) / kCompletionPoints, 2); };
  for (int point = 0; point < kCompletionPoints; ++point) {
    outcomes.push_back({(edge(point) + edge(point + 1)) / 2,
                        lengths.surviving(edge(point)) - lengths.surviving(edge(point + 1))});
  }
  std::erase_if(outcomes, [](const Distribution::Outcome& each) { return each.chance <= 0; });
  return Distribution(std::move(outcomes));
}

// What a rollout trains on: a prompt, and a completion whose length does not depend on it. It is null where
// both are always at their caps.
std::shared_ptr<const Lengths> rolled_out(const Job& job) {
  const Rollout& rollout = job.recipe.rollout;
  const double prompt = real(rollout.prompt_len.value_or(1));
  const double cap = real(rollout.completion_len.value_or(1));
  const double mean = rollout.mean_completion_len.value_or(cap);
  if (!job.lengths && mean >= cap) return nullptr;
  const Distribution prompts = job.lengths ? prompts_of(*job.lengths, prompt) : Distribution({{prompt, 1}});
  const Distribution sums = prompts.plus(completions_of(mean, cap), kCompletionPoints);
  std::vector<SampleLength> samples;
  for (const auto& [tokens, chance] : sums.outcomes())
    samples.push_back({std::min(tokens, prompt + cap), 0, chance});
  return std::make_shared<Lengths>(measured_lengths(std::move(samples)));
}

}  // namespace

void read_lengths(const Fields& fields, Job& job) {
  const Value* given = fields.find("lengths");
  if (fields.has("tokenizer") && (given == nullptr || given->is_map()))
    fields.at("tokenizer").refuse(msg::data_needs_file, msg::remove_it);
  if (given == nullptr) return;
  if (job.model.architecture->sample != SampleKind::sequence)
    given->refuse(msg::data_needs_sequences, msg::remove_it);
  const bool is_stated = given->is_map() || trim(given->text).starts_with('{');
  job.lengths = is_stated ? std::make_shared<Lengths>(stated_lengths(*given)) : file_lengths(fields, job);
  if (are_prompts(fields, job)) job.recipe.rollout.prompt_len = usual_prompt_cap(fields, job);
}

JobEdits write_lengths(const Job& job) {
  if (!job.lengths) return {};
  const std::optional<DataFile>& file = job.lengths->file;
  if (!file)
    return {{"training.lengths.mean", job.lengths->mean}, {"training.lengths.std", job.lengths->spread}};
  JobEdits keys{{"training.lengths", file->path}};
  if (!file->tokenizer.empty()) keys.emplace_back("training.tokenizer", file->tokenizer);
  return keys;
}

void read_batching(const Fields& fields, Job& job) {
  Recipe& recipe = job.recipe;
  const Architecture& model = *job.model.architecture;
  const Value* given = fields.find("batching");
  if (recipe.batching != Batching::padded && model.sample != SampleKind::sequence)
    fields.at("batching").refuse(msg::data_needs_sequences, msg::remove_it);
  const std::shared_ptr<const Lengths> lengths = recipe.generates() ? rolled_out(job) : job.lengths;
  if (!lengths) return;
  // TRL pads a rank's whole rollout to its longest prompt and completion, which are near their caps.
  if (given == nullptr) {
    recipe.batching = home_framework(job)->strategies[Strategy::ddp].stack.batching.value_or(
        recipe.generates() ? Batching::max_length : Batching::padded);
  }
  recipe.batches = std::make_shared<Batches>(
      lengths, Collation{recipe.batching, recipe.longest_sequence(), recipe.sequences_per_sample(),
                         kParityPerHidden * real(model.hidden), recipe.pad_to_multiple_of});
}

void read_evaluation(const Fields& fields, Job& job) {
  for (const char* key : {"eval_every", "eval_batch"}) {
    if (fields.has(key) && job.recipe.evaluation.samples == 0)
      fields.at(key).refuse(msg::eval_needs_samples, msg::eval_add_samples);
  }
}

}  // namespace meshplan
