#include "planner/export/export.hpp"

#include <fmt/core.h>

#include <unistd.h>
#include <algorithm>
#include <bit>

#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/export.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/capacity/what_if.hpp"
#include "planner/export/choose.hpp"
#include "planner/export/data_set.hpp"
#include "planner/export/run_context.hpp"
#include "planner/export/template.hpp"
#include "planner/job/prices.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// A note is a template or, so that the app can translate it, one of these kinds with templates for its
// arguments.
Message note_of(const Fields& note, const TemplateContext& context, const Partials& partials) {
  static constexpr auto kKinds = std::to_array<const MessageKind*>(
      {&msg::note_run_on_each_node, &msg::note_needs_efa, &msg::note_needs_rdma, &msg::note_starts_train_py,
       &msg::note_use_batch, &msg::note_load_model, &msg::note_trainer_shares_sequences});
  const auto words = [&](const std::string& text) {
    return std::string(trim(fill(text, context, partials, Syntax::prose)));
  };
  if (!note.has("message")) return msg::verbatim(words(note.at("text").text));
  const auto* const kind = std::ranges::find(kKinds, note.string("message"), &MessageKind::id);
  if (kind == kKinds.end()) throw std::logic_error("no note has the kind " + note.string("message"));
  std::vector<std::string> arguments = note.strings("arguments");
  arguments.resize(2);  // None has more, and a kind ignores those that it does not name.
  return {**kind, {words(arguments[0]), words(arguments[1])}};
}

bool is_utf8(std::string_view text) {
  int owed = 0;
  for (const unsigned char c : text) {
    const int ones = std::countl_one(c);
    if ((ones == 1) != (owed > 0) || ones > 4) return false;
    owed = ones == 1 ? owed - 1 : std::max(0, ones - 1);
  }
  return owed == 0;
}

// YAML, JSON and Python have no way to write other bytes.
void require_text(const ExportRequest& request) {
  std::vector<std::string> texts = request.arguments;
  texts.insert(texts.end(), {request.folder.string(), request.script, request.pretrained, request.data,
                             request.image, request.reward});
  if (!std::ranges::all_of(texts, is_utf8))
    throw InputError({}, {.reason = msg::export_needs_utf8, .hint = msg::export_rename_it});
  if (request.folder.empty())
    throw InputError({"--output"},
                     {"", msg::quoted(""), msg::export_folder_empty, msg::export_name_a_folder});
}

