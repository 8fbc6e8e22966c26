#include <fmt/core.h>

#include "report/commands/json.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {
namespace {

// A figure that was converted to a unit and back, without the rounding error of the trip.
double tidy(double figure) { return std::stod(fmt::format("{:.15g}", figure)); }

Json model_json(const Shape& shape) {
  Json json{{"name", shape.name},
            {"kind", name_of(shape.kind)},
            {"layers", shape.layers},
            {"hidden", shape.hidden},
            {"heads", shape.heads},
            {"kv_heads", shape.kv_heads},
            {"head_dim", shape.head_dim},
            {"ffn", shape.ffn},
            {"vocab", shape.vocab},
            {"mlp", name_of(shape.mlp)},
            {"norm", name_of(shape.norm)},
            {"positions", name_of(shape.positions)},
            {"tied_embeddings", shape.tied_embeddings},
            {"bias", shape.bias},
            {"dropout", shape.dropout},
            {"head", name_of(shape.head)}};
  if (shape.head == HeadKind::classifier) json["labels"] = shape.labels;
  if (shape.max_positions) json["max_positions"] = *shape.max_positions;
  if (shape.sliding_window) json["sliding_window"] = *shape.sliding_window;
  if (shape.experts > 0) {
    json.update({{"experts", shape.experts},
                 {"experts_per_token", shape.experts_per_token},
                 {"expert_ffn", shape.expert_ffn},
                 {"shared_expert_ffn", shape.shared_expert_ffn},
                 {"dense_layers", shape.dense_layers}});
  }
  return json;
}

std::string size_text(ImageSize image) { return fmt::format("{}x{}", image.height, image.width); }

Json model_json(const NetworkShape& shape) {
  Json json{{"name", shape.name}, {"kind", name_of(shape.kind)}};
  const Tables& tables = shape.tables;
  if (!tables.rows.empty())
    json.update({{"rows", tables.rows}, {"dim", tables.dim}, {"lookups", tables.lookups}});
  if (shape.kind == NetworkFamily::mlp) {
    json.update({{"widths", shape.widths}, {"dropout", shape.dropout}});
  } else if (shape.kind == NetworkFamily::dlrm) {
    json.update({{"bottom", shape.widths}, {"top", shape.top}});
  } else if (shape.kind == NetworkFamily::two_tower) {
    json["tower"] = std::vector(shape.widths.begin() + 1, shape.widths.end());
  } else {
    json.update(
        {{"stages", shape.stages}, {"classes", shape.classes}, {"image_size", size_text(shape.image)}});
  }
  return json;
}

Json model_json(const NamedModel& model) {
  Json json{{"config", model.name}};
  if (model.choices.assume) json["assume"] = *model.choices.assume;
  if (model.choices.labels) json["labels"] = *model.choices.labels;
  return json.size() == 1 ? Json(model.name) : json;
}

Json lora_json(const Lora& lora) {
  Json targets = Json::array();
  for (const LoraTarget target : all_of<LoraTarget>()) {
    if (lora.targets[target]) targets.push_back(name_of(target));
  }
  return {{"rank", lora.rank},
          {"targets", targets.size() == kEnumSize<LoraTarget> ? Json("all-linear") : targets}};
}

Json training_json(const Job& job, const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Architecture& model = workload.model();
  Json json{{"framework", workload.framework->name}};
  if (model.sample == SampleKind::sequence) json["seq_len"] = recipe.seq_len;
  if (model.has_tower()) json.update({{"images", recipe.images}, {"freeze_vision", recipe.freeze_vision}});
  if (model.vision) json["image_size"] = size_text(recipe.image);
  json["global_batch"] = recipe.global_batch;
  if (job.length) {
    json[std::string(name_of(job.length->unit))] = job.length->amount;
    if (job.length->unit == LengthUnit::samples) json["epochs"] = job.length->epochs;
  }
  json.update({{"precision", name_of(recipe.precision)},
               {"optimizer", name_of(recipe.optimizer)},
               {"method", name_of(recipe.method)}});
  if (recipe.method != Method::full) json["lora"] = lora_json(recipe.lora);
  if (model.is_transformer())
    json.update(
        {{"attention", name_of(workload.stack.attention)}, {"fused_loss", workload.stack.fused_loss}});
  json.update({{"fused_kernels", workload.stack.fused_kernels},
               {"overlap", workload.stack.overlap},
               {"reduce_dtype", name_of(workload.stack.reduce_dtype)}});
  if (job.stack[&Stack::loading]) json["loading"] = name_of(workload.stack.loading);
  const Relaxations& relaxed = recipe.relaxed;
  if (relaxed.compression > 1) json["gradient_compression"] = relaxed.compression;
  if (relaxed.local_steps > 1) json["local_steps"] = relaxed.local_steps;
  if (relaxed.parameter_servers > 0) json["parameter_servers"] = relaxed.parameter_servers;
  if (relaxed.async_pipeline) json["async_pipeline"] = true;
  return json;
}

Json cluster_json(const Job& job) {
  const Cluster& cluster = *job.cluster;
  const Node& node = cluster.node;
  Json json = node.name.empty() ? Json{{"gpu", node.gpu.name}, {"gpus_per_node", node.gpus}}
                                : Json{{"node", node.name}};
  json["nodes"] = cluster.nodes();
  json["gpus"] = cluster.gpus;
  const Network& network = node.network;
  json["network"] = {{"kind", name_of(network.kind)},
                     {"gbps_per_node", tidy(network.rate / kGbitPerSecond)},
                     {"nics", network.nics},
                     {"gpudirect", network.gpudirect},
                     {"latency_us", tidy(network.fabric.latency / kMicrosecond)}};
  if (network.measured_all_reduce) {
    json["network"]["measured_all_reduce_gb_s"] = tidy(*network.measured_all_reduce / kGBPerSecond);
  }
  const IntraNode& links = node.intra_node;
  json["intra_node"] = {{"kind", name_of(links.kind)}, {"gb_s", tidy(links.rate / kGBPerSecond)}};
  if (links.island) json["intra_node"]["island"] = *links.island;
  if (links.kind == IntraNodeKind::pcie || links.island) json["intra_node"]["p2p"] = links.p2p;
  json["gpu_memory_gib"] = node.gpu.memory / kGiB;
  json["host_memory_gib"] = node.host_memory / kGiB;
  json["vcpus"] = node.vcpus;
  if (const std::optional<Price>& price = job.price())
    json["usd_per_node_hour"] = tidy(price->rate / kUsdPerHour);
  json["spot"] = job.spot;
  return json;
}

Json layout_json(const Workload& workload) {
  const Layout& layout = workload.layout;
  Json json{{"strategy", name_of(layout.strategy)}};
  if (layout.strategy == Strategy::hsdp) json["shard_group"] = layout.shard_group;
  json.update({{"tp", layout.tp},
               {"pp", layout.pp},
               {"cp", layout.cp},
               {"ep", layout.ep},
               {"expert_tp", layout.expert_tp},
               {"sequence_parallel", layout.sequence_parallel},
               {"cp_kind", name_of(layout.cp_kind)},
               {"schedule", name_of(layout.schedule)},
               {"virtual_stages", layout.virtual_stages},
               {"micro_batch", layout.micro_batch},
               {"recompute", name_of(layout.recompute)},
               {"offload", name_of(layout.offload)}});
  if (workload.model().find<Tables>() != nullptr) json["tables"] = name_of(layout.tables);
  return json;
}

std::string duration_text(Seconds time) { return fmt::format("{}s", time / kSecond); }

Json run_settings_json(const Job& job) {
  const RunSettings& run = job.run;
  Json json{
      {"checkpoint", name_of(run.checkpoint)},
      {"checkpoint_interval", run.checkpoint_interval ? duration_text(*run.checkpoint_interval) : "best"},
      {"storage_gb_s", tidy(storage_rate(job) / kGBPerSecond)},
      {"restart", duration_text(run.restart)},
      {"gpu_hours_per_failure", run.gpu_hours_per_failure}};
  if (job.spot) json["node_hours_per_interruption"] = run.node_hours_per_interruption;
  if (run.loader_samples_per_second) json["loader_samples_per_second"] = *run.loader_samples_per_second;
  if (run.data_rate) json["data_gb_s"] = tidy(*run.data_rate / kGBPerSecond);
  if (run.sample_bytes) json["sample_bytes"] = static_cast<Count>(*run.sample_bytes / kByte);
  return json;
}

Json goal_json(const Goal& goal) {
  Json json{{"minimize", name_of(goal.minimize)}};
  if (goal.deadline) json["deadline"] = duration_text(*goal.deadline);
  if (goal.budget) json["budget_usd"] = goal.budget->value();
  return json;
}

// In YAML's flow style.
std::string flow(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_object()) return json.dump();
  std::string text;
  for (const auto& [key, value] : json.items())
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, flow(value));
  return "{" + text + "}";
}

}  // namespace

