#include "planner/export/choose.hpp"

#include <algorithm>
#include <utility>

#include "base/messages/common.hpp"
#include "base/messages/export.hpp"
#include "base/messages/tasks.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "model/training/rules.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/forecast/unsupported.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/search/plan.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {
namespace {

struct Refused {
  Message reason;
  TargetKind by = TargetKind::trainer;
};

using Attempt = std::variant<TargetPlan, Refused>;

template <NamedEnum E>
void keep_listed(EnumMap<E, bool>& allowed, const Fields& rule, std::string_view key) {
  if (!rule.has(key)) return;
  const EnumMap<E, bool> listed = rule.choices<E>(key);
  for (const E each : all_of<E>()) allowed[each] = allowed[each] && listed[each];
}

Framework narrowed(Framework framework, const Pairing& pairing, const TemplateContext& context) {
  for (const Value* entry : pairing.all("runs")) {
    const Fields rule(*entry,
                      {"when", "strategies", "with", "offload", "recompute", "methods", "precisions"});
    if (!applies(*entry, context)) continue;
    for (const Strategy strategy : all_of<Strategy>()) {
      StrategySupport& support = framework.strategies[strategy];
      if (rule.has("strategies") && !rule.choices<Strategy>("strategies")[strategy]) support.runs = false;
      keep_listed(support.with, rule, "with");
      keep_listed(support.offload, rule, "offload");
    }
    keep_listed(framework.recompute, rule, "recompute");
    keep_listed(framework.methods, rule, "methods");
    keep_listed(framework.precisions, rule, "precisions");
  }
  // The search turns on only what the files will.
  const std::vector<const Value*> honoured = pairing.all("honours");
  const auto honours = [&](const std::string& key) {
    return std::ranges::count(honoured, key, &Value::text) > 0;
  };
  for (const SearchedSwitch which : all_of<SearchedSwitch>())
    framework.searches[which] = framework.searches[which] && honours(edit_of(which).key);
  framework.recomputes_by_layers = framework.recomputes_by_layers && honours("layout.recompute_layers");
  framework.takes_stage_layers = framework.takes_stage_layers && honours("layout.stage_layers");
  return framework;
}

std::optional<std::string> unwritten_key(const Pairing& pairing, const Job& job, const Layout& layout) {
  std::vector<std::string> honoured;
  for (const Value* key : pairing.all("honours")) honoured.push_back(key->text);
  return unsupported_key(job, layout, honoured);
}

// A plain script is told every key as a variable, and may be trusted to apply them.
std::optional<Refused> refusal(const Pairing& pairing, const Job& job, Scenario scenario,
                               bool trusts = false) {
  const TemplateContext context = pairing.context(job, scenario);
  for (const Target* each : {&pairing.launcher, &pairing.trainer}) {
    for (const char* key : {"cannot", "refuses"}) {
      if (const std::optional<Message> reason = each->objection(key, context))
        return Refused{*reason, each->kind};
    }
  }
  if (trusts) return std::nullopt;
  // A launcher that names its trainer stands for it.
  const Target& target = pairing.launcher.text("trainer").empty() ? pairing.trainer : pairing.launcher;
  if (const std::optional<std::string> key = unwritten_key(pairing, job, scenario.workload.layout)) {
    const Message what = *key == "training.task" ? msg::space(*key, job.recipe.task) : msg::verbatim(*key);
    return Refused{msg::target_cannot_set(target.name, what), target.kind};
  }
  auto framework = std::make_shared<Framework>(*job.framework);
  framework->name =
      wording((scenario.cluster->node.gpu.is_cpu ? msg::the_target_on_cpus : msg::the_target)(target.name));
  scenario.workload.framework = framework;
  const std::optional<Message> reason = framework_refusal(scenario.workload);
  return reason ? std::optional(Refused{*reason, target.kind}) : std::nullopt;
}

// Tells why the search found no layout, by trying the job's choices under the first strategy that runs.
Refused explain_absence(const Pairing& pairing, const Job& job) {
  LayoutChoices choices = job.layout;
  for (const Strategy strategy : all_of<Strategy>()) {
    if (!choices.strategy && !choices.shard_group && job.framework->strategies[strategy].runs)
      choices.strategy = strategy;
  }
  const Scenario scenario = scenario_of(job, job.framework, plain_layout(choices, *job.cluster));
  if (const std::optional<Problem> problem = check(scenario)) job.refuse(*problem);
  return refusal(pairing, job, scenario).value_or(Refused{msg::target_has_no_layout(pairing.trainer.name)});
}

// Takes out of the job each relaxation that the trainer does not list, so that the forecast is of the files.
void drop_relaxations(const Relaxations& relaxed, const Target& trainer, JobEdits& edits, Messages& notes) {
  // This stops compiling when Relaxations gains a member.
  const auto& [compression, local_steps, parameter_servers, async_pipeline] = relaxed;
  for (const auto& [key, is_on] : {std::pair{"training.gradient_compression", compression > 1},
                                   {"training.local_steps", local_steps > 1},
                                   {"training.parameter_servers", parameter_servers > 0},
                                   {"training.async_pipeline", async_pipeline}}) {
    if (!is_on || std::ranges::count(trainer.all("relaxations"), key, &Value::text) > 0) continue;
    edits.emplace_back(key, kOpen);
    notes.push_back(msg::target_drops_setting(key, trainer.name));
  }
}

// The job under the trainer's framework and settings. That framework runs only what both targets can.
Job job_for_targets(const Job& given, const Pairing& pairing, const std::string& wanted, bool is_exact,
                    Messages& notes) {
  const std::vector<std::string>& covered = pairing.trainer.frameworks;
  const std::string framework =
      covered.empty() || std::ranges::count(covered, wanted) > 0 ? wanted : covered.front();
  if (given.framework && given.framework->name != framework)
    notes.push_back(msg::target_changes_framework(given.framework->name, framework, pairing.trainer.name));
  JobEdits edits{{"training.framework", framework}};
  for (const Value* preferred : pairing.all("prefers")) {
    if (!is_exact && given.document.nearest(preferred->key).path != preferred->key)
      edits.emplace_back(preferred->key, preferred->text);
  }
  for (const Value* fixed : pairing.all("fixes")) {
    const Value& own = given.document.nearest(fixed->key);
    if (own.path == fixed->key && fold(own.text) != fold(fixed->text))
      notes.push_back(msg::target_fixes_setting(fixed->key, fixed->text, pairing.trainer.name));
    edits.emplace_back(fixed->key, fixed->text);
  }
  drop_relaxations(given.recipe.relaxed, pairing.trainer, edits, notes);
  Job job = edited(given, edits);
  const Scenario plain = scenario_of(job, job.framework, plain_layout(job.layout, *job.cluster));
  TemplateContext context = pairing.context(job, plain);
  context.values["strategy_is_open"] = !job.layout.strategy;
  job.framework = std::make_shared<Framework>(narrowed(*job.framework, pairing, context));
  return job;
}

std::vector<Forecast> fitting_forecasts(const Plan& result) {
  std::vector<Forecast> forecasts;
  std::ranges::transform(result.choices, std::back_inserter(forecasts), &Choice::forecast);
  if (forecasts.empty() && result.riskier) forecasts.push_back(*result.riskier);
  return forecasts;
}

// Parameter servers hold the optimizer's state, so a job may stop fitting when the trainer drops them. That
// gets a note, as the job itself is sound.
bool fits_with_servers(Job job, const Relaxations& asked) {
  if (job.recipe.relaxed.parameter_servers == asked.parameter_servers) return false;
  job.recipe.relaxed = asked;
  return !fitting_forecasts(plan(job, Extras::none)).empty();
}

Attempt try_exactly(const Job& given, TargetPlan chosen) {
  const Target& trainer = chosen.pairing.trainer;
  const Scenario scenario = plain_scenario(chosen.job);
  const Scenario asked = plain_scenario(given);
  if (!chosen.notes.empty()) return Refused{chosen.notes.front()};
  if (scenario.workload.stack != asked.workload.stack) return Refused{msg::target_is_not_exact(trainer.name)};
  const bool is_plain = trainer.frameworks.empty() && chosen.pairing.launcher.text("trainer").empty();
  if (const std::optional<Refused> refused = refusal(chosen.pairing, chosen.job, scenario, is_plain))
    return *refused;
  chosen.forecast = forecast(chosen.job, scenario);
  const Prediction& prediction = chosen.forecast.prediction;
  if (!prediction.fits())
    chosen.shortfall = msg::target_does_not_fit(describe_overflow(prediction.memory, given.cluster->node));
  return chosen;
}

Attempt try_pairing(const Job& given, const Pairing& pairing, const std::string& framework, bool is_exact) {
  TargetPlan chosen{.pairing = pairing, .job = given};
  chosen.job = job_for_targets(given, pairing, framework, is_exact, chosen.notes);
  if (is_exact) return try_exactly(given, std::move(chosen));
  const Job& job = chosen.job;
  const Plan result = plan(job, Extras::none);
  chosen.warnings = result.notes;
  std::vector<Forecast> candidates = fitting_forecasts(result);
  if (result.choices.empty() && result.riskier) chosen.notes.push_back(result.shortfall);
  if (candidates.empty()) {
    const std::optional<SearchResult> least = PlanSearch(job).nearest_to_fitting();
    if (!least) return explain_absence(pairing, job);
    candidates.push_back(forecast(job, least->scenario));
    chosen.notes.push_back(result.shortfall);
    if (!fits_with_servers(job, given.recipe.relaxed)) chosen.shortfall = result.shortfall;
  }
  std::optional<Refused> first;
  for (const Forecast& candidate : candidates) {
    const std::optional<Refused> refused = refusal(pairing, job, candidate.prediction.scenario);
    if (!first) first = refused;
    if (refused) continue;
    // A preference for sequence parallelism means nothing without tp.
    Scenario scenario = candidate.prediction.scenario;
    Layout& layout = scenario.workload.layout;
    const bool idle = layout.tp == 1 && std::exchange(layout.sequence_parallel, false);
    chosen.forecast = idle ? forecast(job, scenario) : candidate;
    return chosen;
  }
  return first.value_or(Refused{});
}

struct NamedTargets {
  std::optional<Target> trainer;
  std::optional<Target> launcher;
};

NamedTargets read_names(const std::vector<std::string>& names) {
  NamedTargets named;
  for (const std::string& name : names) {
    const Value value = scalar(name, {"--to"});
    Target target = read_target(value);
    std::optional<Target>& slot = target.kind == TargetKind::trainer ? named.trainer : named.launcher;
    if (slot && slot->name != target.name)
      value.refuse(msg::second_target(target.kind, slot->name), msg::name_one_target_of_each);
    slot = std::move(target);
  }
  return named;
}

// Where no trainer is named, these frameworks are tried in order.
std::vector<std::string> frameworks_to_try(const Job& job, const TargetChoice& choice) {
  const std::string home = home_framework(job)->name;
  if (choice.is_exact) return {home};
  const FrameworkCandidates candidates(job);
  const std::optional<SearchResult> found =
      candidates.eligible.size() > 1 ? PlanSearch(job, candidates).best_fit() : std::nullopt;
  const std::string best = (found ? found->scenario.workload.framework : candidates.eligible.front())->name;
  if (best == home) return {home};
  return choice.has_own_script ? std::vector{home, best} : std::vector{best, home};
}

Attempt try_named(const Job& job, const NamedTargets& named, const TargetChoice& choice) {
  const Target launcher = named.launcher ? *named.launcher : plain_target(TargetKind::launcher);
  const Target script = plain_target(TargetKind::trainer);
  if (const std::string framework = launcher.text("trainer"); !framework.empty()) {
    if (named.trainer) return Refused{msg::launcher_takes_no_trainer(launcher.name), TargetKind::launcher};
    return try_pairing(job, {script, launcher}, framework, choice.is_exact);
  }
  if (named.trainer)
    return try_pairing(job, {*named.trainer, launcher}, home_framework(job)->name, choice.is_exact);
  const std::vector<Target> targets = all_targets();
  Attempt attempt = Refused{};
  for (const std::string& framework : frameworks_to_try(job, choice)) {
    std::vector<Target> trainers{script};
    for (const Target& target : targets) {
      const bool takes_script = !choice.has_own_script || !target.all("script").empty();
      if (target.text("usual_for") == framework && takes_script) trainers.insert(trainers.begin(), target);
    }
    for (const Target& trainer : trainers) {
      attempt = try_pairing(job, {trainer, launcher}, framework, choice.is_exact);
      if (std::holds_alternative<TargetPlan>(attempt)) return attempt;
    }
  }
  return attempt;
}

Message suggest_targets(const Job& job, const NamedTargets& named, TargetKind kind,
                        const TargetChoice& choice) {
  std::vector<std::string> able;
  for (const Target& target : all_targets()) {
    if (target.kind != kind || target.deprecated) continue;
    NamedTargets other = named;
    (kind == TargetKind::trainer ? other.trainer : other.launcher) = target;
    try {
      if (std::holds_alternative<TargetPlan>(try_named(job, other, choice))) able.push_back(target.name);
    } catch (const InputError&) {
      continue;  // This target cannot run it either.
    }
  }
  return able.empty() ? msg::no_target_can_run() : msg::targets_that_can_run(joined(able, msg::list_and));
}

}  // namespace