// No program must take the path for a flag.
std::string as_operand(const fs::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

// Where the files go. Inside the working folder they name everything by relative paths, and can be shipped
// with it.
struct OutputFolder {
  fs::path working;
  fs::path folder;
  bool is_inside = false;

  explicit OutputFolder(const ExportRequest& request)
      : working(fs::weakly_canonical(request.working_folder.empty() ? fs::current_path()
                                                                    : request.working_folder)),
        folder(fs::weakly_canonical(working / request.folder)),
        is_inside(*folder.lexically_relative(working).begin() != "..") {}

  [[nodiscard]] std::string name_of(const fs::path& file) const {
    return as_operand(((is_inside ? folder.lexically_relative(working) : folder) / file).lexically_normal());
  }
};

std::string reward_file(const std::string& reward) {
  std::string module = reward.substr(0, reward.rfind('.'));
  std::ranges::replace(module, '.', '/');
  return module.size() < reward.size() ? module + ".py" : "";
}

Messages warnings_of(const TargetPlan& chosen) {
  Messages warnings = chosen.warnings;
  const Prediction& prediction = chosen.forecast.prediction;
  if (prediction.tight) warnings.emplace_back(msg::note_tight_fit);
  warnings.insert(warnings.end(), prediction.notes.begin(), prediction.notes.end());
  return warnings;
}

void add_request(TemplateContext& context, const Pairing& pairing, const ExportRequest& request,
                 const OutputFolder& output) {
  const bool own = !request.script.empty();
  const fs::path way_back =
      output.is_inside ? output.working.lexically_relative(output.folder) : output.working;
  context.add({{"own_script", own},
               {"script", Text{own ? as_operand(request.script) : pairing.trainer.text("script")}},
               {"reward", Text{request.reward}},
               {"reward_file", Text{reward_file(request.reward)}},
               {"reward_name", Text{request.reward.substr(request.reward.rfind('.') + 1)}},
               {"image", Text{request.image}},
               {"portable", output.is_inside},
               {"folder", Text{output.name_of(".")}},
               {"way_back", Text{way_back.string()}}});
  if (!request.pretrained.empty()) context.values["pretrained"] = Text{request.pretrained};
  for (const Value* file : pairing.all("files"))
    context.values["path." + file->key] = Text{output.name_of(file->key)};
}

Syntax syntax_of(const Value& file) {
  if (const auto given = Fields(file).maybe_choice<Syntax>("syntax")) return *given;
  const fs::path extension = fs::path(file.key).extension();
  if (extension == ".py") return Syntax::python;
  return extension == ".sh" || extension == ".sbatch" ? Syntax::shell : Syntax::data;
}

// These templates make YAML, so that each launcher can quote the words in its own way.
std::vector<Entry> render_entries(const std::vector<const Value*>& templates,
                                  const TemplateContext& context) {
  std::vector<Entry> entries;
  for (const Value* each : templates) {
    for (const Value& item :
         parse_yaml(fill(each->text, context, {}, Syntax::data), each->origin.file).items) {
      Entry& entry = entries.emplace_back(Entry{item.key, {}});
      for (const Value& word : read_list(item)) entry.words.push_back(word.text);
    }
  }
  return entries;
}

TemplateContext export_context(const TargetPlan& chosen, const ExportRequest& request,
                               const OutputFolder& output) {
  const Pairing& pairing = chosen.pairing;
  TemplateContext context = pairing.context(chosen.job, chosen.forecast.prediction.scenario);
  add_run(context, chosen.job, chosen.forecast);
  add_request(context, pairing, request, output);
  add_data_set(context, chosen.job, request.data, output.working);
  const fs::path way_back = context.text("way_back");
  context.values["data_from_folder"] = Text{(way_back / context.text("data")).lexically_normal().string()};
  std::vector<Entry> warnings;
  for (const Message& warning : warnings_of(chosen)) warnings.push_back({printable(wording(warning)), {}});
  context.values["warnings"] = warnings;
  for (const Value* command : pairing.all("shell_commands"))
    context.values[command->key] = Text{fill(command->text, context, {}, Syntax::shell)};
  std::vector<Entry> program = render_entries(pairing.all("program"), context);
  if (!request.arguments.empty()) program.push_back({"", request.arguments});
  std::vector<Entry> env = render_entries(pairing.all("env"), context);
  const TemplateValue given = context.at("given");
  for (const Entry& entry : std::get<std::vector<Entry>>(given)) {
    if (std::ranges::count(env, entry.name, &Entry::name) == 0) env.push_back(entry);
  }
  // A list's items have no names, and requirements.txt takes them unquoted.
  std::vector<Entry> packages = render_entries(pairing.all("packages"), context);
  for (Entry& package : packages) package.name = package.words.front();
  context.add({{"program", program}, {"env", env}, {"packages", packages}});
  return context;
}

}  // namespace