Json job_json(const Job& job, const Scenario& scenario) {
  Json json{{"model", std::visit([](const auto& source) { return model_json(source); }, job.model.source)},
            {"training", training_json(job, scenario.workload)},
            {"cluster", cluster_json(job)},
            {"layout", layout_json(scenario.workload)},
            {"goal", goal_json(job.goal)},
            {"run", run_settings_json(job)}};
  if (job.trials > 1) json["trials"] = job.trials;
  return json;
}

std::vector<FilledKey> resolved_keys(const Job& job, const Scenario& scenario) {
  const Json resolved = job_json(job, scenario);
  std::vector<FilledKey> keys;
  for (const auto& [section, entries] : resolved.items()) {
    if (!entries.is_object()) {
      keys.push_back({section, flow(entries)});
      continue;
    }
    for (const auto& [key, value] : entries.items())
      keys.push_back({fmt::format("{}.{}", section, key), flow(value)});
  }
  return keys;
}

std::vector<FilledKey> filled_in(const Job& job, const Scenario& scenario, const std::string& section) {
  const Json resolved = job_json(job, scenario);
  std::vector<FilledKey> keys;
  for (const auto& [key, value] : resolved[section].items()) {
    const std::string path = fmt::format("{}.{}", section, key);
    if (job.document.nearest(path).path != path) keys.push_back({key, flow(value)});
  }
  return keys;
}

}  // namespace meshplan
