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

// A part or a change below this share of the whole is left out.
constexpr double kNotableShare = 0.005;
constexpr std::size_t kMostCauses = 3;

const Prediction& prediction_of(const Case& each) { return each.forecast.prediction; }

template <class Q>
Message signed_text(Q change) {
  return change < Q() ? msg::figure_decrease(Q() - change) : msg::figure_increase(change);
}

Message fit_text(const Prediction& prediction) {
  if (prediction.limit) return msg::colon(msg::cell_no, *prediction.limit);
  return prediction.tight ? msg::cell_only_just : msg::cell_yes;
}

Message cluster_text(const Job& job) { return describe_nodes(job.cluster->nodes(), job.cluster->node); }

class Columns {
 public:
  explicit Columns(const std::vector<Case>& cases) : cases_(cases) {}

  template <class Text>
  void add(const Argument& name, Tone tone, Text text_of) {
    Row row{{name, tone}};
    for (const Case& each : cases_) row.emplace_back(text_of(each), tone);
    rows.push_back(std::move(row));
  }

  // Adds a figure with its change from the first case, unless it is at most `least` in every case.
  template <class Q, class Figure>
  void add_figure(const Message& name, Tone tone, Figure figure_of, Q least = Q()) {
    const auto of = [&](const Case& each) -> std::optional<Q> { return figure_of(each.forecast); };
    if (std::ranges::none_of(cases_, [&](const Case& each) { return of(each) > least; })) return;
    const std::optional<Q> first = of(cases_.front());
    add(name, tone, [&](const Case& each) -> Argument {
      const std::optional<Q> figure = of(each);
      if (!figure || !first) return shown_or(figure, "-");
      const bool differs =
          std::abs((*figure - *first).value()) > std::max(least, *first * kNotableShare).value();
      return differs ? msg::with_aside(*figure, signed_text(*figure - *first)) : msg::verbatim(*figure);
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
Message causes(const EnumMap<E, Q>& change, Q whole) {
  auto parts = all_of<E>();
  std::ranges::stable_sort(parts, std::greater(), [&](E part) { return std::abs(change[part] / whole); });
  Messages largest;
  for (const E part : std::span(parts).first(kMostCauses)) {
    if (std::abs(change[part] / whole) >= kNotableShare)
      largest.push_back(msg::space(label_of(part), signed_text(change[part])));
  }
  return largest.empty() ? Message() : msg::compare_causes(joined(largest, msg::list_and));
}

void add_new_notes(Messages& notes, const Case& each) {
  for (const Message& note : prediction_of(each).notes) {
    if (std::ranges::count(wordings(notes), wording(note)) == 0) notes.push_back(note);
  }
}

}  // namespace

std::vector<Row> comparison_rows(const std::vector<Case>& cases) {
  Columns table(cases);
  const Prediction& first = prediction_of(cases.front());
  table.add("", Tone::strong, [](const Case& each) { return each.name; });
  table.add(msg::title_cluster, Tone::plain, [](const Case& each) { return cluster_text(each.job); });
  table.add(msg::title_layout, Tone::plain, [](const Case& each) {
    return describe_briefly(each.job, prediction_of(each).scenario.workload);
  });
  table.add(msg::title_fits, Tone::plain, [](const Case& each) { return fit_text(prediction_of(each)); });
  table.add_figure<Seconds>(msg::title_time, Tone::strong, run_time);
  table.add_figure<Usd>(msg::title_cost, Tone::strong, run_cost);
  table.add_figure<Seconds>(msg::title_step, Tone::strong,
                            [](const Forecast& each) { return each.prediction.time.step; });
  for (const TimePart part : all_of<TimePart>()) {
    const auto time = [&](const Forecast& each) { return each.prediction.time.parts[part]; };
    table.add_figure(msg::indented(label_of(part)), Tone::plain, time, first.time.step * kNotableShare);
  }
  table.add_figure<Bytes>(msg::title_fullest_gpu, Tone::strong,
                          [](const Forecast& each) { return each.prediction.memory.device; });
  for (const MemoryPart part : all_of<MemoryPart>()) {
    const auto bytes = [&](const Forecast& each) { return each.prediction.memory.at_peak[part]; };
    table.add_figure(msg::indented(label_of(part)), Tone::plain, bytes, first.memory.device * kNotableShare);
  }
  table.add_figure<Bytes>(msg::title_host, Tone::strong,
                          [](const Forecast& each) { return each.prediction.memory.host; });
  table.add_settings();
  return table.rows;
}

Messages explain_differences(const std::vector<Case>& cases) {
  const Prediction& first = prediction_of(cases.front());
  Messages sentences;
  for (const Case& each : std::span(cases).subspan(1)) {
    const Prediction& other = prediction_of(each);
    sentences.push_back(msg::compare_step(each.name, with_decimals(other.time.step / first.time.step, 2),
                                          cases.front().name,
                                          causes(other.time.parts - first.time.parts, first.time.step)));
    sentences.push_back(
        msg::compare_memory(with_decimals(other.memory.device / first.memory.device, 2),
                            causes(other.memory.at_peak - first.memory.at_peak, first.memory.device)));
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
  Messages notes;
  Switches switches;
  for (const Case& each : cases) {
    add_new_notes(notes, each);
    add_switches(switches, each.job, each.forecast);
  }
  std::ranges::copy(describe_turned_on(switches), std::back_inserter(notes));
  return render(comparison_rows(cases), colour) + "\n" +
         lines(explain_differences(cases), Tone::plain, colour) + note_lines(notes, colour);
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
  Switches switches;
  for (const SweepRow& each : sweep.rows) {
    if (each.planned) add_switches(switches, each.planned->job, each.planned->forecast);
  }
  Messages notes = describe_turned_on(switches);
  for (const SweepRow& each : sweep.rows) {
    Row& row = rows.emplace_back();
    for (const std::string& value : each.values) row.emplace_back(value, Tone::strong);
    if (!each.planned) {
      row.emplace_back(each.refusal, Tone::bad);
      continue;
    }
    const auto& [name, job, forecast] = *each.planned;
    const Prediction& prediction = forecast.prediction;
    add_new_notes(notes, *each.planned);
    row.insert(row.end(), {{cluster_text(job)},
                           {describe_briefly(job, prediction.scenario.workload)},
                           {fit_text(prediction), prediction.fits() ? Tone::good : Tone::bad},
                           {prediction.memory.device},
                           {prediction.time.step},
                           {Percent{prediction.mfu}},
                           {shown_or(run_time(forecast), "-")},
                           {shown_or(run_cost(forecast), "-")}});
  }
  return render(rows, colour) + note_lines(notes, colour);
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
      const auto& [prediction, run, data] = each.planned->forecast;
      const auto& [workload, cluster, rollout] = prediction.scenario;
      row.insert(
          row.end(),
          {workload.model().name, short_name(cluster->node), std::to_string(cluster->nodes()),
           workload.framework->name, wording(describe_layout(workload)), fmt::to_string(prediction.fits()),
           fmt::to_string(prediction.tight), figure(prediction.memory.device / kGiB),
           figure(prediction.time.step / kSecond), figure(prediction.mfu),
           run ? figure(run->time / kHour) : "", run && run->cost ? figure(run->cost->value()) : "",
           fmt::format("{}", fmt::join(wordings(prediction.notes), " "))});
    } else {
      row.resize(rows[0].size());
      row.back() = printable(wording(each.refusal));
    }
    rows.push_back(std::move(row));
  }
  return to_csv(rows);
}

}  // namespace meshplan
