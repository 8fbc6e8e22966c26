// Plans a job within what a trainer and a launcher can run.
#pragma once

#include "planner/targets/plan_context.hpp"
#include "planner/targets/target.hpp"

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
  Messages warnings;  // They are those of the search.
  Message shortfall;  // The job does not fit, and the forecast is for the layout that comes nearest.
};

struct TargetChoice {
  // They are at most a trainer and a launcher. Without a trainer, it is the usual one of the job's framework;
  // where that is open too, of the default framework for an own script, and else of the one that plan()
  // picks.
  std::vector<std::string> names;
  bool has_own_script = false;
  bool is_exact = false;  // Nothing is searched or changed: it is the scenario that `estimate` shows.
};

// Throws InputError for what the targets cannot run, with those that can.
TargetPlan choose_plan(const Job& job, const TargetChoice& choice);

// The usual trainer of the job's framework, if its files can hold the job exactly, and else a launcher, which
// starts a script of the user's own.
std::string exact_target(const Job& job);

}  // namespace meshplan
