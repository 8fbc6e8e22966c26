#include "planner/export/export.hpp"

#include <fmt/format.h>

#include <unistd.h>
#include <algorithm>
#include <bit>

#include "base/files.hpp"
#include "base/text.hpp"
#include "planner/capacity/what_if.hpp"
#include "planner/export/choose.hpp"
#include "planner/export/template.hpp"
#include "planner/job/prices.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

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
  texts.insert(texts.end(),
               {request.folder.string(), request.script, request.pretrained, request.data, request.image});
  if (!std::ranges::all_of(texts, is_utf8))
    throw InputError({}, {.reason = "a path or an argument is not UTF-8 text", .hint = "Rename it."});
  if (request.folder.empty()) throw InputError({"--output"}, {"", "''", "is empty", "Name a folder."});
}

// So that no program takes it for a flag.
std::string as_operand(const fs::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

// Where the files go. Inside the working folder they name everything by relative paths, and can be shipped
// with it.
struct Placement {
  fs::path working;
  fs::path folder;
  bool is_inside = false;

  explicit Placement(const ExportRequest& request)
      : working(fs::weakly_canonical(request.working_folder.empty() ? fs::current_path()
                                                                    : request.working_folder)),
        folder(fs::weakly_canonical(working / request.folder)),
        is_inside(*folder.lexically_relative(working).begin() != "..") {}

  [[nodiscard]] std::string name_of(const fs::path& file) const {
    return as_operand(((is_inside ? folder.lexically_relative(working) : folder) / file).lexically_normal());
  }
};

void add_request(TemplateContext& facts, const Pairing& pairing, const ExportRequest& request,
                 const Placement& place) {
  const bool own = !request.script.empty();
  facts["own_script"] = own;
  facts["takes_script"] = !pairing.trainer.all("script").empty();
  facts["script"] = Text{own ? as_operand(request.script) : pairing.trainer.text("script")};
  facts["has_arguments"] = !request.arguments.empty();
  if (!request.pretrained.empty()) facts["pretrained"] = Text{request.pretrained};
  facts["data"] = Text{request.data};
  facts["image"] = Text{request.image};
  facts["portable"] = place.is_inside;
  facts["folder"] = Text{place.name_of(".")};
  facts["way_back"] =
      Text{(place.is_inside ? place.working.lexically_relative(place.folder) : place.working).string()};
  for (const Value* file : pairing.all("files")) facts["path." + file->key] = Text{place.name_of(file->key)};
  const std::string node_command = "bash " + quote(place.name_of("launch.sh"), Syntax::shell);
  facts["node_command"] = Text{node_command};
  facts["shipped_command"] = Text{R"(cd "$CODE_SOURCE_PATH" && )" + node_command};
  facts["trainer"] = Word{pairing.trainer.name};
  facts["trainer_version"] = Word{pairing.trainer.written_for};
  facts["launcher_version"] = Word{pairing.launcher.written_for};
}

Syntax syntax_of(const Value& file) {
  if (const auto given = Fields(file).maybe_choice<Syntax>("syntax")) return *given;
  const fs::path extension = fs::path(file.key).extension();
  if (extension == ".py") return Syntax::python;
  return extension == ".sh" || extension == ".sbatch" ? Syntax::shell : Syntax::data;
}

class Renderer {
 public:
  Renderer(const Pairing& pairing, TemplateContext facts, const std::vector<std::string>& arguments)
      : pairing_(pairing), facts_(std::move(facts)) {
    for (const Value* partial : pairing.all("partials")) partials_[partial->key] = partial->text;
    for (const char* key : {"env", "packages"}) facts_[key] = entries(key);
    std::vector<Entry> program = entries("program");
    if (!arguments.empty()) program.push_back({"", arguments});
    facts_["program"] = program;
  }

  [[nodiscard]] std::string text(std::string_view from, Syntax syntax) const {
    return fill(from, facts_, partials_, syntax);
  }

  [[nodiscard]] std::string line(std::string_view from, Syntax syntax) const {
    return std::string(trim(text(from, syntax)));
  }

  [[nodiscard]] bool applies(const Value& entry) const {
    return holds(facts_, Fields(entry).maybe_string("when").value_or(""));
  }

 private:
  // These templates make YAML, so that each launcher can quote the words in its own way.
  [[nodiscard]] std::vector<Entry> entries(std::string_view key) const {
    std::vector<Entry> all;
    for (const Value* each : pairing_.all(key)) {
      for (const Value& item : parse_yaml(text(each->text, Syntax::data), each->origin.file).items) {
        Entry& entry = all.emplace_back(Entry{item.key, {}});
        for (const Value& word : read_list(item)) entry.words.push_back(word.text);
      }
    }
    return all;
  }

  const Pairing& pairing_;
  TemplateContext facts_;
  Partials partials_;
};

}  // namespace

Export render_export(const Job& job, const ExportRequest& request) {
  require_text(request);
  Chosen chosen = choose_plan(job, request.targets, !request.script.empty());
  const Pairing& pairing = chosen.pairing;
  if (!chosen.shortfall.empty()) {
    if (!request.even_if_too_large) {
      throw NothingFits(fmt::format("{} That is within what {} can run; `meshplan plan` says what would fit.",
                                    chosen.shortfall, join(request.targets, "and")));
    }
    chosen.notes.push_back(chosen.shortfall);
  }
  const Placement place(request);
  TemplateContext facts = facts_for(pairing, chosen.job, chosen.forecast.prediction.scenario);
  add_totals(facts, chosen.forecast);
  add_request(facts, pairing, request, place);
  const Renderer renderer(pairing, std::move(facts), request.arguments);

  Export result{.job = std::move(chosen.job),
                .forecast = std::move(chosen.forecast),
                .command = renderer.line(pairing.launcher.text("command"), Syntax::shell),
                .notes = std::move(chosen.notes)};
  for (const Target* target : {&pairing.trainer, &pairing.launcher}) {
    if (target->name != plain_target(target->kind).name) result.targets.push_back(target->name);
  }
  for (const Value* file : pairing.all("files")) {
    if (!renderer.applies(*file)) continue;
    const std::string text = renderer.text(Fields(*file).at("text").text, syntax_of(*file));
    result.files.push_back(
        {place.folder / file->key, place.name_of(file->key), text, text.starts_with("#!")});
  }
  for (const Value* note : pairing.all("notes")) {
    if (renderer.applies(*note))
      result.notes.push_back(renderer.line(Fields(*note).at("text").text, Syntax::prose));
  }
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
                      fmt::format("The job leaves its cluster open, and the files are for {} x {}.",
                                  job.cluster->nodes(), short_name(job.cluster->node)));
  return result;
}

void write_export(const Export& result, bool overwrite) {
  std::error_code error;
  for (const LaunchFile& file : result.files) {
    const fs::file_status status = fs::symlink_status(file.path, error);
    if (fs::is_directory(status))
      throw InputError({file.name}, {.reason = "is a folder", .hint = "Write elsewhere."});
    if (fs::exists(status) && !overwrite) {
      throw InputError({file.name}, {.reason = "exists already",
                                     .hint = "Write to another folder, or replace it with --force."});
    }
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
            {.reason = "cannot be made a folder: " + error.message(), .hint = "Write elsewhere."});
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
