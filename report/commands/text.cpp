#include "report/commands/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "planner/export/target.hpp"
#include "planner/forecast/explain.hpp"
#include "report/commands/json.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

constexpr int kBarWidth = 8;
constexpr int kWideBar = 20;

// Parts smaller than this share are left to the JSON.
constexpr double kVisibleShare = 0.0005;

std::string assumptions(const Job& job, const Scenario& scenario) {
  std::vector<std::string> settings;
  for (const FilledKey& filled : filled_in(job, scenario, "training"))
    settings.push_back(filled.key + " " + filled.value);
  for (const FilledKey& filled : filled_in(job, scenario, "cluster")) {
    if (filled.key == "node") settings.push_back(filled.key + " " + filled.value);
  }
  return settings.empty() ? "" : fmt::format("Assumed: {}.", fmt::join(settings, ", "));
}

std::string footer(const Job& job, const Forecast& forecast, std::vector<std::string> notes, Colour colour) {
  const Prediction& prediction = forecast.prediction;
  if (prediction.tight) {
    notes.emplace_back("Memory is within the forecast's own error of the limit, so it could go either way.");
  }
  notes.insert(notes.end(), prediction.notes.begin(), prediction.notes.end());
  std::string text = line(describe_effective_batch(prediction.scenario.workload), Tone::plain, colour);
  if (forecast.run) text += lines(describe_whole_run(*forecast.run), Tone::plain, colour);
  for (const std::string& note : notes) text += line("Note: " + note, Tone::warning, colour);
  if (const std::string assumed = assumptions(job, prediction.scenario); !assumed.empty()) {
    text += line(assumed, Tone::faint, colour);
  }
  if (job.price() && forecast.run) text += line("Price: " + describe_price(job) + ".", Tone::faint, colour);
  return text;
}

template <class E, class Q>
void add_parts(std::vector<Row>& rows, const EnumMap<E, Q>& parts, Q whole, std::string (*format)(Q)) {
  for (const E part : all_of<E>()) {
    if (parts[part] / whole < kVisibleShare) continue;
    rows.push_back({{"  " + in_words(name_of(part))},
                    {format(parts[part])},
                    {bar(parts[part] / whole, kWideBar), Tone::faint},
                    {percent(parts[part] / whole)}});
  }
}

std::string breakdown(const Prediction& prediction, Colour colour) {
  const Node& node = prediction.scenario.cluster->node;
  const MemoryUse& memory = prediction.memory;
  std::vector<Row> rows{
      {{"Step", Tone::strong},
       {format_duration(prediction.time.step), Tone::strong},
       {fmt::format("{} samples a second, {} MFU", format_number(prediction.samples_per_second()),
                    percent(prediction.mfu))}}};
  add_parts(rows, prediction.time.parts, prediction.time.step, format_duration);
  rows.emplace_back();
  rows.push_back({{"Fullest GPU", Tone::strong},
                  {format_bytes(memory.device), Tone::strong},
                  {fmt::format("of {}, at its peak", format_bytes(node.gpu.memory))}});
  const Bytes whole = std::max(memory.device, node.gpu.memory);
  add_parts(rows, memory.at_peak, whole, format_bytes);
  for (const auto& [name, bytes] : {std::pair{"  fragmentation", memory.reserved - memory.allocated()},
                                    std::pair{"  context and NCCL", memory.device - memory.reserved}}) {
    rows.push_back({{name},
                    {format_bytes(bytes)},
                    {bar(bytes / whole, kWideBar), Tone::faint},
                    {percent(bytes / whole)}});
  }
  rows.push_back({{"Host", Tone::strong},
                  {format_bytes(memory.host), Tone::strong},
                  {"of " + format_bytes(node.host_memory)}});
  return render(rows, colour);
}

Row choice_row(const Choice& choice, const Workload& recommended, bool is_first) {
  const Prediction& prediction = choice.forecast.prediction;
  const Workload& workload = prediction.scenario.workload;
  const std::optional<RunTotal>& run = choice.forecast.run;
  const Tone tone = is_first ? Tone::strong : Tone::plain;
  std::string layout = describe_mesh(workload);
  if (workload.layout.offload != Offload::none) layout += ", offload";
  if (workload.framework->name != recommended.framework->name)
    layout += " (" + workload.framework->name + ")";
  const double share = prediction.memory.device / prediction.scenario.cluster->node.gpu.memory;
  return {{fmt::format("{} {}", is_first ? "▸" : " ", title_of(workload.layout)), tone},
          {layout, tone},
          {format_duration(prediction.time.step), tone},
          {percent(prediction.mfu), tone},
          {bar(share, kBarWidth) + " " + format_bytes(prediction.memory.device),
           prediction.tight ? Tone::warning : Tone::good},
          {run && run->cost ? format_usd(*run->cost) : "", tone},
          {is_first ? "" : choice.verdict, Tone::faint}};
}

