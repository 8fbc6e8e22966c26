// Plans a job within what a trainer and a launcher can run.
#pragma once

#include "planner/export/target.hpp"
#include "planner/export/template_context.hpp"

namespace meshplan {

struct Pairing {
  Target trainer;
  Target launcher;

  // Those of the trainer, then those of the launcher.
  [[nodiscard]] std::vector<const Value*> all(std::string_view key) const;
};

struct Chosen {
  Pairing pairing;
  Job job;  // under the trainer's framework, with what the trainer fixes
  Forecast forecast;
  Messages notes;
  Message shortfall;  // if nothing fits; the forecast is then for the layout that comes nearest
};

// `names` are at most a trainer and a launcher. Without a trainer, it is the usual one of the job's
// framework; where that is open too, of the default framework for an own script, and else of the one that
// plan() picks. Throws InputError for what they cannot run, with the targets that can.
Chosen choose_plan(const Job& job, const std::vector<std::string>& names, bool has_own_script);

// With the words that the tables spell, and how the two start their processes.
TemplateContext facts_for(const Pairing& pairing, const Job& job, const Scenario& scenario);

}  // namespace meshplan