std::vector<const Value*> Pairing::all(std::string_view key) const {
  std::vector<const Value*> entries = trainer.all(key);
  std::ranges::copy(launcher.all(key), std::back_inserter(entries));
  return entries;
}

TemplateContext Pairing::context(const Job& job, const Scenario& scenario) const {
  TemplateContext result = plan_context(job, scenario);
  const bool has_own_start = std::ranges::count(trainer.all("partials"), "own_start", &Value::key) > 0;
  result.add({{"trainer", Word{trainer.name}},
              {"trainer_version", Word{trainer.written_for}},
              {"launcher", Word{launcher.name}},
              {"launcher_version", Word{launcher.written_for}},
              {"takes_script", !trainer.all("script").empty()},
              {"trainer_starts", has_own_start && launcher.text("starts") == "nodes"}});
  trainer.define(result);
  launcher.define(result);
  return result;
}

TargetPlan choose_plan(const Job& job, const TargetChoice& choice) {
  const NamedTargets named = read_names(choice.names);
  Attempt attempt = try_named(job, named, choice);
  if (const auto* refused = std::get_if<Refused>(&attempt)) {
    throw InputError(job.document.nearest(refused->by == TargetKind::trainer ? "layout" : "cluster").origin,
                     {.reason = refused->reason, .hint = suggest_targets(job, named, refused->by, choice)});
  }
  return std::get<TargetPlan>(std::move(attempt));
}

std::string exact_target(const Job& job) {
  const std::string usual = usual_target(home_framework(job)->name);
  const NamedTargets named = read_names({usual});
  const bool holds =
      named.trainer && std::holds_alternative<TargetPlan>(try_named(job, named, {.is_exact = true}));
  return holds ? usual : "torchrun";
}

}  // namespace meshplan
