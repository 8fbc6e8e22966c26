#include "model/training/framework.hpp"

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "model/profiles.hpp"

namespace meshplan {
namespace {

ProfileRegistry frameworks() { return {model_profiles(), "frameworks"}; }

// `stack` has the framework's own switches.
StrategySupport read_support(const Value& value, const Stack& stack) {
  const Fields fields(value, {"uses", "stand_in", "with", "offload"});
  const Profile library = ProfileRegistry(model_profiles(), "data_parallel")
                              .get(fields.at(fields.has("uses") ? "uses" : "stand_in"));
  const Fields switches(library.document, switch_names(StackProfile::data_parallel));
  StrategySupport support{.runs = fields.has("uses"),
                          .stack = read_switches(switches, StackProfile::data_parallel, stack),
                          .with = fields.choices<Parallelism>("with"),
                          .offload = fields.choices<Offload>("offload")};
  support.offload[Offload::none] = true;
  return support;
}

}  // namespace

std::vector<std::string> framework_names() { return frameworks().names(); }

std::shared_ptr<const Framework> read_framework(const Value& name) {
  const Profile profile = frameworks().get(name);
  std::vector<std::string_view> keys = switch_names(StackProfile::framework);
  keys.insert(keys.begin(), {"covers", "timed_in_runs", "default", "default_for_others", "trains_any_module",
                             "splits_any_context", "offered_for", "strategies", "schedules", "recompute",
                             "methods", "precisions"});
  const Fields fields(profile.document, keys);
  Framework framework{.name = profile.file.empty() ? profile.name : profile.file.string(),
                      .covers = fields.string("covers"),
                      .timed_in_runs = fields.maybe_flag("timed_in_runs").value_or(false),
                      .trains_any_module = fields.maybe_flag("trains_any_module").value_or(false),
                      .splits_any_context = fields.maybe_flag("splits_any_context").value_or(false),
                      .offered_for = fields.choices<Method>("offered_for"),
                      .schedules = fields.choices<Schedule>("schedules"),
                      .recompute = fields.choices<Recompute>("recompute"),
                      .methods = fields.choices<Method>("methods"),
                      .precisions = fields.choices<Precision>("precisions")};
  const Stack stack = read_switches(fields, StackProfile::framework, {});
  const Fields strategies(fields.at("strategies"));
  for (const Strategy strategy : all_of<Strategy>()) {
    framework.strategies[strategy] = read_support(strategies.at(name_of(strategy)), stack);
  }
  return std::make_shared<Framework>(std::move(framework));
}

std::shared_ptr<const Framework> default_framework(bool for_transformers) {
  // Found in the text, since parsing every profile takes longer than an estimate.
  const std::string_view mark = for_transformers ? "\ndefault: true\n" : "\ndefault_for_others: true\n";
  for (const EmbeddedFile& file : model_profiles()) {
    if (file.text.find(mark) != std::string_view::npos)
      return read_framework(scalar(std::string(file.name), {}));
  }
  throw std::logic_error("no framework is the default");
}

std::vector<std::shared_ptr<const Framework>> all_frameworks() {
  std::vector<std::shared_ptr<const Framework>> all;
  for (const std::string& name : framework_names()) all.push_back(read_framework(scalar(name, {})));
  return all;
}

}  // namespace meshplan
