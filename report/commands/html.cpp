#include "report/commands/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "report/charts/result_charts.hpp"
#include "report/commands/capacity.hpp"
#include "report/commands/json.hpp"
#include "report/commands/page.hpp"
#include "report/commands/text.hpp"
#include "report/format/assumptions.hpp"
#include "report/format/data_phrases.hpp"
#include "report/format/offer_phrases.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

std::string provider_of(const Node& node) {
  return node.provider.empty() ? "none: these are machines of your own, or described by you" : node.provider;
}

std::string risk_of(const Prediction& prediction) {
  // No forecast is good enough to promise less.
  constexpr double kLeastRisk = 0.01;
  const double risk = 1 - prediction.fit_probability;
  return fmt::format("{}. The fullest GPU needs {} of its {}.",
                     risk < kLeastRisk ? "Under 1%" : "About " + wording(msg::verbatim(Percent{risk})),
                     wording(msg::verbatim(prediction.memory.device)),
                     wording(msg::verbatim(prediction.scenario.cluster->node.gpu.memory)));
}

std::string answer_of(const Capacity& capacity, const Forecast& best) {
  const std::string& model = capacity.job.model.architecture->name;
  if (capacity.chosen && capacity.asked.trials > 1) {
    return fmt::format("{} trials of {} take {}", capacity.asked.trials, model,
                       wording(describe_total(capacity.chosen->time, capacity.chosen->cost)));
  }
  if (!best.run)
    return fmt::format("A step of {} takes {}", model, wording(msg::verbatim(best.prediction.time.step)));
  return fmt::format("Training {}: {}", model, wording(describe_length(capacity.job, best)));
}

std::vector<Row> fact_rows(const Capacity& capacity, const Forecast& best) {
  const Job& job = capacity.job;
  const Prediction& prediction = best.prediction;
  std::string machines =
      wording(capacity.chosen ? describe_cluster(*capacity.chosen) : describe_cluster(*job.cluster));
  if (capacity.chosen)
    machines += fmt::format(". Of {} clusters, this is {}.", format_count(real(capacity.clusters)),
                            wording(describe_goal(capacity.asked.goal)));
  std::string range =
      fmt::format("A step takes {}.", wording(msg::figure_range(prediction.fastest, prediction.slowest)));
  if (best.run) {
    range = fmt::format("Half of such runs end within {}, and 9 in 10 within {}. {}",
                        wording(describe_total(best.run->time, best.run->cost)),
                        wording(describe_total(best.run->time_p90, best.run->cost_p90)), range);
  }
  return {{{"Machines", Tone::faint}, {machines}},
          {{"Provider", Tone::faint}, {provider_of(job.cluster->node)}},
          {{"Price, and its date", Tone::faint}, {describe_price(job)}},
          {{"Range", Tone::faint}, {range}},
          {{"Risk of not fitting", Tone::faint}, {risk_of(prediction)}},
          {{"How to run it", Tone::faint}, {recommendation(job, best)}}};
}

void add_answer(Page& page, const Capacity& capacity) {
  const Plan& plan = capacity.plan;
  if (!capacity.nearest.empty()) {
    page.element("h1", "No cluster meets the goal");
    page.element("p", describe_work(capacity.asked), R"( class="faint")");
    page.paragraphs(describe_nearest(capacity));
    return;
  }
  if (plan.choices.empty()) {
    page.element("h1", plan.shortfall);
    page.element("p", headline(capacity.job), R"( class="faint")");
    page.paragraphs(describe_conditions(capacity.job, plan));
    page.table(family_rows(plan));
    for (const Remedy& remedy : plan.remedies)
      page.element("p", fmt::format("{} would fit: {}.", wording(remedy.change),
                                    wording(figures(capacity.job, remedy.forecast))));
    return;
  }
  const Forecast& best = plan.choices.front().forecast;
  page.element("h1", answer_of(capacity, best));
  page.element("p", describe_work(capacity.asked), R"( class="faint")");
  if (capacity.asked.trials > 1) page.element("p", "The figures below are for one trial.");
  page.cards(figure_cards(capacity.job, best));
  page.table(fact_rows(capacity, best));
}

void add_frontier(Page& page, const Capacity& capacity) {
  if (capacity.frontier.empty()) return;
  page.element("h3", "Other clusters");
  if (capacity.frontier.front().cost) page.picture(frontier_chart(capacity));
  if (capacity.widths.size() > 1) page.table(cluster_plan_rows(capacity, capacity.widths, "Wide or narrow"));
  const bool by_gpu = capacity.by_gpu.size() > 1;
  const std::vector<ClusterPlan>& plans = by_gpu ? capacity.by_gpu : capacity.frontier;
  std::vector<Row> rows = cluster_plan_rows(capacity, plans, by_gpu ? "Best with each GPU" : "Cluster");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Cell provider{i == 0 ? "provider" : plans[i - 1].node().provider, rows[i].front().tone};
    rows[i].insert(rows[i].begin() + 1, provider);
  }
  page.table(rows);
}

