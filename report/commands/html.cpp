#include "report/commands/html.hpp"

#include <fmt/format.h>

#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "report/charts/result_charts.hpp"
#include "report/commands/capacity.hpp"
#include "report/commands/json.hpp"
#include "report/commands/page.hpp"
#include "report/commands/text.hpp"
#include "report/format/data_phrases.hpp"
#include "report/format/offer_phrases.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// The table of settings has two keys and their values in a row.
constexpr std::size_t kSettingColumns = 4;

void add_recommendation(Page& page, const Capacity& capacity) {
  const Plan& plan = capacity.plan;
  page.element("p", describe_work(capacity.asked), R"( class="faint")");
  if (!capacity.nearest.empty()) {
    page.element("h1", "No cluster meets the goal");
    page.paragraphs(describe_nearest(capacity));
    return;
  }
  if (plan.choices.empty()) {
    page.element("h1", plan.shortfall);
    page.paragraphs(describe_conditions(capacity.job, plan));
    page.table(family_rows(plan));
    for (const Remedy& remedy : plan.remedies)
      page.element("p", fmt::format("{} would fit: {}.", wording(remedy.change),
                                    wording(figures(capacity.job, remedy.forecast))));
    return;
  }
  const Forecast& best = plan.choices.front().forecast;
  page.element(
      "h1", capacity.chosen ? describe_cluster(*capacity.chosen) : describe_cluster(*capacity.job.cluster));
  if (capacity.chosen)
    page.element("p", fmt::format("Of {} clusters, this is {}.", capacity.clusters,
                                  wording(describe_goal(capacity.asked.goal))));
  if (capacity.chosen && capacity.asked.trials > 1) {
    page.element("p",
                 fmt::format("All {} trials take {}. The figures below are for one.", capacity.asked.trials,
                             wording(describe_total(capacity.chosen->time, capacity.chosen->cost))));
  }
  page.element("p", recommendation(capacity.job, best), R"( class="strong")");
  page.cards(figure_cards(capacity.job, best));
  page.paragraphs(describe_conditions(capacity.job, plan));
  page.paragraphs(describe_data(capacity.job, best));
  if (best.run) page.paragraphs(describe_whole_run(*best.run));
  page.table(family_rows(plan));
  if (plan.frameworks.empty() && plan.options.empty()) return;
  page.element("h2", "Offered, and not chosen");
  for (const auto* offers : {&plan.frameworks, &plan.options}) {
    for (const Offer& offer : *offers) {
      page.element("p", separated(msg::dotted, {offer.change, describe_speedup(offer),
                                                figures(capacity.job, offer.forecast)}));
    }
  }
}

void add_frontier(Page& page, const Capacity& capacity) {
  if (capacity.frontier.empty()) return;
  page.element("h2", "Other clusters");
  if (capacity.frontier.front().cost) page.picture(frontier_chart(capacity));
  if (capacity.widths.size() > 1) page.table(cluster_plan_rows(capacity, capacity.widths, "Wide or narrow"));
  const bool by_gpu = capacity.by_gpu.size() > 1;
  page.table(cluster_plan_rows(capacity, by_gpu ? capacity.by_gpu : capacity.frontier,
                               by_gpu ? "Best with each GPU" : "Cluster"));
}

void add_notes(Page& page, const Capacity& capacity, const Forecast& best) {
  for (const auto* notes : {&capacity.notes, &capacity.plan.notes, &best.prediction.notes})
    page.paragraphs(*notes, R"( class="warning")");
}

}  // namespace

std::string to_html(const Capacity& capacity, const Progress& progress) {
  Page page;
  add_recommendation(page, capacity);
  add_frontier(page, capacity);
  if (capacity.is_answered()) {
    const Job& job = capacity.job;
    const Forecast& best = capacity.plan.choices.front().forecast;
    const Scaling scaling = scale_around(job, progress);
    page.element("h2", "More or fewer nodes");
    if (capacity.frontier.empty() && run_cost(best)) page.picture(cost_chart(scaling, job.cluster->nodes()));
    page.picture(scaling_chart(scaling, job.cluster->nodes()));
    page.table(scaling_rows(scaling));
    page.paragraphs(scaling_advice(scaling));
    page.element("h2", "Memory and time");
    page.picture(memory_chart(best.prediction));
    page.picture(host_memory_chart(best.prediction));
    page.picture(step_chart(capacity.plan));
    page.element("p", describe_bottleneck(best.prediction.time));
    page.element("h2", "Assumptions");
    page.element("p", fmt::format("These are meshplan's forecasts, not measurements. The price is {}.",
                                  wording(describe_price(job))));
    add_notes(page, capacity, best);
    std::vector<Row> settings;
    for (const auto& [key, value] : resolved_keys(job, best.prediction.scenario)) {
      if (settings.empty() || settings.back().size() == kSettingColumns) settings.emplace_back();
      settings.back().insert(settings.back().end(), {{key, Tone::faint}, {value}});
    }
    page.table(settings);
  }
  return page.document("Training plan: " + capacity.asked.model.architecture->name);
}

std::string to_html_fragment(const Capacity& capacity) {
  Page page;
  add_recommendation(page, capacity);
  if (capacity.is_answered()) {
    page.picture(memory_chart(capacity.plan.choices.front().forecast.prediction));
    page.picture(step_chart(capacity.plan));
    add_notes(page, capacity, capacity.plan.choices.front().forecast);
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
