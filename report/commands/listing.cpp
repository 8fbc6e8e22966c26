#include "report/commands/listing.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "planner/job/job_keys.hpp"
#include "planner/targets/target.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {
namespace {

// Rounds to a millionth of a dollar, which hides the error of converting units.
Json price_json(const std::optional<Price>& price) {
  return price ? Json(std::round(price->rate / kUsdPerHour * 1e6) / 1e6) : Json();
}

Json models() {
  Json rows = Json::array();
  const auto framework = all_frameworks().front();
  for (const std::string& name : preset_names()) {
    const auto model = read_model(scalar(name, {}), 1).architecture;
    const auto* experts = model->find<Experts>();
    const std::optional<Count> positions = model->max_positions;
    rows.push_back(
        {{"name", name},
         {"parameters",
          count_model({plain_training(model), framework, {.seq_len = 1, .global_batch = 1, .image = {1, 1}}})
              .parameters},
         {"layers", model->is_transformer() ? Json(model->layers()) : Json()},
         {"hidden", model->is_transformer() ? Json(model->hidden) : Json()},
         {"experts", experts != nullptr ? Json(experts->count) : Json()},
         {"max_positions", positions ? Json(*positions) : Json()}});
  }
  return rows;
}

Json gpus(const Catalogue& catalogue) {
  Json rows = Json::array();
  for (const std::string& name : catalogue.gpu_names()) {
    const Gpu gpu = catalogue.gpu(scalar(name, {}));
    rows.push_back({{"name", name},
                    {"memory_gib", gpu.memory / kGiB},
                    {"memory_gb_s", gpu.memory_rate / kGBPerSecond},
                    {"fp16_tflop_s", optional_json(gpu.peak[Dtype::fp16], kTflopPerSecond)},
                    {"bf16_tflop_s", optional_json(gpu.peak[Dtype::bf16], kTflopPerSecond)},
                    {"fp8_tflop_s", optional_json(gpu.peak[Dtype::fp8], kTflopPerSecond)},
                    {"bf16", gpu.peak[Dtype::bf16].has_value()},
                    {"intra_node", name_of(gpu.board ? gpu.board->kind : IntraNodeKind::pcie)}});
  }
  return rows;
}

Json nodes(const Catalogue& catalogue) {
  Json rows = Json::array();
  for (const std::string& name : catalogue.node_names()) {
    const Node node = catalogue.node(scalar(name, {}));
    rows.push_back({{"name", name},
                    {"provider", node.provider},
                    {"gpus", node.gpus},
                    {"gpu", node.gpu.name},
                    {"intra_node", node.gpus > 1 ? Json(name_of(node.intra_node.kind)) : Json()},
                    {"network", name_of(node.network.kind)},
                    {"gbps", node.network.rate / kGbitPerSecond},
                    {"host_gib", node.host_memory / kGiB},
                    {"usd_per_hour", price_json(node.on_demand)},
                    {"price_date", node.on_demand ? Json(node.on_demand->date) : Json()},
                    {"spot_usd", price_json(node.spot)}});
  }
  return rows;
}

Json frameworks() {
  Json rows = Json::array();
  for (const auto& framework : all_frameworks()) {
    Json strategies = Json::array();
    Json splits = Json::array();
    for (const Strategy strategy : all_of<Strategy>()) {
      if (framework->strategies[strategy].runs) strategies.push_back(name_of(strategy));
    }
    for (const Parallelism kind : all_of<Parallelism>()) {
      const auto has = [&](const StrategySupport& support) { return support.with[kind]; };
      if (std::ranges::any_of(framework->strategies.values, has)) splits.push_back(name_of(kind));
    }
    rows.push_back({{"name", framework->name},
                    {"strategies", strategies},
                    {"parallelism", splits},
                    {"covers", framework->covers}});
  }
  return rows;
}

Json targets() {
  Json rows = Json::array();
  for (const Target& target : all_targets()) {
    rows.push_back({{"name", target.name},
                    {"kind", name_of(target.kind)},
                    {"checked", name_of(target.checked)},
                    {"deprecated", target.deprecated},
                    {"frameworks", target.frameworks},
                    {"written_for", target.written_for}});
  }
  return rows;
}

Json keys(const Catalogue& catalogue) {
  Json rows = Json::array();
  for (const JobKey& key : job_keys()) {
    if (key.type == JobKey::Type::section) continue;
    // The names of models and machines have lists of their own.
    std::vector<std::string> values = key.names_file ? std::vector<std::string>() : key.choices_in(catalogue);
    if (key.type == JobKey::Type::flag) values = {"true", "false"};
    rows.push_back(
        {{"key", key.path}, {"flag", key.flag.name}, {"meaning", key.help->english}, {"values", values}});
  }
  return rows;
}

Json rows_of(Listed what, const Catalogue& catalogue) {
  switch (what) {
    case Listed::models: return models();
    case Listed::gpus: return gpus(catalogue);
    case Listed::nodes: return nodes(catalogue);
    case Listed::targets: return targets();
    case Listed::keys: return keys(catalogue);
    case Listed::frameworks: break;
  }
  return frameworks();
}

std::string shown(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_array()) return fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), " "));
  const auto number = value.get<double>();
  return number >= 1e8 ? format_count(number) : fmt::format("{}", std::round(number * 100) / 100);
}

}  // namespace

std::string list_as_json(Listed what, const Catalogue& catalogue) {
  return dump({{"schema", kSchema}, {name_of(what), rows_of(what, catalogue)}});
}

std::string list_as_text(Listed what, const Catalogue& catalogue, Colour colour) {
  const Json entries = rows_of(what, catalogue);
  std::vector<Row> rows(1);
  for (const auto& [key, value] : entries.front().items()) rows.front().emplace_back(key, Tone::faint);
  for (const Json& entry : entries) {
    Row& row = rows.emplace_back();
    for (const Json& value : entry) row.emplace_back(shown(value), row.empty() ? Tone::strong : Tone::plain);
  }
  return render(rows, colour);
}

std::string to_json(const std::vector<Finding>& findings) {
  Json json{{"schema", kSchema}};
  for (const auto& [name, present, detail, advice] : findings)
    json[lower_case(name)] = {{"present", present}, {"detail", detail}, {"advice", advice}};
  return dump(json);
}

std::string to_text(const std::vector<Finding>& findings, Colour colour) {
  std::vector<Row> rows;
  for (const auto& [name, present, detail, advice] : findings) {
    rows.push_back(
        {{name, Tone::strong}, {present ? "yes" : "no", present ? Tone::good : Tone::warning}, {detail}});
    if (!advice.empty()) rows.push_back({{""}, {""}, {advice, Tone::faint}});
  }
  return render(rows, colour);
}

}  // namespace meshplan