void add_other_plans(Page& page, const Capacity& capacity) {
  const Plan& plan = capacity.plan;
  page.element("h3", "Other layouts on the same machines");
  page.table(family_rows(plan));
  std::vector<Row> rows{heading({"change", "speed", "memory", "whole run"})};
  for (const auto* offers : {&plan.frameworks, &plan.options}) {
    for (const Offer& offer : *offers) {
      if (!offer.is_faster()) continue;
      const Forecast& forecast = offer.forecast;
      rows.push_back({{offer.change},
                      {describe_speedup(offer)},
                      {forecast.prediction.memory.device},
                      {forecast.run ? describe_total(forecast.run->time, forecast.run->cost) : Message()}});
    }
  }
  if (rows.size() == 1) return;
  page.element("h3", "Offered, and not chosen");
  page.element("p", "These need other software, or change what is trained or its numerics.");
  page.table(rows);
}

void add_scaling(Page& page, const Capacity& capacity, const Progress& progress) {
  const Job& job = capacity.job;
  const Scaling scaling = scale_around(job, progress);
  page.element("h3", "More or fewer nodes");
  const bool shows_cost = capacity.frontier.empty() && run_cost(capacity.plan.choices.front().forecast);
  page.picture(shows_cost ? cost_chart(scaling, job.cluster->nodes())
                          : scaling_chart(scaling, job.cluster->nodes()));
  page.table(scaling_rows(scaling, job.cluster->nodes()));
  for (const Message& advice : scaling_advice(scaling)) page.element("p", without_keys(advice));
}

Messages notes_of(const Capacity& capacity) {
  Messages all;
  for (const auto* notes :
       {&capacity.notes, &capacity.plan.notes, &capacity.plan.choices.front().forecast.prediction.notes})
    all.insert(all.end(), notes->begin(), notes->end());
  return all;
}

void add_assumptions(Page& page, const Capacity& capacity) {
  const Job& job = capacity.job;
  const Forecast& best = capacity.plan.choices.front().forecast;
  page.element("h2", "Assumptions");
  page.element(
      "p",
      "These are meshplan's forecasts, not measurements. The cost is that of the machines alone, without "
      "storage, traffic or tax.");
  for (const Message& note : notes_of(capacity)) page.element("p", without_keys(note), R"( class="warning")");
  for (const Messages& sentences : {describe_conditions(job, capacity.plan), describe_data(job, best),
                                    best.run ? describe_whole_run(*best.run) : Messages()}) {
    for (const Message& sentence : sentences) page.element("p", without_keys(sentence));
  }
  page.table(assumption_rows(job, best.prediction.scenario.workload));
}

}  // namespace

std::string to_html(const Capacity& capacity, const Progress& progress) {
  Page page;
  add_answer(page, capacity);
  if (capacity.is_answered() || !capacity.frontier.empty()) page.element("h2", "Alternatives");
  add_frontier(page, capacity);
  if (capacity.is_answered()) {
    const Prediction& prediction = capacity.plan.choices.front().forecast.prediction;
    add_scaling(page, capacity, progress);
    add_other_plans(page, capacity);
    add_assumptions(page, capacity);
    page.element("h2", "Memory and time");
    page.picture(memory_chart(prediction));
    page.picture(host_memory_chart(prediction));
    page.picture(step_chart(capacity.plan));
    page.element("p", describe_bottleneck(prediction.time));
  }
  return page.document("Training plan: " + capacity.asked.model.architecture->name);
}

std::string to_html_fragment(const Capacity& capacity) {
  Page page;
  add_answer(page, capacity);
  if (capacity.is_answered()) {
    const Forecast& best = capacity.plan.choices.front().forecast;
    page.paragraphs(describe_conditions(capacity.job, capacity.plan));
    page.paragraphs(describe_data(capacity.job, best));
    page.paragraphs(notes_of(capacity), R"( class="warning")");
    add_other_plans(page, capacity);
    page.picture(memory_chart(best.prediction));
    page.picture(step_chart(capacity.plan));
  }
  add_frontier(page, capacity);
  return page.fragment();
}

std::string to_html_fragment(const Job& job, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  const Plan plan{{{forecast}}};
  Page page;
  page.element("p", headline(job), R"( class="faint")");
  page.element("h1", prediction.fits() ? "It fits"
                                       : "It does not fit: " + wording(describe_overflow(prediction.memory,
                                                                                         job.cluster->node)));
  page.element("p", msg::sentence(describe_layout(prediction.scenario.workload)));
  page.cards(figure_cards(job, forecast));
  page.table(family_rows(plan));
  page.picture(memory_chart(prediction));
  page.picture(step_chart(plan));
  page.paragraphs(prediction.notes, R"( class="warning")");
  return page.fragment();
}

}  // namespace meshplan
