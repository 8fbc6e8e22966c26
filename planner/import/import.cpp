#include "planner/import/import.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/scripts.hpp"
#include "planner/import/settle.hpp"
#include "planner/import/sharding.hpp"
#include "planner/import/tools.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;
using namespace configs;

void add_files(const fs::path& path, ConfigFiles& files) {
  std::error_code absent;
  if (!fs::is_directory(path, absent)) return files.add(path);
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
    if (fs::is_regular_file(file, absent)) files.add(file);
  }
}

ShellVariables given_variables(const std::vector<std::string>& typed) {
  ShellVariables variables;
  for (const std::string& each : typed) {
    const std::size_t equals = each.find('=');
    if (equals == std::string::npos)
      throw InputError({"--var"},
                       {"", msg::quoted(each), msg::import_not_a_variable, msg::import_write_variable});
    variables[each.substr(0, equals)] = {each.substr(equals + 1)};
  }
  return variables;
}

// Scripts come first and trainers' configs next, as each may name and override those that follow.
bool read_files(const ShellVariables& variables, Draft& draft) {
  bool found = false;
  const auto read_each = [&](const auto& is_wanted, const auto& read) {
    while (const std::optional<Value> file = draft.files.claim_first(is_wanted)) {
      const bool is_known = read(*file);
      if (!is_known) draft.ignored.push_back(msg::ignored_file(file->origin.file));
      found = found || is_known;
    }
  };
  read_each([](const Value& file) { return file.kind == Value::Kind::scalar; },
            [&](const Value& file) { return read_script(file, variables, draft); });
  read_each([](const Value& file) { return file.find("compute") != nullptr; },
            [&](const Value& file) { return read_workload(file, variables, draft); });
  read_each([](const Value& file) { return tool_of(file).has_value(); },
            [&](const Value& file) { return read_trainer_config(file, draft); });
  read_each([](const Value& /*file*/) { return true; },
            [&](const Value& file) { return read_sharding_config(file, draft); });
  return found;
}

void list_missing(const Draft& draft, Messages& missing) {
  for (const auto& [key, entry] : draft.entries) {
    const bool is_job_key = key == "model" || key.find('.') != std::string::npos;
    if (is_job_key && entry.strength == Draft::Entry::Strength::withheld)
      missing.push_back(msg::colon(key, entry.reason));
  }
  const auto need = [&](const std::string& key, const Message& what) {
    if (!draft.has(key) && draft.withheld({key}) == nullptr) missing.push_back(msg::colon(key, what));
  };
  const bool has_shape = draft.has("model.layers");
  need(has_shape ? "model.vocab" : "model", has_shape ? msg::import_needs_vocab : msg::import_needs_model);
  need("cluster.node", msg::import_needs_node);
  need("cluster.gpus", msg::import_needs_gpu_count);
  need("training.seq_len", msg::import_needs_seq_len);
  need("training.global_batch", msg::import_needs_global_batch(draft.count("accumulation", 1)));
  need("layout.micro_batch", msg::import_needs_micro_batch);
  need("training.precision", msg::import_needs_precision);
}

void insist_on(const Value& known, Draft& draft) {
  if (known.kind == Value::Kind::scalar) draft.insist(known.path, known);
  for (const Value& item : known.items) insist_on(item, draft);
}

void write_job(const Draft& draft, Imported& result) {
  constexpr auto kLists = names("training.lora.targets", "training.lora.modules_to_save", "stack.fuses",
                                "layout.recompute_modules");
  for (const std::string section : {"model", "training", "stack", "cluster", "layout"}) {
    for (auto [key, entry] : draft.entries) {
      const bool is_ours = key == "model" ? section == key : key.starts_with(section + ".");
      if (!is_ours || entry.value.text.empty() || (key.starts_with("model.") && draft.has("model"))) continue;
      if (!entry.reason.empty())
        result.assumed.push_back(msg::assumed_setting(key, entry.value.text, entry.reason));
      if (key == "training.lengths" && entry.value.text.starts_with('{'))
        entry.value = parse_yaml(entry.value.text, key);
      if (std::ranges::count(kLists, key) > 0) {
        entry.value.kind = Value::Kind::list;
        for (const std::string& item : split(entry.value.text, ','))
          entry.value.items.push_back(scalar(item, {}));
      }
      result.job.set(key, entry.value);
    }
  }
}

}  // namespace

Imported import_configs(const std::vector<std::string>& paths, const Value& known, const Catalogue& catalogue,
                        const std::vector<std::string>& variables) {
  Draft draft;
  insist_on(known, draft);
  for (const std::string& path : paths) add_files(path, draft.files);
  if (!read_files(given_variables(variables), draft))
    throw InputError({paths.front()}, {.reason = msg::unknown_config, .hint = msg::known_configs});
  settle(draft, catalogue);
  Imported result{.tool = draft.text("tool"),
                  .ignored = draft.ignored,
                  .not_understood = draft.not_understood,
                  .missing = draft.missing};
  write_job(draft, result);
  result.assumed.insert(result.assumed.end(), draft.remarks.begin(), draft.remarks.end());
  list_missing(draft, result.missing);
  return result;
}

}  // namespace meshplan
