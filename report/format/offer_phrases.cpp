#include "report/format/offer_phrases.hpp"

#include "base/messages/plan.hpp"
#include "base/text.hpp"
#include "planner/forecast/explain.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// Smaller gains would be worded as nothing.
constexpr double kLeastGain = 0.005;
constexpr Bytes kLeastSaving = 0.1 * kGiB;

}  // namespace

Message describe_worth(const Reliance& reliance, const Prediction& with) {
  const double gain = reliance.step_without / with.time.step - 1;
  const Bytes saving = reliance.memory_without - with.memory.device;
  const Message worth =
      separated(msg::comma, {gain >= kLeastGain ? msg::worth_time(Percent{gain}) : Message(),
                             saving >= kLeastSaving ? msg::worth_memory(saving) : Message(),
                             reliance.is_safe_without ? Message() : msg::worth_fit()});
  return worth.empty() ? msg::worth_nothing() : worth;
}

Message describe_packages(const Reliance& reliance) {
  if (!reliance.packages.empty()) return msg::needs_packages(reliance.packages);
  return reliance.which == SearchedSwitch::fused_kernels ? msg::by_compiling() : Message();
}

Message describe_speedup(const Offer& offer) { return msg::offer_speedup(with_decimals(offer.speedup, 2)); }

Message describe_riskier(const Job& job, const Plan& plan, const Forecast& riskier) {
  const auto& sentence = plan.choices.empty() ? msg::only_tight_plan : msg::riskier_plan;
  return sentence(describe_layout(riskier.prediction.scenario.workload),
                  msg::dotted(figures(job, riskier), describe_fit(riskier.prediction)));
}

Messages describe_conditions(const Job& job, const Plan& plan) {
  Messages sentences;
  for (const Reliance& reliance : plan.switches) {
    const Message worth = describe_worth(reliance, plan.choices.front().forecast.prediction);
    sentences.push_back(msg::relies_on(
        separated(msg::dotted, {title_of(reliance.which), worth, describe_packages(reliance)})));
  }
  if (plan.riskier) sentences.push_back(describe_riskier(job, plan, *plan.riskier));
  return sentences;
}

}  // namespace meshplan
