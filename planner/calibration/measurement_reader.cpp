#include "planner/calibration/measurement_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/documents/csv.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "planner/calibration/nccl_tests.hpp"
#include "planner/forecast/forecast.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {
namespace {

constexpr auto kFigures =
    names("step_seconds", "peak_allocated_gib", "peak_reserved_gib", "peak_device_gib", "oom");

// Columns may leave out their section, for these keys.
constexpr auto kShortKeys =
    names("training.framework", "training.seq_len", "training.global_batch", "training.precision",
          "training.optimizer", "training.method", "training.attention", "training.fused_kernels",
          "training.fused_loss", "cluster.node", "cluster.nodes", "cluster.gpu", "cluster.gpus",
          "cluster.gpus_per_node", "layout.strategy", "layout.tp", "layout.pp", "layout.cp", "layout.ep",
          "layout.sequence_parallel", "layout.schedule", "layout.virtual_stages", "layout.micro_batch",
          "layout.recompute", "layout.offload");

// Past this, the steps of a run did not settle: their interquartile range over their median.
constexpr double kMostStepSpread = 0.5;

std::string place(const Origin& origin) {
  return origin.line > 0 ? fmt::format("{}:{}", origin.file, origin.line) : origin.file;
}

void move_to_line(Value& value, int line) {
  value.origin.line = line;
  for (Value& item : value.items) move_to_line(item, line);
}

// A log that was captured from a terminal.
std::string without_colours(const std::string& text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\x1b') {
      plain += text[at];
    } else {
      at = std::min(text.size(), text.find_first_not_of("[0123456789;", at + 1));
    }
  }
  return plain;
}

std::string canonical(const Value* value) {
  if (value == nullptr) return "";
  std::vector<std::string> entries;
  entries.reserve(value->items.size());
  for (const Value& item : value->items) entries.push_back(item.key + "=" + canonical(&item));
  if (value->is_map()) std::ranges::sort(entries);
  return value->text + "(" + join(entries) + ")";
}

std::string sweep_of(const Value& job) {
  std::string key = canonical(job.find("model")) + canonical(job.find("training"));
  for (const char* name : {"node", "nodes", "gpu", "gpus", "gpus_per_node"})
    key += canonical(job.nearest("cluster").find(name)) + ",";
  return key;
}

// A report's job repeats the figures of the profile that it was planned on, which would hide the node's own.
Value on_node(Value job, const Value& node, bool is_resolved) {
  override_key(job, "cluster.node", node);
  if (!is_resolved) return job;
  for (const char* key : {"cluster.network", "cluster.intra_node", "cluster.gpu_memory_gib", "cluster.nodes"})
    job.set(key, {});
  return job;
}

void require_settled(const Value* steps) {
  if (steps == nullptr || steps->items.size() < 5) return;
  std::vector<double> times;
  for (const Value& step : std::span(steps->items).subspan(1)) times.push_back(read_number(step, kPositive));
  std::ranges::sort(times);
  const double spread = (times[times.size() * 3 / 4] - times[times.size() / 4]) / times[times.size() / 2];
  if (spread > kMostStepSpread)
    steps->refuse(fmt::format("is too noisy: its steps vary by {:.0f}%", 100 * spread), "");
}

RunFigures read_figures(const Value& record) {
  const Value& section = Fields(record).at("measured");
  const bool is_report = record.find("predicted") != nullptr;
  const Fields fields = is_report ? Fields(section)
                                  : Fields(section, {"step_seconds", "peak_allocated_gib",
                                                     "peak_reserved_gib", "peak_device_gib", "oom"});
  const auto memory = [&](std::string_view key) {
    const std::optional<double> gib = fields.maybe_number(key, {1e-9, 1e5});
    return gib ? std::optional(*gib * kGiB) : std::nullopt;
  };
  RunFigures figures{{},
                     memory("peak_allocated_gib"),
                     memory("peak_reserved_gib"),
                     memory("peak_device_gib"),
                     fields.maybe_flag("oom")};
  // A rehearsal's waits are simulated.
  if (fields.has("step_seconds") && record.find("rehearsal") == nullptr)
    figures.step = fields.number("step_seconds", {1e-7, 1e7}) * kSecond;
  if (is_report) {
    const std::string error = Fields(record).maybe_string("error").value_or("");
    if (error.find("out of memory") != std::string::npos) return {.oom = true};
    require_settled(fields.find("steps"));
  }
  if (figures.oom == true && figures.step) section.refuse("has a step time, and also ran out of memory", "");
  if (figures.reserved && figures.allocated > *figures.reserved * 1.01)
    section.refuse("has more memory allocated than reserved", "");
  if (!figures.step && !figures.allocated && !figures.reserved && !figures.device && !figures.oom)
    section.refuse("holds no figure", "Give step_seconds, a peak or oom.");
  return figures;
}

}  // namespace

