// The job that existing configs describe. Nothing is fetched or run.
#pragma once

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

struct Imported {
  Value job;
  Messages assumed;
  Messages ignored;
  Messages missing;
};

// A folder stands for the files in it. `known` is a part of a job, and wins over the files. Refuses files
// that contradict each other, or of which none is a config.
Imported import_configs(const std::vector<std::string>& paths, const Value& known,
                        const Catalogue& catalogue);

}  // namespace meshplan
