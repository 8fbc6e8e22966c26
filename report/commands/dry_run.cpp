#include "report/commands/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/messages/dry_run.hpp"
#include "base/text.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_edit.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/part_rows.hpp"
#include "report/format/phrases.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// The text has this many rows of each table, and the JSON has more.
constexpr std::size_t kShownTensors = 8;
constexpr std::size_t kShownShares = 5;
constexpr std::size_t kListedShares = 50;

// A smaller gain is within the planner's own error, and not worth a change to a script.
constexpr double kWorthwhileGain = 0.05;

// Assumed: the logistic scale of the error of the context, NCCL's buffers and fragmentation, as a share of
// them.
constexpr double kOverheadError = 0.25;

template <class T>
std::span<const T> first_of(const std::vector<T>& all, std::size_t most) {
  return std::span(all).first(std::min(most, all.size()));
}

// The tensors are known, so only the rest of the need is in doubt.
double fit_probability(const DryRun& run) {
  const MemoryUse& memory = run.memory;
  const Bytes capacity = run.cluster.node.gpu.memory;
  if (!run.fits()) return 0;
  return chance_within(std::min(memory.device, capacity), capacity,
                       kOverheadError * (memory.device - memory.allocated()));
}

bool is_tight(const DryRun& run) { return run.fits() && fit_probability(run) < kSafeProbability; }

double samples_per_second(const DryRun& run, const PricedStep& step) {
  return real(run.recipe.global_batch) / (step.time.step / kSecond);
}

double mfu_of(const DryRun& run, const PricedStep& step) {
  const Gpu& gpu = run.cluster.node.gpu;
  const FlopRate peak = gpu.peak[linear_dtype(run.recipe.precision)].value_or(peak_rate(gpu, Dtype::fp32));
  return step.flops / (peak * step.time.step);
}

Message describe_place(const Place& place) {
  if (place.module.empty() || place.line.empty()) return msg::verbatim(place.module + place.line);
  return msg::with_aside(place.line, place.module);
}

std::vector<Row> tensor_rows(const DryRun& run) {
  std::vector<Row> rows;
  for (const TensorGroup& group : first_of(run.largest, kShownTensors)) {
    if (group.bytes < kVisibleShare * run.memory.allocated()) break;
    rows.push_back({{msg::indented(group.bytes)},
                    {label_of(group.kind)},
                    {fmt::format("{} x {}", group.count, group.shape.empty() ? "various" : group.shape)},
                    {describe_place(group.place), Tone::faint}});
  }
  return rows;
}

Json place_json(const Place& place) {
  const auto known = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {
      {"module", known(place.module)}, {"line", known(place.line)}, {"operation", known(place.operation)}};
}

Json shares_json(const std::vector<TimeShare>& shares, Seconds step) {
  Json list = Json::array();
  for (const TimeShare& share : first_of(shares, kListedShares)) {
    list.push_back(place_json(share.place));
    list.back().update(
        {{"count", share.count}, {"seconds", share.time / kSecond}, {"share", share.time / step}});
  }
  return list;
}

Json step_json(const DryRun& run, const PricedStep& step) {
  const Seconds time = step.time.step;
  const StepRange range = range_of(step.time.parts, JobKind::traced);
  const double samples = real(run.recipe.global_batch);
  return {{"flops_per_sample",
           samples > 0 ? Json(step.flops.value() * real(run.cluster.gpus) / samples) : Json()},
          {"step_seconds", time / kSecond},
          {"step_seconds_range", {range.fastest / kSecond, range.slowest / kSecond}},
          {"samples_per_second", samples_per_second(run, step)},
          {"tokens_per_second", samples_per_second(run, step) * real(run.recipe.seq_len)},
          {"mfu", mfu_of(run, step)},
          {"bottleneck", name_of(bottleneck_of(step.time))},
          {"time", parts_json(step.time.parts, kSecond)},
          {"modules", shares_json(step.modules, time)},
          {"unmodelled", shares_json(step.unmodelled, time)},
          {"synchronisations", shares_json(step.synchronisations, time)}};
}

Json advice_json(const Advice& advice) {
  Json json{{"set", as_settings(advice.changes)}, {"best", nullptr}, {"remedies", Json::array()}};
  if (advice.best) json["best"] = forecast_json(advice.job, *advice.best);
  if (const std::optional<Prediction>& written = advice.as_written) {
    json["as_written"] = {{"step_seconds", written->time.step / kSecond},
                          {"peak_allocated_gib", written->memory.allocated() / kGiB}};
  }
  for (const Remedy& remedy : advice.remedies)
    json["remedies"].push_back({{"change", remedy.change}, {"set", as_settings(remedy.edits)}});
  return json;
}

}  // namespace

