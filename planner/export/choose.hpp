// Plans a job within what a trainer and a launcher can run.
#pragma once

#include "planner/export/plan_context.hpp"
#include "planner/export/target.hpp"

namespace meshplan {

struct Pairing {
  Target trainer;
  Target launcher;

  // The trainer's entries under a key, then the launcher's.
  [[nodiscard]] std::vector<const Value*> all(std::string_view key) const;

  // The plan's values, with those that the two targets define.
  [[nodiscard]] TemplateContext context(const Job& job, const Scenario& scenario) const;
};

struct TargetPlan {
  Pairing pairing;
  Job job;  // It has the trainer's framework, and the settings that the trainer fixes.
  Forecast forecast;
  Messages notes;
  Message shortfall;  // The job does not fit, and the forecast is for the layout that comes nearest.
};

// `names` are at most a trainer and a launcher. Without a trainer, it is the usual one of the job's
// framework; where that is open too, of the default framework for an own script, and else of the one that
// plan() picks. Throws InputError for what they cannot run, with the targets that can.
TargetPlan choose_plan(const Job& job, const std::vector<std::string>& names, bool has_own_script);

// Whether the `when` of a rule, a file or a note holds.
bool applies(const Value& entry, const TemplateContext& context);

}  // namespace meshplan
