#pragma once

#include "planner/search/dry_run.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_text(const DryRun& run, Colour colour);
std::string to_json(const DryRun& run);

// The parts of the text, which the app shows too.
Message headline(const DryRun& run);
Message verdict_of(const DryRun& run);
Messages findings_of(const DryRun& run);
std::vector<Row> breakdown_of(const DryRun& run);
Messages advice_of(const DryRun& run);
Messages notes_of(const DryRun& run);

struct TitledTable {
  Message title;
  std::vector<Row> rows;
};

// The largest tensors, the slowest modules and the synchronisations, where there are any.
std::vector<TitledTable> tables_of(const DryRun& run);

}  // namespace meshplan
