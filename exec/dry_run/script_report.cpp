#include "exec/dry_run/script_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

namespace meshplan {
namespace {

using ReportJson = nlohmann::ordered_json;

template <NamedEnum E>
E named(const ReportJson& name) {
  return read_enum<E>(scalar(name.get<std::string>(), {}));
}

template <class Read>
auto each_of(const ReportJson& list, Read read) {
  std::vector<decltype(read(list))> items;
  std::ranges::transform(list, std::back_inserter(items), read);
  return items;
}

TensorShape read_tensor_shape(const ReportJson& json) {
  const auto sizes = json.at("shape").get<std::vector<Count>>();
  TensorShape shape{fmt::format("{}[{}]", json.at("dtype").get<std::string>(), fmt::join(sizes, ", ")), 1,
                    Bytes(json.at("bytes").get<double>()), sizes.size() > 1 ? sizes.back() : 0};
  for (const Count size : sizes) shape.elements *= real(size);
  return shape;
}

CallProduct read_call_product(const ReportJson& json) {
  Gemm gemm{.m = json.at("m"),
            .n = json.at("n"),
            .k = json.at("k"),
            .dtype = named<Dtype>(json.at("dtype")),
            .result = Bytes(json.at("result").get<double>()),
            .batch = json.at("batch")};
  if (json.contains("traffic")) gemm.traffic = Bytes(json.at("traffic").get<double>());
  return {gemm, json.value("sums_batch", false)};
}

Call read_call(const ReportJson& json) {
  Call call{.name = json.at("name"),
            .traffic = Bytes(json.at("bytes").get<double>()),
            .modelled = json.at("modelled"),
            .on_host = json.value("on_host", false)};
  call.products = each_of(json.value("products", ReportJson::array()), read_call_product);
  std::erase_if(call.products, [](const CallProduct& product) { return product.gemm.flops() == Flops(); });
  call.writes = each_of(json.at("writes"), read_tensor_shape);
  if (const auto found = json.find("attention"); found != json.end()) {
    call.attention = FlashAttention{.heads = found->at("heads"),
                                    .queries = found->at("queries"),
                                    .keys = found->at("keys"),
                                    .head_dim = found->at("head_dim"),
                                    .kind = named<AttentionKind>(found->at("kind")),
                                    .dtype = named<Dtype>(found->at("dtype")),
                                    .backward = found->at("backward")};
    if (call.attention->flops() == Flops()) call.attention.reset();
  }
  return call;
}

TracedParameter read_script_parameter(const ReportJson& json) {
  TracedParameter parameter{
      .trainable = json.at("trainable"), .quantised = json.at("quantised"), .tied = json.at("tied")};
  const auto sizes = json.at("shape").get<std::vector<Count>>();
  for (std::size_t i = 0; i < sizes.size(); ++i) (i == 0 ? parameter.rows : parameter.columns) *= sizes[i];
  return parameter;
}

JobEdit::Typed typed(const ReportJson& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<Count>();
  if (value.is_number()) return value.get<double>();
  if (value.is_array()) return value.get<std::vector<std::string>>();
  return value.get<std::string>();
}

}  // namespace

Place ScriptReport::place(std::size_t site, std::size_t call, bool merges_layers) const {
  const ScriptModule& module = modules.at(sites.at(site).module);
  return {merges_layers ? module.pattern : module.name, sites[site].line, calls.at(call).name};
}

ScriptReport read_script_report(const std::filesystem::path& file) {
  std::ifstream stream(file);
  const ReportJson json = ReportJson::parse(stream);
  ScriptReport report;
  report.log = file.parent_path() / fmt::format("records.{}", json.at("process").get<Count>());
  report.calls = each_of(json.at("calls"), read_call);
  report.calls.emplace(report.calls.begin());
  report.sites = each_of(json.at("sites"),
                         [](const ReportJson& site) { return Site{site.at("module"), site.at("line")}; });
  report.modules = each_of(json.at("modules"), [](const ReportJson& module) {
    ScriptModule read{module.at("name"), module.at("pattern"), module.at("block")};
    read.parameters = each_of(module.at("parameters"), read_script_parameter);
    return read;
  });
  report.made_up = each_of(json.at("made_up"), [&](const ReportJson& read) {
    return MadeUpRead{report.sites.at(read.at("site")).line, read.at("branches")};
  });
  for (const auto& [key, value] : json.at("job").items()) report.job.emplace_back(key, typed(value));
  json.at("torch").get_to(report.torch);
  json.at("blocked").get_to(report.blocked);
  json.at("deals_experts").get_to(report.deals_experts);
  json.at("lacks_hub_kernels").get_to(report.lacks_hub_kernels);
  json.at("model_class").get_to(report.model_class);
  json.at("model_name").get_to(report.model_name);
  json.at("config").get_to(report.config);
  json.at("ranks").get_to(report.ranks);
  json.at("micro_batches").get_to(report.micro_batches);
  json.at("vocabulary").get_to(report.vocabulary);
  json.at("parameters").get_to(report.parameters);
  json.at("trainable_parameters").get_to(report.trainable);
  return report;
}

}  // namespace meshplan