Export render_export(const Job& job, const ExportRequest& request) {
  require_text(request);
  TargetPlan chosen = choose_plan(job, {request.targets, !request.script.empty(), request.is_exact});
  const Pairing& pairing = chosen.pairing;
  if (!chosen.shortfall.empty() && !request.even_if_too_large)
    throw Error(msg::nothing_fits_targets(chosen.shortfall, joined(request.targets, msg::list_and)));
  const OutputFolder output(request);
  const TemplateContext context = export_context(chosen, request, output);
  Partials partials;
  for (const Value* partial : pairing.all("partials")) partials[partial->key] = partial->text;

  const Messages warnings = warnings_of(chosen);
  Export result{.job = std::move(chosen.job),
                .forecast = std::move(chosen.forecast),
                .command = fill(pairing.launcher.text("command"), context, partials, Syntax::shell),
                .notes = std::move(chosen.notes),
                .trainer = pairing.trainer.frameworks.empty() ? "" : pairing.trainer.name,
                .has_data = context.holds("data"),
                .has_program = context.holds("own_script | has_program")};
  for (const Target* target : {&pairing.trainer, &pairing.launcher}) {
    if (target->name != plain_target(target->kind).name) result.targets.push_back(target->name);
  }
  for (const Value* file : pairing.all("files")) {
    if (!applies(*file, context)) continue;
    const std::string text = fill(Fields(*file).at("text").text, context, partials, syntax_of(*file));
    result.files.push_back(
        {output.folder / file->key, output.name_of(file->key), text, text.starts_with("#!")});
  }
  for (const Value* note : pairing.all("notes")) {
    if (applies(*note, context)) result.notes.push_back(note_of(Fields(*note), context, partials));
  }
  result.notes.insert(result.notes.end(), warnings.begin(), warnings.end());
  return result;
}

Export render_export(const Value& document, const Catalogue& catalogue, const ExportRequest& request) {
  const ClusterSpace space = read_cluster_space(document, catalogue);
  if (!space.is_open()) return render_export(space.job(), request);
  Value within = document;
  for (const std::string& name : request.targets) {
    const Target target = read_target(scalar(name, {"--to"}));
    if (!target.frameworks.empty() && !space.job().framework)
      within.set("training.framework", scalar(target.frameworks.front(), {}));
    for (const Value* limit : target.all("limits")) {
      const auto is_given = [&](std::string_view key) { return within.nearest(key).path == key; };
      const bool sizes = limit->key == "cluster.nodes";
      if (!is_given(limit->key) && !is_given(sizes ? "cluster.gpus" : "cluster.gpu"))
        within.set(limit->key, *limit);
    }
  }
  const Job job = settle_cluster(within, catalogue);
  Export result = render_export(job, request);
  result.notes.insert(result.notes.begin(),
                      msg::export_chose_cluster(job.cluster->nodes(), short_name(job.cluster->node)));
  return result;
}

void write_export(const Export& result, bool overwrite) {
  std::error_code error;
  for (const LaunchFile& file : result.files) {
    const fs::file_status status = fs::symlink_status(file.path, error);
    if (fs::is_directory(status))
      throw InputError({file.name},
                       {.reason = msg::export_file_is_folder, .hint = msg::export_write_elsewhere});
    if (fs::exists(status) && !overwrite)
      throw InputError({file.name}, {.reason = msg::export_file_exists, .hint = msg::export_use_force});
  }
  // Files of two plans must not mix, so none takes its place until all are on the disk.
  const auto draft_of = [](const LaunchFile& file) {
    return fs::path(file.path).concat(fmt::format(".{}.new", ::getpid()));
  };
  try {
    for (const LaunchFile& file : result.files) {
      fs::create_directories(file.path.parent_path(), error);
      if (error) {
        throw InputError(
            {file.path.parent_path().string()},
            {.reason = msg::export_cannot_make_folder(error.message()), .hint = msg::export_write_elsewhere});
      }
      write_file(draft_of(file), file.text);
      if (file.executable)
        fs::permissions(draft_of(file), fs::perms::owner_exec, fs::perm_options::add, error);
    }
  } catch (const std::exception&) {
    for (const LaunchFile& file : result.files) fs::remove(draft_of(file), error);
    throw;
  }
  for (const LaunchFile& file : result.files) fs::rename(draft_of(file), file.path);
}

}  // namespace meshplan
