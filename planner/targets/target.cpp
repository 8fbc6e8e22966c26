#include "planner/targets/target.hpp"

#include <algorithm>

#include "base/documents/profile_registry.hpp"
#include "base/messages/common.hpp"
#include "base/messages/export.hpp"
#include "base/text.hpp"
#include "planner/targets/template_context.hpp"

namespace meshplan {

// The files under targets/ and parts/.
EmbeddedFiles export_tables();

namespace {

ProfileRegistry targets() { return {export_tables(), "targets"}; }

Profile read_part(const std::string& name) {
  return ProfileRegistry(export_tables(), "parts").get(scalar(name, {}));
}

void add_table(Target& target, Value table) {
  const Fields fields(
      table,
      {"kind",     "written_for", "checked",        "deprecated", "frameworks",  "usual_for", "uses",
       "trainer",  "starts",      "script",         "runs",       "relaxations", "prefers",   "fixes",
       "values",   "conditions",  "shell_commands", "refuses",    "env",         "program",   "packages",
       "partials", "files",       "command",        "notes",      "limits",      "honours",   "cannot"});
  for (const std::string& part : fields.strings("uses")) add_table(target, read_part(part).document);
  target.tables.push_back(std::move(table));
}

Target target_of(const Profile& profile) {
  const Fields fields(profile.document);
  Target target{.name = profile.name,
                .kind = fields.choice<TargetKind>("kind"),
                .written_for = fields.string("written_for"),
                .checked = fields.choice<Checked>("checked"),
                .deprecated = fields.maybe_flag("deprecated").value_or(false),
                .frameworks = fields.strings("frameworks")};
  add_table(target, read_part("every-" + std::string(name_of(target.kind))).document);
  add_table(target, profile.document);
  return target;
}

}  // namespace

std::vector<const Value*> Target::all(std::string_view key) const {
  std::vector<const Value*> entries;
  for (const Value& table : tables) {
    const Value* section = table.find(key);
    if (section == nullptr) continue;
    if (section->kind == Value::Kind::scalar) entries.push_back(section);
    for (const Value& item : section->items) entries.push_back(&item);
  }
  return entries;
}

std::string Target::text(std::string_view key) const {
  const std::vector<const Value*> entries = all(key);
  return entries.empty() ? "" : entries.back()->text;
}

void Target::define(TemplateContext& context) const {
  for (const Value* condition : all("conditions"))
    context.values[condition->key] = Condition{condition->text};
  for (const Value* value : all("values")) {
    if (value->is_map()) {
      const Value* row = value->find(context.text(Fields(*value).string("of")));
      if (row == nullptr) row = value->find("else");
      context.values[value->key] = Word{row != nullptr ? row->text : ""};
    } else {
      context.values[value->key] = Formula{value->text};
    }
  }
}

std::optional<Message> Target::objection(std::string_view key, const TemplateContext& context) const {
  for (const Value* rule : all(key)) {
    if (applies(*rule, context)) return msg::space(name, Fields(*rule).string("reason"));
  }
  return std::nullopt;
}

bool applies(const Value& entry, const TemplateContext& context) {
  return context.holds(Fields(entry).maybe_string("when").value_or(""));
}

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const std::string& name : targets().names()) all.push_back(read_target(scalar(name, {})));
  std::ranges::stable_sort(all, {}, &Target::kind);
  return all;
}

Target read_target(const Value& name) {
  // ProfileRegistry::get would also take a path, and a table is code.
  if (const std::optional<Profile> profile = targets().find(read_string(name))) return target_of(*profile);
  name.refuse(msg::unknown_target, suggest(name.text, targets().names()));
}

std::string usual_target(const std::string& framework) {
  // It is looked for in the text, since parsing every table takes as long as a search.
  for (const EmbeddedFile& file : export_tables()) {
    if (file.text.find("\nusual_for: " + framework + "\n") != std::string_view::npos)
      return std::string(file.name);
  }
  return "torchrun";
}

Target plain_target(TargetKind kind) {
  return target_of(read_part(kind == TargetKind::trainer ? "script" : "by-hand"));
}

}  // namespace meshplan