std::string as_flags(const std::vector<std::string>& settings) {
  return fmt::format("--set {}", fmt::join(settings, " --set "));
}

std::string remedy_table(const Plan& plan, Colour colour) {
  if (plan.remedies.empty()) return "No single change that was tried makes it fit.\n";
  std::vector<Row> rows;
  for (const Remedy& remedy : plan.remedies) {
    const Prediction& prediction = remedy.forecast.prediction;
    const Workload& workload = prediction.scenario.workload;
    rows.push_back(
        {{"  " + remedy.change, Tone::strong},
         {fmt::format("{}{} ({})", title_of(workload.layout),
                      workload.layout.offload != Offload::none ? ", offload" : "", workload.framework->name)},
         {format_duration(prediction.time.step) + " a step"},
         {format_bytes(prediction.memory.device)},
         {remedy.forecast.run ? describe_total(*remedy.forecast.run) : ""},
         {as_flags(remedy.settings), Tone::faint}});
  }
  return "Each of these was planned, and fits:\n" + render(rows, colour);
}

// The settings that make `estimate` show this scenario.
std::vector<std::string> pins_of(const Job& job, const Scenario& scenario) {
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
  return settings;
}

}  // namespace

std::vector<Row> family_rows(const Plan& plan) {
  std::vector<Row> rows;
  if (!plan.choices.empty()) {
    const Forecast& first = plan.choices.front().forecast;
    const bool priced = first.run && first.run->cost;
    rows.push_back({{""}, {"layout"}, {"step"}, {"MFU"}, {"memory"}, {priced ? "cost" : ""}, {""}});
    for (Cell& cell : rows.back()) cell.tone = Tone::faint;
    for (const Choice& choice : plan.choices) {
      rows.push_back(
          choice_row(choice, first.prediction.scenario.workload, &choice == &plan.choices.front()));
    }
  }
  for (const Rejection& rejection : plan.rejected) {
    rows.push_back({{fmt::format("  {}", title_of(rejection.family))}, {rejection.reason, Tone::faint}});
  }
  return rows;
}

std::string to_text(const Job& job, const Forecast& forecast, Colour colour) {
  const Prediction& prediction = forecast.prediction;
  std::string text = line(headline(job), Tone::faint, colour) + "\n";
  text += line(describe_layout(prediction.scenario.workload) + ".", Tone::strong, colour);
  if (prediction.fits()) {
    text += paint(prediction.tight ? "It fits, but only just." : "It fits.",
                  prediction.tight ? Tone::warning : Tone::good, colour) +
            " ";
  } else {
    text += line("It does not fit: " + describe_overflow(prediction.memory, job.cluster->node) + ".",
                 Tone::bad, colour);
  }
  text += line(figures(job, forecast), Tone::plain, colour) + "\n" + breakdown(prediction, colour) + "\n";
  return text + line(std::string(describe_bottleneck(prediction.time)), Tone::plain, colour) +
         footer(job, forecast, {}, colour);
}

std::string to_text(const Job& job, const Plan& plan, const std::string& arguments, Colour colour) {
  std::string text;
  if (plan.choices.empty()) {
    return text + line(std::string(plan.shortfall), Tone::bad, colour) + "\n" +
           render(family_rows(plan), colour) + "\n" + remedy_table(plan, colour);
  }
  const Choice& best = plan.choices.front();
  const Prediction& prediction = best.forecast.prediction;
  const Workload& workload = prediction.scenario.workload;
  text += line(recommendation(job, best.forecast), Tone::strong, colour);
  text += line(figures(job, best.forecast), Tone::plain, colour) + "\n" + render(family_rows(plan), colour) +
          "\n";
  text += line(fmt::format("{} {}.", title_of(workload.layout), best.verdict), Tone::plain, colour);
  text += describe_bottleneck(prediction.time);
  if (plan.on_one_node) {
    const Forecast& one = *plan.on_one_node;
    text += fmt::format(
        " One node would take {}.",
        one.run ? describe_total(*one.run) : format_duration(one.prediction.time.step) + " a step");
  }
  text += "\n" + footer(job, best.forecast, plan.notes, colour);
  text += line(describe_effort(plan.effort), Tone::faint, colour);
  const std::vector<std::string> pins = pins_of(job, prediction.scenario);
  text += line(
      fmt::format("In detail: meshplan estimate{}{}", arguments, pins.empty() ? "" : " " + as_flags(pins)),
      Tone::faint, colour);
  const std::string& framework = workload.framework->name;
  return text + line(fmt::format("Next: meshplan export{}{} --to {}", arguments,
                                 framework == home_framework(job)->name ? "" : " --framework " + framework,
                                 usual_target(framework)),
                     Tone::plain, colour);
}

}  // namespace meshplan
