#include "report/commands/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/messages/export.hpp"
#include "base/messages/plan.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/export/choose.hpp"
#include "planner/export/template.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_file.hpp"
#include "planner/targets/target.hpp"
#include "report/commands/json.hpp"
#include "report/format/data_phrases.hpp"
#include "report/format/offer_phrases.hpp"
#include "report/format/part_rows.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

constexpr int kBarWidth = 8;

// The keys of one section of the resolved job that the job itself left out.
std::vector<FilledKey> filled_in(const Job& job, const Scenario& scenario, const std::string& section) {
  std::vector<FilledKey> keys;
  for (const auto& [path, value] : resolved_keys(job, scenario)) {
    if (path.starts_with(section + ".") && job.document.nearest(path).path != path)
      keys.push_back({path.substr(section.size() + 1), value});
  }
  return keys;
}

std::string assumptions(const Job& job, const Scenario& scenario) {
  std::vector<std::string> settings;
  for (const auto& [path, value] : resolved_keys(job, scenario)) {
    if ((path.starts_with("training.") || path == "cluster.node") && job.document.nearest(path).path != path)
      settings.push_back(fmt::format("{} {}", path.substr(path.find('.') + 1), value));
  }
  return settings.empty() ? "" : fmt::format("Assumed: {}.", fmt::join(settings, ", "));
}

std::string footer(const Job& job, const Forecast& forecast, const Messages& notes, Colour colour) {
  const Prediction& prediction = forecast.prediction;

  std::string text = line(describe_effective_batch(prediction.scenario.workload), Tone::plain, colour);
  text += lines(describe_data(job, forecast), Tone::plain, colour);
  if (forecast.run) text += lines(describe_whole_run(*forecast.run), Tone::plain, colour);
  text += note_lines(notes, colour);
  if (prediction.tight) text += note_lines({msg::note_tight_fit}, colour);
  text += note_lines(prediction.notes, colour);
  if (const std::string assumed = assumptions(job, prediction.scenario); !assumed.empty())
    text += line(assumed, Tone::faint, colour);
  if (job.price() && forecast.run) text += line(msg::rate_line(describe_price(job)), Tone::faint, colour);
  return text;
}

std::string throughput_line(const Job& job, const Forecast& forecast, Colour colour) {
  const Message throughput = describe_throughput(job, forecast);
  return throughput.empty() ? "" : line(throughput, Tone::plain, colour);
}

std::string breakdown(const Prediction& prediction, Colour colour) {
  const Node& node = prediction.scenario.cluster->node;
  const MemoryUse& memory = prediction.memory;
  std::vector<Row> rows;
  const auto add_total = [&](const Message& name, const Argument& total, const Argument& detail) {
    rows.push_back({{name, Tone::strong}, {total, Tone::strong}, {detail}});
  };
  add_total(msg::title_step, prediction.time.step,
            fmt::format("{} samples a second, {:.0f}% MFU", format_number(prediction.samples_per_second()),
                        100 * prediction.mfu));
  add_parts(rows, prediction.time.parts, prediction.time.step);
  rows.emplace_back();
  add_total(msg::title_fullest_gpu, memory.device, "of " + format_bytes(node.gpu.memory) + ", at its peak");
  const Bytes whole = std::max(memory.device, node.gpu.memory);
  add_parts(rows, memory.at_peak, whole);
  rows.push_back(part_row(msg::part_fragmentation, memory.reserved - memory.allocated(), whole));
  rows.push_back(part_row(msg::part_cuda_context, memory.device - memory.reserved, whole));
  add_total(msg::title_host, memory.host, msg::figure_of_capacity(node.host_memory));
  return render(rows, colour);
}

Row choice_row(const Choice& choice, bool is_first) {
  const Prediction& prediction = choice.forecast.prediction;
  const Workload& workload = prediction.scenario.workload;
  const Tone tone = is_first ? Tone::strong : Tone::plain;
  const Message layout = with_offload(describe_mesh(workload), workload.layout);
  const double share = prediction.memory.device / prediction.scenario.cluster->node.gpu.memory;
  return {{marked(is_first, title_of(workload.layout)), tone},
          {layout, tone},
          {prediction.time.step, tone},
          {Percent{prediction.mfu}, tone},
          {msg::space(bar(share, kBarWidth), prediction.memory.device),
           prediction.tight ? Tone::warning : Tone::good},
          {shown_or(run_cost(choice.forecast)), tone},
          {shown_if(!is_first, choice.verdict), Tone::faint}};
}

std::string as_flags(const std::vector<std::string>& settings) {
  return fmt::format("--set {}", fmt::join(settings, " --set "));
}

