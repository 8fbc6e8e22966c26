#include "planner/job/training_section.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/messages/job.hpp"
#include "base/messages/model.hpp"
#include "base/messages/tasks.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"
#include "model/data/lengths.hpp"
#include "model/training/micro_batches.hpp"
#include "planner/job/model_section.hpp"
#include "planner/job/task_keys.hpp"
#include "sim/cost/rollout.hpp"

namespace meshplan {
namespace {

// Where a job gives no batch, that of an ordinary fine-tune is assumed.
constexpr Count kUsualBatch = 128;

constexpr Range kLengthRange{1, 1e18};
constexpr Range kEpochsRange{1e-6, 1e6};

constexpr Range kBatchTokensRange{1, 1e15, kBinaryK};

// A batch that is a multiple of this divides among the ranks.
Count batch_step(const Job& job) {
  const Layout layout = plain_layout(job.layout, *job.cluster);
  const Count gpus = training_gpus(job.recipe.rollout, job.cluster->gpus);
  return std::max<Count>(1, gpus / layout.gpus_per_replica()) * layout.micro_batch;
}

// The whole samples that the tokens make, or else the nearest number that divides among the ranks.
Count batch_of_tokens(const Value& tokens, const Job& job) {
  if (job.model.architecture->sample != SampleKind::sequence)
    tokens.refuse(msg::batch_tokens_need_sequences, msg::batch_give_samples);
  const Count sample = std::llround(real_tokens_per_item(job.recipe));
  const Count amount = read_count(tokens, kBatchTokensRange);
  const Count step = amount % sample == 0 && !job.recipe.batches ? 1 : batch_step(job);
  const Count samples = std::max<Count>(1, std::llround(real(amount) / real(sample * step))) * step;
  if (real(samples) > kBatchRange.most)
    tokens.refuse(msg::field_too_large, msg::field_use_at_most(kBatchRange.most * real(sample)));
  return samples;
}

}  // namespace

void read_recipe_defaults(const Fields& fields, Job& job) {
  fields.exclusive("local_steps", "parameter_servers");
  const auto& peak = job.cluster->node.gpu.peak;
  const Precision half = peak[Dtype::bf16] ? Precision::bf16_mixed : Precision::fp16_mixed;
  job.recipe = {
      .seq_len = std::min(kUsualSeqLen, job.model.architecture->max_positions.value_or(kUsualSeqLen)),
      .precision = peak[working_dtype(half)] >= peak[Dtype::fp32] ? half : Precision::fp32,
      .method = fields.has("lora") ? Method::lora : Method::full,
      .task = implied_task(fields)};
}

void read_framework_key(const Fields& fields, Job& job) {
  if (const Value* name = fields.find("framework")) job.framework = read_framework(*name);
}

JobEdits write_framework(const Job& job) { return {{"training.framework", job.framework->name}}; }

void read_images(const Fields& fields, Job& job) {
  const Architecture& model = *job.model.architecture;
  Recipe& recipe = job.recipe;
  if (!model.has_tower() && (recipe.images > 0 || recipe.freeze_vision)) {
    fields.at(recipe.images > 0 ? "images" : "freeze_vision").refuse(msg::job_needs_tower, msg::remove_it);
  }
  if (recipe.audio_seconds > 0 && !model.has_audio_tower())
    fields.at("audio_seconds").refuse(msg::job_needs_audio_tower, msg::remove_it);
  if (model.vision) recipe.image = model.vision->size;
  if (const Value* size = fields.find("image_size")) {
    if (!model.vision) size->refuse(msg::job_has_no_images, msg::remove_it);
    recipe.image = read_image_size(*size);
    if (model.vision->fixed && recipe.image != model.vision->size)
      size->refuse(msg::job_image_size_is_fixed(model.vision->size.height), msg::job_count_tiles);
  }
  if (model.sample == SampleKind::sequence) return;
  // A sample that is no text has a length of its own.
  recipe.seq_len = model.is_transformer() && model.vision ? model.vision->tokens.positions(recipe.image) : 1;
  if (fields.has("tokens")) fields.at("tokens").refuse(msg::job_has_no_tokens, msg::job_give_samples);
}

JobEdits write_image_size(const Job& job) {
  if (!job.model.architecture->vision) return {};
  return {{"training.image_size", image_size_text(job.recipe.image)}};
}

void read_global_batch(const Fields& fields, Job& job) {
  const Value* given = fields.find("global_batch");
  if (given == nullptr) {
    job.recipe.global_batch = ceil_div(kUsualBatch, batch_step(job)) * batch_step(job);
    return;
  }
  constexpr std::string_view kUnit = "tokens";
  Value amount = *given;
  amount.text = trim(amount.text);
  const bool in_tokens = lower_case(amount.text).ends_with(kUnit);
  if (in_tokens) amount.text = trim(amount.text.substr(0, amount.text.size() - kUnit.size()));
  job.recipe.global_batch = in_tokens ? batch_of_tokens(amount, job) : read_count(*given, kBatchRange);
}

JobEdits write_global_batch(const Job& job) { return {{"training.global_batch", job.recipe.global_batch}}; }

void read_stage_layers(const Fields& fields, Job& job) {
  if (!fields.has("stage_layers")) return;
  for (Value layers : read_list(fields.at("stage_layers"))) {
    // A variable or a flag has them in one text.
    for (const std::string& each : split(read_string(layers), ',')) {
      layers.text = each;
      job.layout.stage_layers.push_back(read_count(layers, or_zero(kLayerRange)));
    }
  }
}

JobEdits write_stage_layers(const Job& job) {
  if (job.layout.stage_layers.empty()) return {};
  return {{"layout.stage_layers", job.layout.stage_layers}};
}

void read_length(const Fields& fields, Job& job) {
  fields.exclusive("tokens", "samples");
  fields.exclusive("tokens", "steps");
  fields.exclusive("samples", "steps");
  // A data file says how many samples there are.
  const DataFile* file = file_of(job.lengths.get());
  const bool counts_rows = file != nullptr && !fields.has("tokens") && !fields.has("steps");
  if (fields.has("epochs") && !fields.has("samples") && !counts_rows)
    fields.at("epochs").refuse(msg::job_epochs_need_samples, msg::job_add_samples);
  const double epochs = fields.maybe_number("epochs", kEpochsRange).value_or(1);
  if (counts_rows) job.length = RunLength{LengthUnit::samples, file->rows, epochs};
  for (const LengthUnit unit : all_of<LengthUnit>()) {
    if (const auto amount = fields.maybe_count(name_of(unit), kLengthRange))
      job.length = RunLength{unit, *amount, epochs};
  }
}

JobEdits write_length(const Job& job) {
  if (!job.length) return {};
  JobEdits keys{{"training." + std::string(name_of(job.length->unit)), job.length->amount}};
  if (job.length->unit == LengthUnit::samples) keys.emplace_back("training.epochs", job.length->epochs);
  return keys;
}

}  // namespace meshplan
