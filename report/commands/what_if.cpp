#include "report/commands/what_if.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/documents/csv.hpp"
#include "base/text.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/prices.hpp"
#include "report/commands/json.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// Of the whole, below which a part or a change is left out.
constexpr double kNotableShare = 0.005;
constexpr std::size_t kMostCauses = 3;

const Prediction& prediction_of(const Case& each) { return each.forecast.prediction; }

template <class Q>
std::string signed_text(Q change, std::string (*format)(Q)) {
  return change < Q() ? "-" + format(Q() - change) : "+" + format(change);
}

std::string fit_text(const Prediction& prediction) {
  if (prediction.limit) return "no: " + std::string(name_of(*prediction.limit));
  return prediction.tight ? "only just" : "yes";
}

std::string cluster_text(const Job& job) {
  return fmt::format("{} x {}", job.cluster->nodes(), short_name(job.cluster->node));
}

class Columns {
 public:
  explicit Columns(const std::vector<Case>& cases) : cases_(cases) {}

  template <class Text>
  void add(const std::string& name, Tone tone, Text text_of) {
    Row row{{name, tone}};
    for (const Case& each : cases_) row.push_back({text_of(each), tone});
    rows.push_back(std::move(row));
  }

  // With its change from the first case.
  template <class Q, class Figure>
  void add_figure(const std::string& name, Tone tone, std::string (*format)(Q), Figure figure_of,
                  Q least = Q()) {
    if (std::ranges::none_of(cases_,
                             [&](const Case& each) { return std::optional<Q>(figure_of(each)) > least; }))
      return;
    const std::optional<Q> first = figure_of(cases_.front());
    add(name, tone, [&](const Case& each) -> std::string {
      const std::optional<Q> figure = figure_of(each);
      if (!figure) return "-";
      const bool differs =
          first && std::abs((*figure - *first).value()) > std::max(least, *first * kNotableShare).value();
      return format(*figure) + (differs ? " (" + signed_text(*figure - *first, format) + ")" : "");
    });
  }

  void add_settings() {
    std::map<const Case*, std::map<std::string, std::string>> settings;
    std::set<std::string> keys;
    for (const Case& each : cases_) {
      for (const auto& [key, value] : resolved_keys(each.job, prediction_of(each).scenario))
        settings[&each][*keys.insert(key).first] = value;
    }
    for (const std::string& key : keys) {
      // What follows from the node would only repeat its name.
      const auto is_given = [&](const Case& each) { return each.job.document.nearest(key).path == key; };
      if ((key.starts_with("cluster.") || key.starts_with("run.")) && std::ranges::none_of(cases_, is_given))
        continue;
      const auto value = [&](const Case& each) {
        return settings[&each].try_emplace(key, "-").first->second;
      };
      if (std::ranges::any_of(cases_, [&](const Case& each) { return value(each) != value(cases_.front()); }))
        add(key, Tone::faint, value);
    }
  }

  std::vector<Row> rows;

 private:
  const std::vector<Case>& cases_;
};

// The largest changes among the parts.
template <class E, class Q>
std::string causes(const EnumMap<E, Q>& change, Q whole, std::string (*format)(Q)) {
  auto parts = all_of<E>();
  std::ranges::stable_sort(parts, std::greater(), [&](E part) { return std::abs(change[part] / whole); });
  std::vector<std::string> words;
  for (const E part : std::span(parts).first(kMostCauses)) {
    if (std::abs(change[part] / whole) >= kNotableShare)
      words.push_back(in_words(name_of(part)) + " " + signed_text(change[part], format));
  }
  return words.empty() ? "" : ": " + join(words, "and");
}

std::vector<std::string> notes_of(const std::vector<const Case*>& cases) {
  std::vector<std::string> notes;
  for (const Case* each : cases) {
    for (const Message& note : prediction_of(*each).notes) {
      if (std::ranges::count(notes, "Note: " + note) == 0) notes.push_back("Note: " + note);
    }
  }
  return notes;
}

}  // namespace

std::vector<Row> comparison_rows(const std::vector<Case>& cases) {
  Columns table(cases);
  const Prediction& first = prediction_of(cases.front());
  table.add("", Tone::strong, [](const Case& each) { return each.name; });
  table.add("Cluster", Tone::plain, [](const Case& each) { return cluster_text(each.job); });
  table.add("Layout", Tone::plain, [](const Case& each) {
    return describe_briefly(each.job, prediction_of(each).scenario.workload);
  });
  table.add("Fits", Tone::plain, [](const Case& each) { return fit_text(prediction_of(each)); });
  table.add_figure("Time", Tone::strong, format_duration, [](const Case& each) {
    return each.forecast.run ? std::optional(each.forecast.run->time) : std::nullopt;
  });
  table.add_figure("Cost", Tone::strong, format_usd, [](const Case& each) {
    return each.forecast.run ? each.forecast.run->cost : std::nullopt;
  });
  table.add_figure("Step", Tone::strong, format_duration,
                   [](const Case& each) { return prediction_of(each).time.step; });
  for (const TimePart part : all_of<TimePart>()) {
    table.add_figure(
        "  " + in_words(name_of(part)), Tone::plain, format_duration,
        [&](const Case& each) { return prediction_of(each).time.parts[part]; },
        first.time.step * kNotableShare);
  }
  table.add_figure("Fullest GPU", Tone::strong, format_bytes,
                   [](const Case& each) { return prediction_of(each).memory.device; });
  for (const MemoryPart part : all_of<MemoryPart>()) {
    table.add_figure(
        "  " + in_words(name_of(part)), Tone::plain, format_bytes,
        [&](const Case& each) { return prediction_of(each).memory.at_peak[part]; },
        first.memory.device * kNotableShare);
  }
  table.add_figure("Host", Tone::strong, format_bytes,
                   [](const Case& each) { return prediction_of(each).memory.host; });
  table.add_settings();
  return table.rows;
}