std::string as_flags(const JobEdits& edits) {
  const auto* name = std::get_if<std::string>(&edits.front().value);
  const bool is_framework = edits.size() == 1 && edits.front().key == "training.framework" && name != nullptr;
  return is_framework ? "--framework " + *name : as_flags(as_settings(edits));
}

Row remedy_row(const Remedy& remedy, const Message& detail) {
  const auto& [prediction, run, data] = remedy.forecast;
  return {{msg::indented(remedy.change), Tone::strong},
          {detail},
          {msg::figure_step(prediction.time.step)},
          {prediction.memory.device},
          {run ? describe_total(run->time, run->cost) : Message()},
          {as_flags(remedy.edits), Tone::faint}};
}

// A remedy that was planned anew has a layout of its own.
std::string remedy_table(const std::vector<Remedy>& remedies, bool were_planned, Colour colour) {
  if (remedies.empty()) return "No change that was tried makes it fit safely.\n";
  std::vector<Row> rows;
  for (const Remedy& remedy : remedies) {
    const Layout& layout = remedy.forecast.prediction.scenario.workload.layout;
    rows.push_back(remedy_row(remedy, were_planned ? with_offload(title_of(layout), layout) : Message()));
  }
  return "Each of these fits safely, the least disturbing first:\n" + render(rows, colour);
}

std::string offer_table(const std::vector<Offer>& offers, const std::string& title, Colour colour) {
  std::vector<Row> rows;
  Messages no_faster;
  for (const Offer& offer : offers) {
    if (offer.is_faster()) {
      rows.push_back(remedy_row(offer, describe_speedup(offer)));
    } else {
      no_faster.push_back(offer.change);
    }
  }
  if (offers.empty()) return "";
  const std::string rest =
      no_faster.empty()
          ? ""
          : line(msg::indented(msg::offers_no_faster(joined(no_faster, msg::list_and))), Tone::faint, colour);
  return title + "\n" + (rows.empty() ? "" : render(rows, colour)) + rest + "\n";
}

std::string switch_table(const Plan& plan, Colour colour) {
  std::vector<Row> rows;
  rows.reserve(plan.switches.size());
  for (const Reliance& reliance : plan.switches) {
    rows.push_back({{msg::indented(title_of(reliance.which)), Tone::strong},
                    {describe_worth(reliance, plan.choices.front().forecast.prediction)},
                    {describe_packages(reliance)},
                    {as_settings({edit_of(reliance.which)}).front(), Tone::faint}});
  }
  return rows.empty() ? "" : "It relies on these, which the export turns on:\n" + render(rows, colour) + "\n";
}

// The settings that make `estimate` show this scenario.
std::vector<std::string> settings_to_estimate(const Job& job, const Scenario& scenario) {
  std::vector<std::string> settings;
  const auto home = home_framework(job);
  if (scenario.workload.framework->name != home->name)
    settings.push_back("training.framework=" + scenario.workload.framework->name);
  const auto plain = filled_in(job, scenario_of(job, home, plain_layout(job.layout, *job.cluster)), "layout");
  for (const FilledKey& filled : filled_in(job, scenario, "layout")) {
    const auto usual = std::ranges::find(plain, filled.key, &FilledKey::key);
    if (usual == plain.end() || usual->value != filled.value)
      settings.push_back(fmt::format("layout.{}={}", filled.key, filled.value));
  }
  for (const std::string& setting : as_settings(edits_of(switches_of(job, scenario.workload)))) {
    if (std::ranges::count(settings, setting) == 0) settings.push_back(setting);
  }
  const std::vector<FilledKey> unplanned =
      resolved_keys(job, scenario_of(job, home, scenario.workload.layout));
  for (const FilledKey& filled : resolved_keys(job, scenario)) {
    const auto usual = std::ranges::find(unplanned, filled.key, &FilledKey::key);
    if (filled.key == "training.rollout" && usual->value != filled.value)
      settings.push_back(fmt::format("{}={}", filled.key, filled.value));
  }
  return settings;
}

std::string with_settings(std::string arguments, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) arguments += " --set " + quote(setting, Syntax::shell);
  return arguments;
}

std::string in_detail(const Job& job, const Scenario& scenario, const std::string& arguments) {
  return "In detail: meshplan estimate" + with_settings(arguments, settings_to_estimate(job, scenario));
}

std::string next_command(const Job& job, const Scenario& scenario, const std::string& arguments) {
  const std::vector<std::string> settings = settings_to_estimate(job, scenario);
  Value document = job.document;
  for (const std::string& setting : settings) apply_setting(document, setting);
  return fmt::format("Next: meshplan export{} --exact --to {}", with_settings(arguments, settings),
                     exact_target(read_job(document, job.catalogue, job.model)));
}

