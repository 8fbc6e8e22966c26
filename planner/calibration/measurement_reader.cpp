#include "planner/calibration/measurement_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/documents/csv.hpp"
#include "base/files.hpp"
#include "base/messages/calibration.hpp"
#include "base/text.hpp"
#include "planner/calibration/nccl_tests.hpp"
#include "planner/forecast/forecast.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {

EmbeddedFiles published_runs();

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

// Fewer steps than this say nothing of their spread. The first is left out, since it warms up.
constexpr std::size_t kFewestForSpread = 5;

// These keep out figures in the wrong unit, and allow for the rounding of a published one.
constexpr Range kPeakGibRange{1e-9, 1e5};
constexpr Range kStepSecondsRange{1e-7, 1e7};
constexpr double kRounding = 1.01;

void move_to_line(Value& value, int line) {
  value.origin.line = line;
  for (Value& item : value.items) move_to_line(item, line);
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
Value with_node(Value job, const Value& node, bool is_resolved) {
  override_key(job, "cluster.node", node);
  if (!is_resolved) return job;
  for (const char* key : {"cluster.network", "cluster.intra_node", "cluster.gpu_memory_gib", "cluster.nodes"})
    job.set(key, {});
  return job;
}

void require_settled(const Value* steps) {
  if (steps == nullptr || steps->items.size() < kFewestForSpread) return;
  std::vector<double> times;
  for (const Value& step : std::span(steps->items).subspan(1)) times.push_back(read_number(step, kPositive));
  std::ranges::sort(times);
  const double spread = (times[times.size() * 3 / 4] - times[times.size() / 4]) / times[times.size() / 2];
  if (spread > kMostSpread) steps->refuse(msg::measured_steps_noisy(Percent{spread}), {});
}

RunFigures read_figures(const Value& record) {
  const Value& section = Fields(record).at("measured");
  const bool is_report = record.find("predicted") != nullptr;
  const Fields fields =
      is_report ? Fields(section) : Fields(section, std::vector(kFigures.begin(), kFigures.end()));
  const auto memory = [&](std::string_view key) {
    const std::optional<double> gib = fields.maybe_number(key, kPeakGibRange);
    return gib ? std::optional(*gib * kGiB) : std::nullopt;
  };
  RunFigures figures{{},
                     memory("peak_allocated_gib"),
                     memory("peak_reserved_gib"),
                     memory("peak_device_gib"),
                     fields.maybe_flag("oom")};
  // A rehearsal's waits are simulated.
  if (fields.has("step_seconds") && record.find("rehearsal") == nullptr)
    figures.step = fields.number("step_seconds", kStepSecondsRange) * kSecond;
  if (is_report) {
    const std::string error = Fields(record).maybe_string("error").value_or("");
    if (error.find("out of memory") != std::string::npos) return {.oom = true};
    require_settled(fields.find("steps"));
  }
  if (figures.oom == true && figures.step) section.refuse(msg::measured_step_and_oom, {});
  if (figures.reserved && figures.allocated > *figures.reserved * kRounding)
    section.refuse(msg::measured_allocated_over_reserved, {});
  if (!figures.step && !figures.allocated && !figures.reserved && !figures.device && !figures.oom)
    section.refuse(msg::measured_no_figure, msg::measured_no_figure_hint);
  return figures;
}

// A row of a spreadsheet, as a map with `job` and `measured`.
Value record_of(const Value& row) {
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
  return record;
}

struct MeasurementFile {
  std::string name;
  std::string extension;
  std::string_view text;
  std::string_view first_line;
};

bool is_json_lines(const MeasurementFile& file) {
  return file.first_line.starts_with('{') && (file.first_line.ends_with('}') || file.extension == ".jsonl");
}

void read_json_lines(const MeasurementFile& file, MeasurementReader& reader) {
  int number = 0;
  for (const std::string& line : split(file.text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    try {
      Value record = with_plain_keys(parse_json(line, file.name));
      move_to_line(record, number);
      reader.add_run(record);
    } catch (const InputError&) {
      reader.measurements().left_out.push_back(
          describe({file.name, number}, {.reason = msg::measured_line_not_json}));
    }
  }
}

bool is_run_document(const MeasurementFile& file) {
  return file.first_line.find_first_of("{[") == 0 || file.extension == ".yaml" || file.extension == ".yml";
}

void read_run_document(const MeasurementFile& file, MeasurementReader& reader) try {
  const Value document =
      with_plain_keys((file.first_line.starts_with('{') ? parse_json : parse_yaml)(file.text, file.name));
  for (const Value& record : document.is_map() ? std::span(&document, 1) : read_list(document))
    reader.add_run(record);
} catch (const InputError& error) {
  reader.measurements().left_out.push_back(error.message());
}

bool is_run_table(const MeasurementFile& file) {
  const std::string text = fold(file.text);
  return std::ranges::any_of(kFigures,
                             [&](std::string_view key) { return text.find(fold(key)) != std::string::npos; });
}

void read_run_table(const MeasurementFile& file, MeasurementReader& reader) {
  const Value rows = parse_csv(file.text, file.name,
                               {"id", "study", "note", "job", "model", "step_seconds", "peak_allocated_gib",
                                "peak_reserved_gib", "peak_device_gib", "oom"});
  for (const Value& row : rows.items) reader.add_run(record_of(row));
}

struct MeasurementFormat {
  bool (*recognises)(const MeasurementFile&);
  void (*read)(const MeasurementFile&, MeasurementReader&);
};

// The first that recognises a file reads it, so the loosest test comes last.
constexpr std::array kMeasurementFormats{
    MeasurementFormat{[](const MeasurementFile& file) { return is_nccl_tests(file.text); },
                      [](const MeasurementFile& file, MeasurementReader& reader) {
                        read_nccl_tests(file.text, file.name, reader.measurements());
                      }},
    MeasurementFormat{is_json_lines, read_json_lines},
    MeasurementFormat{is_run_document, read_run_document},
    MeasurementFormat{is_run_table, read_run_table},
};

}  // namespace

Value MeasurementReader::job_of(const Value& record) const {
  const Value* report = record.find("predicted");
  const Value& given = Fields(report != nullptr ? *report : record).at("job");
  Value job = given.is_map() ? given : read_document(read_path(given));
  const Value& cluster = job.nearest("cluster");
  const Value* node = cluster.find("node");
  if (node_ && (replaces_ || (node == nullptr && cluster.find("gpu") == nullptr)))
    return with_node(std::move(job), *node_, report != nullptr);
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
  const auto& [file, line] = record.origin;
  MeasuredRun run{.name = line > 0 ? fmt::format("{}:{}", file, line) : file,
                  .study = std::filesystem::path(file).stem().string()};
  bool has_figures = false;
  try {
    const Fields fields(record);
    run.name = fields.maybe_string("id").value_or(run.name);
    run.study = fields.maybe_string("study").value_or(run.study);
    run.measured = read_figures(record);
    has_figures = true;
    const Fields measured(fields.at("measured"));
    if (const auto seconds = measured.maybe_number("save_seconds", kPositive))
      run.storage_rate = per(measured.number("checkpoint_gib", kPositive) * kGiB, *seconds * kSecond);
    if (const auto seconds = measured.maybe_number("restart_seconds", kPositive))
      run.restart = std::max(0.0, *seconds - measured.number("load_seconds", kNotNegative)) * kSecond;
    const Value job = job_of(record);
    run.sweep = sweep_of(job);
    run.scenario = plain_scenario(read_job(job, catalogue_));
  } catch (const InputError& error) {
    measurements_.left_out.push_back(error.message());
  }
  if (has_figures) measurements_.runs.push_back(std::move(run));
}

void MeasurementReader::add_sample() {
  for (const EmbeddedFile& file : published_runs())
    read_json_lines({.name = std::string(file.name), .text = file.text}, *this);
}

void MeasurementReader::add_file(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  const MeasurementFile file{path.string(), fold(path.extension().string()), text,
                             trim(trim(text).substr(0, trim(text).find('\n')))};
  measurements_.sources.push_back(path.filename().string());
  for (const MeasurementFormat& format : kMeasurementFormats) {
    if (format.recognises(file)) return format.read(file, *this);
  }
  throw InputError({file.name}, {.reason = msg::measurements_unknown_format,
                                 .hint = msg::measurements_unknown_format_hint});
}

}  // namespace meshplan
