#include "planner/job/model_section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/messages/documents.hpp"
#include "base/messages/job.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

JobEdits model_keys(const Shape& shape) {
  JobEdits keys{{"model.name", shape.name},
                {"model.kind", shape.kind},
                {"model.layers", shape.layers},
                {"model.hidden", shape.hidden},
                {"model.heads", shape.heads},
                {"model.kv_heads", shape.kv_heads},
                {"model.head_dim", shape.head_dim},
                {"model.ffn", shape.ffn},
                {"model.vocab", shape.vocab},
                {"model.mlp", shape.mlp},
                {"model.norm", shape.norm},
                {"model.positions", shape.positions},
                {"model.tied_embeddings", shape.tied_embeddings},
                {"model.bias", shape.bias},
                {"model.dropout", shape.dropout},
                {"model.head", shape.head}};
  if (shape.head == HeadKind::classifier) keys.emplace_back("model.labels", shape.labels);
  if (shape.qk_norm) keys.emplace_back("model.qk_norm", true);
  if (shape.joint_qkv) keys.emplace_back("model.joint_qkv", true);
  if (shape.parallel_residual) keys.emplace_back("model.parallel_residual", true);
  if (shape.max_positions) keys.emplace_back("model.max_positions", *shape.max_positions);
  if (shape.sliding_window) keys.emplace_back("model.sliding_window", *shape.sliding_window);
  if (shape.experts == 0) return keys;
  keys.emplace_back("model.experts", shape.experts);
  keys.emplace_back("model.experts_per_token", shape.experts_per_token);
  keys.emplace_back("model.expert_ffn", shape.expert_ffn);
  keys.emplace_back("model.shared_expert_ffn", shape.shared_expert_ffn);
  keys.emplace_back("model.dense_layers", shape.dense_layers);
  return keys;
}

JobEdits model_keys(const NetworkShape& shape) {
  JobEdits keys{{"model.name", shape.name}, {"model.kind", shape.kind}};
  const auto add = [&](std::initializer_list<JobEdit> more) {
    std::ranges::copy(more, std::back_inserter(keys));
  };
  const Tables& tables = shape.tables;
  if (!tables.rows.empty())
    add({{"model.rows", tables.rows}, {"model.dim", tables.dim}, {"model.lookups", tables.lookups}});
  if (shape.kind == NetworkFamily::mlp) {
    add({{"model.widths", shape.widths}, {"model.dropout", shape.dropout}});
  } else if (shape.kind == NetworkFamily::dlrm) {
    add({{"model.bottom", shape.widths}, {"model.top", shape.top}});
  } else if (shape.kind == NetworkFamily::two_tower) {
    add({{"model.tower", std::vector(shape.widths.begin() + 1, shape.widths.end())}});
  } else {
    add({{"model.stages", shape.stages},
         {"model.classes", shape.classes},
         {"model.image_size", image_size_text(shape.image)}});
  }
  return keys;
}

JobEdits model_keys(const NamedModel& model) {
  const ConfigChoices& choices = model.choices;
  JobEdits keys{{choices.assume || choices.labels ? "model.config" : "model", model.name}};
  if (choices.assume) keys.emplace_back("model.assume", *choices.assume);
  if (choices.labels) keys.emplace_back("model.labels", *choices.labels);
  return keys;
}

}  // namespace

void read_model_key(const Fields& fields, Job& job) {
  if (!fields.has("model"))
    job.refuse({.key = "model", .reason = msg::field_missing, .hint = msg::job_name_a_model});
  if (job.model.architecture) return;
  const Value* training = fields.find("training");
  const Value* seq_len = training != nullptr ? training->find("seq_len") : nullptr;
  job.model = read_model(fields.at("model"),
                         seq_len != nullptr ? read_count(*seq_len, kSequenceRange) : kUsualSeqLen);
}

JobEdits write_model(const Job& job) {
  return std::visit([](const auto& source) { return model_keys(source); }, job.model.source);
}

std::string image_size_text(ImageSize image) { return fmt::format("{}x{}", image.height, image.width); }

}  // namespace meshplan