std::string riskier_lines(const Job& job, const Plan& plan, const std::string& arguments, Colour colour) {
  if (!plan.riskier) return "";
  return line(describe_riskier(job, plan, *plan.riskier), Tone::warning, colour) +
         line("  " + in_detail(job, plan.riskier->prediction.scenario, arguments), Tone::faint, colour) +
         line(fmt::format("  To settle it, set your script up so, and run: meshplan dry-run{} -- train.py",
                          arguments),
              Tone::faint, colour) +
         "\n";
}

}  // namespace

std::vector<Row> family_rows(const Plan& plan) {
  std::vector<Row> rows;
  if (!plan.choices.empty()) {
    const Forecast& first = plan.choices.front().forecast;
    rows.push_back(heading({"", "layout", "step", "MFU", "memory", run_cost(first) ? "cost" : "", ""}));
    for (const Choice& choice : plan.choices)
      rows.push_back(choice_row(choice, &choice == &plan.choices.front()));
  }
  for (const Rejection& rejection : plan.rejected)
    rows.push_back({{msg::indented(title_of(rejection.family))}, {rejection.reason, Tone::faint}});
  return rows;
}

std::string to_text(const Job& job, const Estimate& estimate, Colour colour) {
  const Forecast& forecast = estimate.forecast;
  const Prediction& prediction = forecast.prediction;
  const Percent chance = chance_of(prediction.fit_probability);
  std::string text = line(headline(job), Tone::faint, colour) + "\n";
  text += line(msg::sentence(describe_layout(prediction.scenario.workload)), Tone::strong, colour);
  if (prediction.fits()) {
    text += paint(wording((prediction.tight ? msg::fits_only_just : msg::fits_surely)(chance)),
                  prediction.tight ? Tone::warning : Tone::good, colour) +
            " ";
  } else {
    const Message overflow = describe_overflow(prediction.memory, job.cluster->node);
    text += line(prediction.tight ? msg::fits_unlikely(chance, overflow) : msg::fits_not(overflow), Tone::bad,
                 colour);
  }
  text += line(figures(job, forecast), Tone::plain, colour) + throughput_line(job, forecast, colour) + "\n" +
          breakdown(prediction, colour) + "\n";
  if (!is_safe(prediction.memory, job.cluster->node))
    text += remedy_table(estimate.remedies, false, colour) + "\n";
  return text + line(describe_bottleneck(prediction.time), Tone::plain, colour) +
         footer(job, forecast, {}, colour);
}

std::string to_text(const Job& job, const Plan& plan, const std::string& arguments, Colour colour) {
  if (plan.choices.empty()) {
    return line(plan.shortfall, Tone::bad, colour) + "\n" + render(family_rows(plan), colour) + "\n" +
           riskier_lines(job, plan, arguments, colour) + remedy_table(plan.remedies, true, colour);
  }
  const Choice& best = plan.choices.front();
  const Prediction& prediction = best.forecast.prediction;
  const Workload& workload = prediction.scenario.workload;
  std::string text = line(recommendation(job, best.forecast), Tone::strong, colour);
  text += line(msg::dotted(figures(job, best.forecast), describe_fit(prediction)), Tone::plain, colour) +
          throughput_line(job, best.forecast, colour) + "\n" + switch_table(plan, colour) +
          render(family_rows(plan), colour) + "\n" + riskier_lines(job, plan, arguments, colour);
  if (prediction.tight) text += remedy_table(plan.remedies, true, colour) + "\n";
  text += offer_table(plan.frameworks, "Another framework would be much faster:", colour);
  text += offer_table(plan.options, "Options, which change what is trained or its numerics:", colour);
  text += line(msg::sentence(msg::space(title_of(workload.layout), best.verdict)), Tone::plain, colour);
  text += wording(describe_bottleneck(prediction.time));
  if (plan.on_one_node) {
    const auto& [one, run, data] = *plan.on_one_node;
    const Message total = run ? describe_total(run->time, run->cost) : msg::figure_step(one.time.step);
    text += " One node would take " + wording(total) + ".";
  }
  text += "\n" + footer(job, best.forecast, plan.notes, colour);
  text += line(describe_effort(plan.effort), Tone::faint, colour);
  text += line(in_detail(job, prediction.scenario, arguments), Tone::faint, colour);
  return text + line(next_command(job, prediction.scenario, arguments), Tone::plain, colour);
}

}  // namespace meshplan
