#include "model/readers/traced.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/documents/fields.hpp"
#include "base/messages/traced.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

using TracedJson = nlohmann::ordered_json;

constexpr Count kTracedFormat = 1;
// These are far above any real model, and keep every product of sizes finite.
constexpr Range kTracedSize{1e-9, 1e12};
constexpr Range kTracedBytes{0, 1e15};
constexpr Range kTracedCount{0, 1e12};
constexpr std::size_t kMostTracedBlocks = 10000;

template <class Read>
auto read_each(const Fields& fields, std::string_view key, Read read) {
  std::vector<decltype(read(fields.map()))> items;
  if (fields.has(key)) std::ranges::transform(read_list(fields.at(key)), std::back_inserter(items), read);
  return items;
}

Bytes bytes_at(const Fields& fields, std::string_view key) {
  return Bytes(fields.maybe_number(key, kTracedBytes).value_or(0));
}

TracedProduct read_traced_product(const Value& value) {
  const Fields fields(value, {"m", "n", "k", "batch", "batched", "full_precision", "traffic"});
  return {fields.number("m", kTracedSize),
          fields.number("n", kTracedSize),
          fields.number("k", kTracedSize),
          fields.maybe_number("batch", kTracedSize).value_or(1),
          fields.choice<Batched>("batched"),
          fields.maybe_flag("full_precision").value_or(false),
          fields.has("traffic") ? std::optional(bytes_at(fields, "traffic")) : std::nullopt};
}

TracedAttention read_traced_attention(const Value& value) {
  const Fields fields(value, {"heads", "queries", "keys", "head_dim", "memory_efficient"});
  return {fields.number("heads", kTracedSize), fields.number("queries", kTracedSize),
          fields.number("keys", kTracedSize), fields.count("head_dim", kTracedSize),
          fields.maybe_flag("memory_efficient").value_or(false)};
}

TracedPass read_traced_pass(const Fields& operation, std::string_view key) {
  const Fields fields =
      operation.section(key, {"products", "attention", "traffic", "fixed_traffic", "launches", "scratch"});
  TracedPass pass{.traffic = bytes_at(fields, "traffic"),
                  .fixed_traffic = bytes_at(fields, "fixed_traffic"),
                  .launches = fields.maybe_count("launches", kTracedCount).value_or(0),
                  .scratch = bytes_at(fields, "scratch")};
  pass.products = read_each(fields, "products", read_traced_product);
  pass.attention = read_each(fields, "attention", read_traced_attention);
  return pass;
}

TracedParameter read_traced_parameter(const Value& value) {
  const Fields fields(value, {"rows", "columns", "frozen", "quantised", "tied"});
  return {fields.count("rows", kTracedCount), fields.count("columns", kTracedCount),
          !fields.maybe_flag("frozen").value_or(false), fields.maybe_flag("quantised").value_or(false),
          fields.maybe_flag("tied").value_or(false)};
}

TracedOperation read_traced_operation(const Value& value) {
  const Fields fields(value, {"name", "parameters", "forward", "backward", "saved", "output", "holds_logits",
                              "autocast_saved", "autocast_traffic"});
  TracedOperation operation{.saved = bytes_at(fields, "saved"),
                            .output = bytes_at(fields, "output"),
                            .holds_logits = fields.maybe_flag("holds_logits").value_or(false),
                            .autocast_saved = bytes_at(fields, "autocast_saved"),
                            .autocast_traffic = bytes_at(fields, "autocast_traffic")};
  operation.name = fields.maybe_string("name").value_or("");
  operation.parameters = read_each(fields, "parameters", read_traced_parameter);
  operation.forward = read_traced_pass(fields, "forward");
  operation.backward = read_traced_pass(fields, "backward");
  return operation;
}

Traced read_traced_block(const Value& value) {
  const Fields fields(value, {"operations", "input"});
  Traced block{.input = bytes_at(fields, "input")};
  block.operations = read_each(fields, "operations", read_traced_operation);
  if (block.operations.empty()) value.refuse(msg::traced_empty_block, msg::traced_trace_again);
  return block;
}

// The reader's defaults are left out, to keep the file small.
TracedJson without_defaults(const TracedJson& object) {
  TracedJson kept = TracedJson::object();
  for (const auto& [key, value] : object.items()) {
    const bool is_default = value == false || value == 0 ||
                            (value.is_string() && value.get_ref<const std::string&>().empty()) ||
                            (value.is_structured() && value.empty());
    if (!is_default && !value.is_null()) kept[key] = value;
  }
  return kept;
}

double whole_bytes(Bytes bytes) { return std::round(bytes.value()); }

