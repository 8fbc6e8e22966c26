#include "cli/commands.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan::cli {

std::vector<Option> job_options(JobArguments& arguments, const std::vector<Option>& more) {
  if (arguments.flags.empty()) {
    for (const JobKey* key : keys_with_flags()) arguments.flags.push_back({key});
  }
  std::vector<Option> options{
      {"job", &arguments.file, "FILE", "A job file, YAML or JSON; - reads standard input"}};
  for (TypedFlag& typed : arguments.flags) {
    const KeyFlag& flag = typed.key->flag;
    options.push_back({std::string(flag.name), &typed.value, "VALUE",
                       std::string(flag.help.empty() ? typed.key->help->english : flag.help)});
    if (typed.key->type == JobKey::Type::flag) options.back().target = &typed.is_on;
  }
  options.push_back({"--set", &arguments.settings, "KEY=VALUE",
                     "Any key of the job, such as layout.tp=2; may be repeated"});
  options.push_back(json_option(arguments.json));
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

}  // namespace meshplan::cli
