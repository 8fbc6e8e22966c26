#include "planner/job/job_file.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/job.hpp"
#include "base/text.hpp"
#include "planner/job/cluster_section.hpp"
#include "planner/job/job_keys.hpp"
#include "planner/job/switches.hpp"

namespace meshplan {
namespace {

bool asks_for_default(const JobKey& key, const Value& value) {
  const bool is_wrapped = key.type == JobKey::Type::list && value.is_list() && value.items.size() == 1;
  return !key.default_word.empty() &&
         fold(trim((is_wrapped ? value.items.front() : value).text)) == fold(key.default_word);
}

// Reads one entry of a section, and all below it. `prefix` is the section's path with a dot.
void read_key(const Fields& fields, const std::string& prefix, std::string_view name, Job& job) {
  const std::string path = prefix + std::string(name);
  const JobKey* key = find_job_key(path);
  if (key != nullptr && key->type != JobKey::Type::section) {
    const Value* value = fields.find(name);
    if (key->set != nullptr && value != nullptr && !asks_for_default(*key, *value))
      key->set(*key, *value, job);
    if (key->read != nullptr) key->read(fields, job);
    return;
  }
  const std::vector<std::string_view> children = keys_under(path);
  const Fields section = fields.section(name, children);
  if (key != nullptr) key->read(section, job);
  for (const std::string_view child : children) read_key(section, path + ".", child, job);
}

// Sets the keys that a traced model's script chose and the job leaves open. Returns whether there were any.
bool add_traced_defaults(Value& document, const TraceConditions& traced) {
  auto keys = traced.training;
  if (traced.seq_len) keys.emplace_back("seq_len", std::to_string(*traced.seq_len));
  const Value* training = document.find("training");
  std::erase_if(keys,
                [&](const auto& key) { return training != nullptr && training->find(key.first) != nullptr; });
  const Origin origin = document.nearest("model").origin;
  for (const auto& [key, value] : keys) document.set("training." + key, scalar(value, origin));
  return !keys.empty();
}

void set_origin(Value& value, const Origin& origin) {
  value.origin = origin;
  for (Value& item : value.items) set_origin(item, origin);
}

}  // namespace

Job read_job(Value document, const Catalogue& catalogue, const std::optional<Model>& model) {
  spell_out_gpus(document);
  Job job{.document = std::move(document), .catalogue = catalogue};
  if (model) job.model = *model;
  std::vector<std::string_view> sections = keys_under("");
  const Fields fields(job.document, sections);
  // A model that was indented under `training` is an unknown key there, and not a missing one.
  static_cast<void>(fields.section("training", keys_under("training")));
  // The defaults of other keys follow these three.
  std::ranges::stable_partition(sections, [](std::string_view name) {
    return name == "model" || name == "cluster" || name == "layout";
  });
  for (const std::string_view name : sections) read_key(fields, "", name, job);
  const std::optional<TraceConditions>& traced = job.model.architecture->traced;
  if (traced && add_traced_defaults(job.document, *traced))
    return read_job(job.document, catalogue, job.model);
  if (job.run.data_rate && !sample_bytes(job))
    job.refuse(
        {.key = "run.data_gb_s", .reason = msg::job_needs_sample_size, .hint = msg::job_add_sample_bytes});
  return job;
}

JobEdits resolved_job(Job job, const Workload& workload) {
  const Switches switched = switches_of(job, workload);
  job = with_switches(std::move(job), switched);
  job.framework = workload.framework;
  job.recipe = workload.recipe;
  job.layout.strategy = workload.layout.strategy;
  job.layout.stage_layers = workload.stage_layers;
  const Job blank;
  JobEdits written;
  for (const JobKey& key : job_keys()) {
    if (key.is_written != nullptr && !key.is_written(job)) continue;
    if (key.write != nullptr) std::ranges::move(key.write(job), std::back_inserter(written));
    if (key.get == nullptr) continue;
    JobEdit::Typed value = key.get(key, job, workload);
    const bool is_default = value == key.get(key, blank, workload);
    if (is_default && !key.default_word.empty()) value = std::string(key.default_word);
    if (value != JobEdit::Typed() &&
        !(is_default && key.omits_default && job.document.nearest(key.path).path != key.path))
      written.emplace_back(key.path, std::move(value));
  }
  return written;
}

void override_key(Value& document, const std::string& key, Value value) {
  if (const JobKey* row = find_job_key(key)) {
    for (const std::string_view name : row->replaces) {
      if (name.empty()) break;
      const std::string other = key.substr(0, key.rfind('.') + 1).append(name);
      if (document.nearest(other).path == other) document.set(other, {});
    }
  }
  const Value* model = document.find("model");
  if ((key == "model.assume" || key == "model.labels") && model != nullptr && !model->is_map()) {
    // A model's name makes room for the keys beside it.
    Value name = *model;
    document.set("model", {.origin = name.origin});
    document.set("model.config", std::move(name));
  }
  document.set(key, std::move(value));
}

void apply_setting(Value& document, const std::string& setting, const std::string& flag) {
  const Origin origin{flag};
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(origin, {"", msg::quoted(setting), msg::job_not_a_setting, msg::job_write_setting_like});
  }
  const std::string key = lower_case(trim(setting.substr(0, equals)));
  Value value = with_plain_keys(parse_yaml(setting.substr(equals + 1), flag + " " + key));
  set_origin(value, origin);
  override_key(document, key, std::move(value));
}

}  // namespace meshplan
