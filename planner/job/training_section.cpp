#include "planner/job/training_section.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/job.hpp"
#include "planner/job/model_section.hpp"

namespace meshplan {
namespace {

// Where a job gives no batch, that of an ordinary fine-tune is assumed.
constexpr Count kUsualBatch = 128;

constexpr Range kLengthRange{1, 1e18};
constexpr Range kEpochsRange{1e-6, 1e6};

// The usual batch, or the next larger one that divides among the ranks.
Count usual_batch(const Job& job) {
  const Layout layout = plain_layout(job.layout, *job.cluster);
  const Count step = std::max<Count>(1, job.cluster->gpus / layout.gpus_per_replica()) * layout.micro_batch;
  return ceil_div(kUsualBatch, step) * step;
}

}  // namespace

void read_recipe_defaults(const Fields& fields, Job& job) {
  fields.exclusive("local_steps", "parameter_servers");
  const auto& peak = job.cluster->node.gpu.peak;
  const Precision half = peak[Dtype::bf16] ? Precision::bf16_mixed : Precision::fp16_mixed;
  job.recipe = {
      .seq_len = std::min(kUsualSeqLen, job.model.architecture->max_positions.value_or(kUsualSeqLen)),
      .global_batch = usual_batch(job),
      .precision = peak[working_dtype(half)] >= peak[Dtype::fp32] ? half : Precision::fp32,
      .method = fields.has("lora") ? Method::lora : Method::full};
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

void read_length(const Fields& fields, Job& job) {
  fields.exclusive("tokens", "samples");
  fields.exclusive("tokens", "steps");
  fields.exclusive("samples", "steps");
  if (fields.has("epochs") && !fields.has("samples"))
    fields.at("epochs").refuse(msg::job_epochs_need_samples, msg::job_add_samples);
  for (const LengthUnit unit : all_of<LengthUnit>()) {
    if (const auto amount = fields.maybe_count(name_of(unit), kLengthRange))
      job.length = RunLength{unit, *amount, fields.maybe_number("epochs", kEpochsRange).value_or(1)};
  }
}

JobEdits write_length(const Job& job) {
  if (!job.length) return {};
  JobEdits keys{{"training." + std::string(name_of(job.length->unit)), job.length->amount}};
  if (job.length->unit == LengthUnit::samples) keys.emplace_back("training.epochs", job.length->epochs);
  return keys;
}

}  // namespace meshplan