TracedJson traced_json(const TracedPass& pass) {
  TracedJson products = TracedJson::array();
  for (const TracedProduct& product : pass.products) {
    products.push_back(without_defaults({{"m", product.m},
                                         {"n", product.n},
                                         {"k", product.k},
                                         {"batch", product.batch == 1 ? 0 : product.batch},
                                         {"batched", name_of(product.batched)},
                                         {"full_precision", product.full_precision},
                                         {"traffic", whole_bytes(product.traffic.value_or(Bytes()))}}));
  }
  TracedJson attention = TracedJson::array();
  for (const TracedAttention& kernel : pass.attention) {
    attention.push_back(without_defaults({{"heads", kernel.heads},
                                          {"queries", kernel.queries},
                                          {"keys", kernel.keys},
                                          {"head_dim", kernel.head_dim},
                                          {"memory_efficient", kernel.memory_efficient}}));
  }
  return without_defaults({{"products", products},
                           {"attention", attention},
                           {"traffic", whole_bytes(pass.traffic)},
                           {"fixed_traffic", whole_bytes(pass.fixed_traffic)},
                           {"launches", pass.launches},
                           {"scratch", whole_bytes(pass.scratch)}});
}

TracedJson traced_json(const Traced& block) {
  TracedJson operations = TracedJson::array();
  for (const TracedOperation& operation : block.operations) {
    TracedJson parameters = TracedJson::array();
    for (const TracedParameter& parameter : operation.parameters) {
      parameters.push_back(without_defaults(
          {{"frozen", !parameter.trainable}, {"quantised", parameter.quantised}, {"tied", parameter.tied}}));
      parameters.back().update({{"rows", parameter.rows}, {"columns", parameter.columns}});
    }
    operations.push_back(without_defaults({{"name", operation.name},
                                           {"parameters", parameters},
                                           {"forward", traced_json(operation.forward)},
                                           {"backward", traced_json(operation.backward)},
                                           {"saved", whole_bytes(operation.saved)},
                                           {"output", whole_bytes(operation.output)},
                                           {"holds_logits", operation.holds_logits},
                                           {"autocast_saved", whole_bytes(operation.autocast_saved)},
                                           {"autocast_traffic", whole_bytes(operation.autocast_traffic)}}));
  }
  return {{"input", whole_bytes(block.input)}, {"operations", operations}};
}

}  // namespace

bool is_traced(const Value& document) {
  const Value* kind = document.find("kind");
  return kind != nullptr && kind->text == "traced";
}

Architecture read_traced(const Value& document) {
  if (Fields(document).count("format", kPositive) > kTracedFormat)
    document.find("format")->refuse(msg::traced_newer_format, msg::traced_upgrade);
  const Fields fields(
      document, {"kind", "format", "name", "seq_len", "activation_bytes", "training", "blocks", "kinds"});
  const Fields training = fields.section("training", {"precision", "optimizer", "framework"});
  const Bytes activation = fields.number("activation_bytes", {1, 8}) * kByte;
  const std::vector<Traced> kinds = read_each(fields, "kinds", read_traced_block);
  const std::span<const Value> order = read_list(fields.at("blocks"));
  if (order.size() < 3 || order.size() > kMostTracedBlocks || kinds.empty())
    fields.at("blocks").refuse(msg::traced_block_count(kMostTracedBlocks), msg::traced_trace_again);

  Architecture model;
  TraceConditions conditions{.seq_len = fields.maybe_count("seq_len", kSequenceRange),
                             .activation = activation};
  for (const Value& key : training.map().items) conditions.training.emplace_back(key.key, read_string(key));
  for (const Traced& kind : kinds) {
    for (const TracedOperation& row : kind.operations) {
      conditions.is_tied |= std::ranges::any_of(row.parameters, &TracedParameter::tied);
      conditions.has_narrow_weights |= row.autocast_traffic > Bytes();
    }
  }
  model.sample = conditions.seq_len ? SampleKind::sequence : SampleKind::features;
  model.traced = std::move(conditions);
  for (std::size_t i = 0; i < order.size(); ++i) {
    Traced block = kinds[read_count(order[i], {0, real(std::ssize(kinds) - 1)})];
    block.is_layer = i > 0 && i + 1 < order.size();
    const Stream stream{.width = static_cast<Count>(block.input / activation)};
    model.add({{std::move(block)}, stream});
  }
  return model;
}

std::string to_json(const TracedModel& model) {
  TracedJson json{{"kind", "traced"}, {"format", kTracedFormat}, {"name", model.name}};
  if (model.conditions.seq_len) json["seq_len"] = *model.conditions.seq_len;
  json["activation_bytes"] = model.conditions.activation / kByte;
  for (const auto& [key, value] : model.conditions.training) json["training"][key] = value;
  std::vector<TracedJson> kinds;
  for (const Traced& block : model.blocks) {
    const TracedJson kind = traced_json(block);
    const auto index = std::distance(kinds.begin(), std::ranges::find(kinds, kind));
    if (index == std::ssize(kinds)) kinds.push_back(kind);
    json["blocks"].push_back(index);
  }
  json["kinds"] = kinds;
  return json.dump(-1, ' ', false, TracedJson::error_handler_t::replace) + "\n";
}

}  // namespace meshplan
