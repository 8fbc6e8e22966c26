// The job that existing configs describe. Nothing is fetched or run.
#pragma once

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

struct Imported {
  Value job;
  std::string tool;  // It is empty where no file is a trainer's.
  Messages assumed;
  Messages ignored;
  Messages not_understood;  // These may bear on memory or time.
  Messages missing;
};

// A folder stands for the files in it. `known` is a part of a job, and wins over the files. `variables` are
// as NAME=VALUE, for scripts. Refuses files that contradict each other, or of which none is a config.
Imported import_configs(const std::vector<std::string>& paths, const Value& known, const Catalogue& catalogue,
                        const std::vector<std::string>& variables = {});

}  // namespace meshplan