std::vector<std::string> explain_differences(const std::vector<Case>& cases) {
  const Prediction& first = prediction_of(cases.front());
  std::vector<std::string> sentences;
  for (const Case& each : std::span(cases).subspan(1)) {
    const Prediction& other = prediction_of(each);
    sentences.push_back(
        fmt::format("A step of {} takes {:.2f} times as long as one of {}{}.", each.name,
                    other.time.step / first.time.step, cases.front().name,
                    causes(other.time.parts - first.time.parts, first.time.step, format_duration)));
    sentences.push_back(
        fmt::format("It needs {:.2f} times the GPU memory{}.", other.memory.device / first.memory.device,
                    causes(other.memory.at_peak - first.memory.at_peak, first.memory.device, format_bytes)));
  }
  return sentences;
}

std::string to_json(const std::vector<Case>& cases) {
  Json json{{"schema", kSchema}, {"jobs", Json::array()}, {"explanation", explain_differences(cases)}};
  const Prediction& first = prediction_of(cases.front());
  for (const Case& each : cases) {
    const Prediction& other = prediction_of(each);
    json["jobs"].push_back(
        {{"name", each.name},
         {"plan", forecast_json(each.job, each.forecast)},
         {"time_change", parts_json(other.time.parts - first.time.parts, kSecond)},
         {"memory_change", parts_json(other.memory.at_peak - first.memory.at_peak, kGiB)}});
  }
  return dump(json);
}

std::string to_text(const std::vector<Case>& cases, Colour colour) {
  std::vector<const Case*> all;
  all.reserve(cases.size());
  for (const Case& each : cases) all.push_back(&each);
  return render(comparison_rows(cases), colour) + "\n" +
         lines(explain_differences(cases), Tone::plain, colour) + lines(notes_of(all), Tone::warning, colour);
}

std::string to_json(const Sweep& sweep) {
  Json json{{"schema", kSchema}, {"rows", Json::array()}};
  for (const SweepRow& row : sweep.rows) {
    Json values;
    for (std::size_t i = 0; i < row.values.size(); ++i) values[sweep.variations[i].key] = row.values[i];
    json["rows"].push_back(
        {{"values", values},
         {"plan", row.planned ? forecast_json(row.planned->job, row.planned->forecast) : Json()},
         {"refusal", row.planned ? Json() : Json(row.refusal)}});
  }
  return dump(json);
}

std::string to_text(const Sweep& sweep, Colour colour) {
  std::vector<Row> rows{heading({"cluster", "layout", "fits", "memory", "step", "MFU", "time", "cost"})};
  for (std::size_t i = 0; i < sweep.variations.size(); ++i)
    rows[0].insert(rows[0].begin() + static_cast<std::ptrdiff_t>(i), {sweep.variations[i].key, Tone::faint});
  std::vector<const Case*> planned;
  for (const SweepRow& each : sweep.rows) {
    Row& row = rows.emplace_back();
    for (const std::string& value : each.values) row.push_back({value, Tone::strong});
    if (!each.planned) {
      row.push_back({each.refusal, Tone::bad});
      continue;
    }
    const auto& [name, job, forecast] = *planned.emplace_back(&*each.planned);
    const auto& [prediction, run] = forecast;
    row.insert(row.end(), {{cluster_text(job)},
                           {describe_briefly(job, prediction.scenario.workload)},
                           {fit_text(prediction), prediction.fits() ? Tone::good : Tone::bad},
                           {format_bytes(prediction.memory.device)},
                           {format_duration(prediction.time.step)},
                           {percent(prediction.mfu)},
                           {run ? format_duration(run->time) : "-"},
                           {run && run->cost ? format_usd(*run->cost) : "-"}});
  }
  return render(rows, colour) + lines(notes_of(planned), Tone::warning, colour);
}

std::string to_csv(const Sweep& sweep) {
  std::vector<std::vector<std::string>> rows(1);
  for (const Variation& variation : sweep.variations) rows[0].push_back(variation.key);
  rows[0].insert(rows[0].end(), {"model", "node", "nodes", "framework", "layout", "fits", "tight",
                                 "needed_gib", "step_seconds", "mfu", "hours", "usd", "notes"});
  const auto figure = [](double value) { return fmt::format("{:.6g}", value); };
  for (const SweepRow& each : sweep.rows) {
    std::vector<std::string> row = each.values;
    if (each.planned) {
      const auto& [prediction, run] = each.planned->forecast;
      const auto& [workload, cluster] = prediction.scenario;
      row.insert(row.end(),
                 {workload.model().name, short_name(cluster->node), std::to_string(cluster->nodes()),
                  workload.framework->name, describe_layout(workload), fmt::to_string(prediction.fits()),
                  fmt::to_string(prediction.tight), figure(prediction.memory.device / kGiB),
                  figure(prediction.time.step / kSecond), figure(prediction.mfu),
                  run ? figure(run->time / kHour) : "", run && run->cost ? figure(run->cost->value()) : "",
                  fmt::format("{}", fmt::join(prediction.notes, " "))});
    } else {
      row.resize(rows[0].size());
      row.back() = each.refusal;
    }
    rows.push_back(std::move(row));
  }
  return to_csv(rows);
}

}  // namespace meshplan
