// Words for what stands beside a recommendation.
#pragma once

#include "planner/search/plan.hpp"

namespace meshplan {

// "12% faster, 9.1 GiB less"
Message describe_worth(const Reliance& reliance, const Prediction& with);

// "pip install liger-kernel", or nothing.
Message describe_packages(const Reliance& reliance);

// "1.6 times as fast"
Message describe_speedup(const Offer& offer);

// "Faster, but riskier: FSDP with ... 7.1 s a step · 77 of 80 GiB · fits, 72%"
Message describe_riskier(const Job& job, const Plan& plan, const Forecast& riskier);

// A sentence for each switch that the plan relies on, and for a riskier plan.
Messages describe_conditions(const Job& job, const Plan& plan);

}  // namespace meshplan