Message headline(const DryRun& run) {
  const Recipe& recipe = run.recipe;
  const Message where = msg::dry_on_virtual(run.command, run.cluster.node.gpu.title);
  const Message rank = run.cluster.gpus > 1 ? msg::dry_rank_of(run.rank, run.cluster.gpus) : Message();
  if (recipe.global_batch == 0) return separated(msg::dotted, {where, rank});
  return separated(msg::dotted,
                   {where, rank, msg::dry_parameters(run.model, format_count(real(run.parameters))),
                    recipe.method == Method::full ? Message() : msg::verbatim(recipe.method),
                    msg::verbatim(recipe.precision),
                    run.cluster.gpus > 1 ? msg::verbatim(title_of(run.layout)) : Message(),
                    recipe.seq_len > 0 ? msg::dry_tokens_a_step(recipe.global_batch, recipe.seq_len)
                                       : msg::dry_samples_a_step(recipe.global_batch)});
}

Message verdict_of(const DryRun& run) {
  if (!run.out_of_memory) return is_tight(run) ? msg::dry_fits_just : msg::dry_fits;
  const OutOfMemory& failure = *run.out_of_memory;
  const Message when =
      failure.phase ? msg::dry_in_phase(label_of(*failure.phase), failure.step) : msg::dry_while_starting;
  return msg::dry_ran_out(when, failure.request, failure.allocated);
}

Messages findings_of(const DryRun& run) {
  const MemoryUse& memory = run.memory;
  const Bytes capacity = run.cluster.node.gpu.memory;
  Messages findings;
  if (!run.out_of_memory) {
    findings.push_back(msg::dry_memory_figures(memory.allocated(), memory.reserved + memory.cached,
                                               memory.device + memory.cached, capacity));
  } else {
    const Place& place = run.out_of_memory->place;
    if (!(place.module + place.line).empty()) findings.push_back(msg::dry_where(describe_place(place)));
    if (run.step) findings.push_back(msg::dry_needs(memory.allocated(), memory.device, capacity));
  }
  if (run.step) {
    const Seconds step = run.step->time.step;
    const StepRange range = range_of(run.step->time.parts, JobKind::traced);
    findings.push_back(msg::dry_step_figures(step, range.fastest, range.slowest));
  }
  return findings;
}

std::vector<Row> breakdown_of(const DryRun& run) {
  std::vector<Row> rows;
  if (const std::optional<PricedStep>& step = run.step) {
    rows.push_back(
        {{msg::title_step, Tone::strong},
         {step->time.step, Tone::strong},
         {msg::dry_rates(format_number(samples_per_second(run, *step)), Percent{mfu_of(run, *step)})}});
    add_parts(rows, step->time.parts, step->time.step);
    rows.emplace_back();
  }
  const MemoryUse& memory = run.memory;
  const Bytes capacity = run.cluster.node.gpu.memory;
  const Bytes whole = std::max(memory.device, capacity);
  rows.push_back({{msg::dry_title_memory, Tone::strong},
                  {memory.device + memory.cached, Tone::strong},
                  {msg::dry_at_its_peak(capacity)}});
  add_parts(rows, memory.at_peak, whole);
  for (const auto& [name, bytes] :
       {std::pair<Message, Bytes>{msg::part_fragmentation, memory.reserved - memory.allocated()},
        {msg::dry_part_cache, memory.cached},
        {msg::part_cuda_context, memory.device - memory.reserved}}) {
    if (bytes >= kVisibleShare * whole) rows.push_back(part_row(name, bytes, whole));
  }
  return rows;
}

std::vector<TitledTable> tables_of(const DryRun& run) {
  std::vector<TitledTable> tables{{msg::dry_title_tensors, tensor_rows(run)}};
  if (const std::optional<PricedStep>& step = run.step) {
    tables.push_back({msg::dry_title_modules});
    for (const TimeShare& share : first_of(step->modules, kShownShares)) {
      tables.back().rows.push_back(
          {{msg::indented(share.time)}, {Percent{share.time / step->time.step}}, {share.place.module}});
    }
    tables.push_back({msg::dry_title_synchronisations});
    for (const TimeShare& share : first_of(step->synchronisations, kShownShares)) {
      const bool costs = share.time >= kVisibleShare * step->time.step;
      tables.back().rows.push_back({{msg::indented(msg::dry_times_a_step(share.count))},
                                    {share.place.line.empty() ? share.place.operation : share.place.line},
                                    {shown_if(costs, msg::dry_gpu_idles(share.time)), Tone::faint}});
    }
  }
  std::erase_if(tables, [](const TitledTable& table) { return table.rows.empty(); });
  return tables;
}

