#include "model/training/framework.hpp"

#include <algorithm>

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "base/messages/tasks.hpp"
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
                          .library = library.name,
                          .stack = read_switches(switches, StackProfile::data_parallel, stack),
                          .with = fields.choices<Parallelism>("with"),
                          .offload = fields.choices<Offload>("offload")};
  support.offload[Offload::none] = true;
  return support;
}

// These say what one profile is, or when it is picked, so they are not handed down.
constexpr auto kOwnKeys = names("default", "default_for_others", "default_for_tasks",
                                "default_for_pretraining", "offered_for", "timed_in_runs");

// A longer chain of profiles is taken for a circle.
constexpr int kMostAncestors = 16;

void add_missing(Value& map, const Value& from) {
  for (const Value& entry : from.items) {
    if (std::ranges::count(kOwnKeys, entry.key) > 0) continue;
    const auto own = std::ranges::find(map.items, entry.key, &Value::key);
    if (own == map.items.end()) {
      map.items.push_back(entry);
    } else if (entry.key == "strategies" && own->is_map()) {
      add_missing(*own, entry);
    }
  }
}

// The profile with each key, and each strategy, that only the ones it extends have.
Value with_ancestors(Value document, int depth = 0) {
  const Value* parent = Fields(document).find("extends");
  if (parent == nullptr) return document;
  if (depth == kMostAncestors) parent->refuse(msg::profile_extends_itself, msg::profile_extend_another);
  add_missing(document, with_ancestors(frameworks().get(*parent).document, depth + 1));
  return document;
}

}  // namespace

std::vector<std::string> framework_names() { return frameworks().names(); }

std::shared_ptr<const Framework> read_framework(const Value& name) {
  Profile profile = frameworks().get(name);
  profile.document = with_ancestors(std::move(profile.document));
  std::vector<std::string_view> keys = switch_names(StackProfile::framework);
  keys.insert(keys.begin(), {"covers",
                             "timed_in_runs",
                             "default",
                             "default_for_others",
                             "default_for_tasks",
                             "extends",
                             "tasks",
                             "trains_any_module",
                             "splits_any_context",
                             "offered_for",
                             "strategies",
                             "schedules",
                             "recompute",
                             "methods",
                             "precisions",
                             "default_for_pretraining",
                             "searches",
                             "recomputes_by_layers",
                             "takes_stage_layers",
                             "copies_kv_heads",
                             "runs_on_gpus",
                             "kernels_from",
                             "kernels_for"});
  const Fields fields(profile.document, keys);
  Framework framework{.name = profile.file.empty() ? profile.name : profile.file.string(),
                      .covers = fields.string("covers"),
                      .extends = fields.maybe_string("extends").value_or(""),
                      .timed_in_runs = fields.maybe_flag("timed_in_runs").value_or(false),
                      .trains_any_module = fields.maybe_flag("trains_any_module").value_or(false),
                      .splits_any_context = fields.maybe_flag("splits_any_context").value_or(false),
                      .offered_for = fields.choices<Method>("offered_for"),
                      .default_for_pretraining = fields.maybe_flag("default_for_pretraining").value_or(false),
                      .searches = fields.choices<SearchedSwitch>("searches"),
                      .recomputes_by_layers = fields.maybe_flag("recomputes_by_layers").value_or(false),
                      .takes_stage_layers = fields.maybe_flag("takes_stage_layers").value_or(false),
                      .copies_kv_heads = fields.maybe_flag("copies_kv_heads").value_or(false),
                      .runs_on_gpus = fields.maybe_flag("runs_on_gpus").value_or(true),
                      .kernels_from = fields.maybe_string("kernels_from").value_or(""),
                      .kernels_for = fields.strings("kernels_for"),
                      .schedules = fields.choices<Schedule>("schedules"),
                      .recompute = fields.choices<Recompute>("recompute"),
                      .tasks = fields.choices<TaskKind>("tasks"),
                      .methods = fields.choices<Method>("methods"),
                      .precisions = fields.choices<Precision>("precisions")};
  for (const TaskKind task : all_of<TaskKind>()) framework.tasks[task] |= is_plain(task);
  const Stack stack = read_switches(fields, StackProfile::framework, {});
  const Fields strategies(fields.at("strategies"));
  for (const Strategy strategy : all_of<Strategy>()) {
    framework.strategies[strategy] = read_support(strategies.at(name_of(strategy)), stack);
  }
  return std::make_shared<Framework>(std::move(framework));
}

std::shared_ptr<const Framework> default_framework(bool for_transformers, TaskKind task) {
  // Found in the text, since parsing every profile takes longer than an estimate.
  const std::string_view usual = is_plain(task) ? "\ndefault: true\n" : "\ndefault_for_tasks: true\n";
  const std::string_view mark = for_transformers ? usual : "\ndefault_for_others: true\n";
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

std::vector<std::shared_ptr<const Framework>> frameworks_on_offer() {
  std::vector<std::shared_ptr<const Framework>> all;
  for (const EmbeddedFile& file : model_profiles()) {
    if (file.text.find("\noffered_for:") != std::string_view::npos)
      all.push_back(read_framework(scalar(std::string(file.name), {})));
  }
  return all;
}

}  // namespace meshplan
