// The commands that carry a plan to other tools and back.
#include "cli/commands.hpp"

#include <unistd.h>
#include <map>

#include "base/messages/cli.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "cli/terminal.hpp"
#include "cli/virtual_run.hpp"
#include "exec/dry_run/check_export.hpp"
#include "exec/tracking/mlflow.hpp"
#include "planner/job/job_keys.hpp"
#include "report/commands/export.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kExportExamples = R"(Examples:
  meshplan export job.yaml --to trl --to slurm --data trl-lib/Capybara -o launch
  meshplan export job.yaml --to axolotl --data chats.jsonl --check
  meshplan export job.yaml --to accelerate --script train.py -o launch -- --lr 2e-5

Words after -- go to the script. `meshplan list targets` shows the targets.)";

constexpr const char* kImportExamples = R"(Examples:
  meshplan import sft.yaml zero3.yaml --node p4de.24xlarge > job.yaml
  meshplan import pretrain.sh --json    # parsed, never run)";

// The user is waiting for nothing else, so a slow server is assumed to deserve this long.
constexpr Seconds kSendPatience = 5 * kMinute;

struct ExportArguments {
  JobArguments job;
  ExportRequest request;
  std::string folder = request.folder.string();
  bool force = false;
  bool check = false;
  DryRunOptions dry_run;
};

int export_files(ExportArguments arguments) {
  arguments.request.folder = arguments.folder;
  const Export result = render_export(job_document(arguments.job), user_catalogue(), arguments.request);
  write_export(result, arguments.force);
  const bool json = arguments.job.json;
  if (!arguments.check || !json) print_result(json, result);
  if (!arguments.check) return kAnswered;
  Conformance check;
  watch_virtual_run([&](const Progress& progress) {
    check = check_export(result, arguments.request, arguments.dry_run, progress);
  });
  print(json ? to_json(result, check) : to_text(check, output_colour()));
  return kAnswered;
}

Command export_command() {
  const auto given = std::make_shared<ExportArguments>();
  ExportRequest& request = given->request;
  return {
      "export",
      "Write the files that start the plan in your own stack",
      kExportExamples,
      job_options(
          given->job,
          {{"--to", &request.targets, "TARGET", "A trainer or a launcher; repeat it for one of each", true},
           {"-o,--output", &given->folder, "DIR", "Where the files go; launch by default"},
           {"--script", &request.script, "FILE", "Your own training script"},
           {"--pretrained", &request.pretrained, "NAME",
            "A hub id or folder of weights; by default the model's"},
           {"--data", &request.data, "NAME",
            "A data file or a data set of the hub; by default the job's own file"},
           {"--reward", &request.reward, "NAME",
            "For GRPO: the function that scores completions, as module.function"},
           {"--exact", &request.is_exact, "", "Search nothing: export what `estimate` shows"},
           {"--check", &given->check, "", "Also run the files on the virtual GPU, beside the forecast"},
           {"--python", &given->dry_run.python, "PATH", "For --check: the Python that has the trainer"},
           {"--image", &request.image, "NAME", "The container image, for a launcher that takes one"},
           {"--force", &given->force, "", "Replace files that exist"}}),
      [given] { return export_files(*given); },
      &request.arguments};
}

Command import_command() {
  struct Arguments {
    std::vector<std::string> files;
    std::map<std::string_view, std::optional<std::string>> typed;  // Its keys are those of the job.
    std::vector<std::string> variables;
    bool json = false;
  };
  const auto given = std::make_shared<Arguments>();
  std::vector<Option> options{
      {"files", &given->files, "FILE", "Configs and launch scripts of one run, or their folder", true},
      {"--var", &given->variables, "NAME=VALUE",
       "A variable that a script takes from outside; 1 is its first argument"},
      json_option(given->json)};
  for (const auto& [key, help] : {std::pair{"model", "The model, where the files name none"},
                                  {"cluster.node", "The kind of machine"},
                                  {"cluster.nodes", "How many nodes"},
                                  {"cluster.gpus", "How many GPUs"},
                                  {"training.seq_len", "Tokens a sequence"}})
    options.push_back({std::string(find_job_key(key)->flag.name), &given->typed[key], "VALUE", help});
  return {"import", "Print the job that existing configs describe", kImportExamples, options, [given] {
            Value known;
            for (const JobKey* key : keys_with_flags()) {
              if (const auto& value = given->typed[key->path])
                known.set(key->path, scalar(*value, {std::string(key->flag.name)}));
            }
            const Imported imported = import_configs(given->files, known, user_catalogue(), given->variables);
            print(given->json ? to_json(imported) : to_text(imported));
            // The job usually goes to a file, where nobody would see its comments.
            if (!given->json && ::isatty(STDOUT_FILENO) == 0) {
              for (const Message& each : imported.not_understood) warn(msg::cli_import_not_understood(each));
              for (const Message& each : imported.missing) warn(msg::cli_still_needed(each));
            }
            return kAnswered;
          }};
}

int send(const std::vector<std::string>& folders) {
  if (!mlflow_is_wanted())
    throw InputError({}, {"MLFLOW_TRACKING_URI", "", msg::cli_variable_not_set, msg::cli_name_the_server});
  for (const std::string& folder : folders) {
    Tracked run = read_kept(folder);
    // Whatever happens, the folder then knows its run, and a second try adds no other.
    try {
      const Message left_out = send_to_mlflow(run, kSendPatience);
      print(printable(wording(left_out.empty() ? msg::cli_sent(folder, run.id)
                                               : msg::cli_sent_without(folder, run.id, left_out))) +
            "\n");
    } catch (const std::exception&) {
      keep(run, folder);
      throw;
    }
    keep(run, folder);
  }
  return kAnswered;
}

}  // namespace

std::vector<Command> launching_commands() {
  const auto folders = std::make_shared<std::vector<std::string>>();
  return {export_command(),
          import_command(),
          {"send",
           "Log to MLflow what was kept while its server was out of reach",
           "Examples:\n  meshplan send meshplan-unsent-*",
           {{"folders", folders.get(), "FOLDER", "As `run` or `calibrate` named it", true}},
           [folders] { return send(*folders); }}};
}

}  // namespace meshplan::cli
