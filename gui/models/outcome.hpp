// What planning a document came to.
#pragma once

#include <memory>

#include "planner/capacity/capacity.hpp"
#include "planner/capacity/what_if.hpp"

namespace meshplan::gui {

struct Outcome {
  Value document;
  Capacity capacity;
  // These are the plan's choices, or else the layout that comes nearest to fitting.
  std::vector<Forecast> forecasts;

  [[nodiscard]] const Job& job() const { return capacity.job; }
};

Outcome plan_document(const Value& document, const Catalogue& catalogue, const std::stop_token& stop);

// The outcome's answer with the offers that planning an edit has no time for.
Capacity with_offers(const Outcome& outcome, const std::stop_token& stop);

// The edits that pin a job to a cluster, or to a forecast's framework and layout.
JobEdits pinning_edits(const Cluster& cluster);
JobEdits pinning_edits(const Job& job, const Forecast& forecast);

// One of an outcome's forecasts, or a runner-up of its family.
struct Selection {
  std::shared_ptr<const Outcome> outcome;
  std::size_t index = 0;
  std::shared_ptr<const Forecast> runner_up;

  [[nodiscard]] const Forecast* forecast() const {
    if (runner_up) return runner_up.get();
    return outcome && index < outcome->forecasts.size() ? &outcome->forecasts[index] : nullptr;
  }
  [[nodiscard]] bool is_recommended() const { return index == 0 && !runner_up; }

  // The recommended layout is left open, since a target or the worker may be unable to run it.
  [[nodiscard]] Value document() const;
};

}  // namespace meshplan::gui