Messages advice_of(const DryRun& run) {
  if (!run.advice) return {};
  const Advice& advice = *run.advice;
  if (!advice.best) {
    if (run.fits()) return {};
    Messages said{advice.remedies.empty() ? msg::dry_plan_nothing : msg::dry_plan_remedies};
    for (const Remedy& remedy : advice.remedies)
      said.push_back(msg::indented(msg::with_aside(remedy.change, remedy.forecast.prediction.memory.device)));
    return said;
  }
  const Prediction& best = advice.best->prediction;
  const Message changes = joined(as_settings(advice.changes), msg::list_and);
  if (!run.fits()) {
    // If the planner would keep a layout that has just run out, it is the planner that is wrong.
    if (advice.changes.empty()) return {};
    return {msg::dry_plan_fits(best.memory.device, best.time.step, changes)};
  }
  if (!advice.as_written) return {};
  const double gain = 1 - best.time.step / advice.as_written->time.step;
  return {gain < kWorthwhileGain ? msg::dry_plan_agrees : msg::dry_plan_gains(Percent{gain}, changes)};
}

Messages notes_of(const DryRun& run) {
  Messages notes = run.notes;
  std::vector<std::string> branches;
  for (const MadeUpRead& read : run.made_up) {
    if (read.branches && !read.line.empty() && std::ranges::count(branches, read.line) == 0)
      branches.push_back(read.line);
  }
  if (!branches.empty()) notes.push_back(msg::dry_note_branches(joined(branches, msg::list_and)));
  if (run.step) {
    Messages named;
    for (const TimeShare& share : first_of(run.step->unmodelled, kShownShares)) {
      if (share.time >= kVisibleShare * run.step->time.step)
        named.push_back(msg::with_aside(share.place.operation,
                                        with_decimals(100 * (share.time / run.step->time.step), 1) + "%"));
    }
    if (!named.empty()) notes.push_back(msg::dry_note_unmodelled(joined(named, msg::list_and)));
  }
  return notes;
}

std::string to_text(const DryRun& run, Colour colour) {
  const Tone good = is_tight(run) ? Tone::warning : Tone::good;
  std::string text = line(headline(run), Tone::faint, colour) + "\n" +
                     line(verdict_of(run), run.fits() ? good : Tone::bad, colour) +
                     lines(findings_of(run), Tone::plain, colour) + "\n" + render(breakdown_of(run), colour) +
                     "\n";
  for (const TitledTable& table : tables_of(run))
    text += line(table.title, Tone::strong, colour) + render(table.rows, colour) + "\n";
  return text + lines(advice_of(run), Tone::plain, colour) + note_lines(notes_of(run), colour);
}

std::string to_json(const DryRun& run) {
  const double samples = real(run.layout.micro_batch);
  Json json{{"schema", kSchema},
            {"job", keys_json(run.job)},
            {"family", name_of(family_of(run.layout))},
            {"dp", run.dp()},
            {"accumulation", run.micro_batches},
            {"parameters", run.parameters},
            {"trainable_parameters", run.trainable},
            {"saved_gib_per_sample", samples > 0 ? Json(run.saved / kGiB / samples) : Json()},
            {"fits", run.fits()},
            {"fit_probability", fit_probability(run)},
            {"tight", is_tight(run)},
            {"limit", run.fits() ? Json() : Json(name_of(Limit::gpu_memory))},
            {"memory", memory_json(run.memory, run.cluster.node)}};
  // A script that never finished a step has the same keys, with nothing in them.
  const Json timing = step_json(run, run.step.value_or(PricedStep{.time = {kSecond}}));
  for (const auto& [key, value] : timing.items()) json[key] = run.step ? value : Json();
  json.update({{"rank", run.rank}, {"steps", run.steps}, {"torch", run.torch}, {"out_of_memory", nullptr}});
  if (const std::optional<OutOfMemory>& failure = run.out_of_memory) {
    json["out_of_memory"] = place_json(failure->place);
    json["out_of_memory"].update({{"step", failure->step},
                                  {"phase", failure->phase ? name_of(*failure->phase) : "start"},
                                  {"requested_gib", failure->request / kGiB},
                                  {"allocated_gib", failure->allocated / kGiB}});
  }
  json["largest_tensors"] = json["made_up_reads"] = Json::array();
  for (const TensorGroup& group : run.largest) {
    Json entry{{"kind", name_of(group.kind)},
               {"gib", group.bytes / kGiB},
               {"count", group.count},
               {"shape", group.shape}};
    entry.update(place_json(group.place));
    json["largest_tensors"].push_back(entry);
  }
  for (const MadeUpRead& read : run.made_up)
    json["made_up_reads"].push_back({{"line", read.line}, {"branches", read.branches}});
  json["plan"] = run.advice ? advice_json(*run.advice) : Json();
  json["notes"] = notes_of(run);
  return dump(json);
}

}  // namespace meshplan