Value MeasurementReader::job_of(const Value& record) const {
  const Value* report = record.find("predicted");
  const Value& given = Fields(report != nullptr ? *report : record).at("job");
  Value job = given.is_map() ? given : read_document(read_path(given));
  const Value& cluster = job.nearest("cluster");
  const Value* node = cluster.find("node");
  if (node_ && (replaces_ || (node == nullptr && cluster.find("gpu") == nullptr)))
    return on_node(std::move(job), *node_, report != nullptr);
  if (report == nullptr || node == nullptr || node->text != kLocalNode) return job;
  // It was another machine's `local`.
  const std::string title = Fields(record).string("device_title");
  for (const std::string& name : catalogue_.gpu_names()) {
    if (catalogue_.gpu(scalar(name, {})).title != title) continue;
    const Count per_node =
        Fields(cluster).count("gpus", kPositive) / Fields(cluster).count("nodes", kPositive);
    override_key(job, "cluster.gpu", scalar(name, record.origin));
    job.set("cluster.gpus_per_node", scalar(std::to_string(per_node), record.origin));
    break;
  }
  return job;
}

void MeasurementReader::add_run(const Value& record) {
  MeasuredRun run{.name = place(record.origin),
                  .study = std::filesystem::path(record.origin.file).stem().string()};
  bool has_figures = false;
  try {
    const Fields fields(record);
    run.name = fields.maybe_string("id").value_or(run.name);
    run.study = fields.maybe_string("study").value_or(run.study);
    run.measured = read_figures(record);
    has_figures = true;
    const Value job = job_of(record);
    run.sweep = sweep_of(job);
    run.scenario = plain_scenario(read_job(job, catalogue_));
  } catch (const InputError& error) {
    measurements_.left_out.emplace_back(error.what());
  }
  if (has_figures) measurements_.runs.push_back(std::move(run));
}

void MeasurementReader::add_row(const Value& row) {
  Value record{.origin = row.origin};
  Value job{.origin = row.origin};
  if (const Value* file = row.find("job")) job = read_document(read_path(*file));
  for (const Value& cell : row.items) {
    const auto is_named = [&](std::string_view key) {
      return fold(key.substr(key.find('.') + 1)) == fold(cell.key);
    };
    const std::string_view last = std::string_view(cell.key).substr(cell.key.rfind('.') + 1);
    if (const auto* figure = std::ranges::find(kFigures, fold(last), fold); figure != kFigures.end()) {
      record.set(fmt::format("measured.{}", *figure), cell);
    } else if (const auto* key = std::ranges::find_if(kShortKeys, is_named); key != kShortKeys.end()) {
      override_key(job, std::string(*key), cell);
    } else if (cell.key == "id" || cell.key == "study" || cell.key == "note") {
      record.set(cell.key, cell);
    } else if (cell.key != "job") {
      override_key(job, cell.key, cell);
    }
  }
  record.set("job", std::move(job));
  add_run(record);
}

void MeasurementReader::add_lines(std::string_view text, const std::string& file) {
  int number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    Value record;
    try {
      record = with_plain_keys(parse_json(line, file));
    } catch (const InputError&) {
      measurements_.left_out.push_back(describe({file, number}, {.reason = "is cut short, or is not JSON"}));
      continue;
    }
    move_to_line(record, number);
    add_run(record);
  }
}

void MeasurementReader::add_file(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  const std::string file = path.string();
  const std::string_view first = trim(trim(text).substr(0, trim(text).find('\n')));
  const std::string extension = fold(path.extension().string());
  measurements_.sources.push_back(path.filename().string());
  if (is_nccl_tests(as_typed(text))) {
    read_nccl_tests(without_colours(as_typed(text)), file, measurements_);
  } else if (first.starts_with('{') && (first.ends_with('}') || extension == ".jsonl")) {
    add_lines(text, file);
  } else if (first.starts_with('{') || first.starts_with('[') || extension == ".yaml" ||
             extension == ".yml") {
    try {
      const Value document =
          with_plain_keys(first.starts_with('{') ? parse_json(text, file) : parse_yaml(text, file));
      for (const Value& record : document.is_map() ? std::span(&document, 1) : read_list(document))
        add_run(record);
    } catch (const InputError& error) {
      measurements_.left_out.emplace_back(error.what());
    }
  } else if (std::ranges::any_of(kFigures, [&](std::string_view key) {
               return fold(text).find(fold(key)) != std::string::npos;
             })) {
    const Value rows = parse_csv(text, file,
                                 {"id", "study", "note", "job", "model", "step_seconds", "peak_allocated_gib",
                                  "peak_reserved_gib", "peak_device_gib", "oom"});
    for (const Value& row : rows.items) add_row(row);
  } else {
    throw InputError(
        {file}, {.reason = "holds no measurements that meshplan reads",
                 .hint = "Give runs as JSON lines or CSV, a report of meshplan run, or nccl-tests output."});
  }
}

}  // namespace meshplan
