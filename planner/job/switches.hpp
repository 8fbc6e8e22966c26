// Switches of the stack that leave the training the same, and so are the planner's to turn on.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

bool is_recurrent(const Architecture& model);

// Whether the framework's own kernels know the model. If not, torch.compile has to fuse it.
bool has_kernels_for(const Architecture& model, const Framework& framework);

// Those that the framework has for this model, GPU and strategy, and that the job has off.
Switches switches_off(const Job& job, const Framework& framework, Strategy strategy);

// Those of them that the job leaves open.
Switches open_switches(const Job& job, const Framework& framework, Strategy strategy);

// Those that are on in the workload, though the job left them open.
Switches switches_of(const Job& job, const Workload& workload);

Job with_switches(Job job, const Switches& switches);

// Pins one switch off, also where another would bring it along.
Job without_switch(Job job, SearchedSwitch which);

// The keys that turn them on.
JobEdit edit_of(SearchedSwitch which);
JobEdits edits_of(const Switches& switches);

// What has to be installed for it, if anything.
std::string packages_for(SearchedSwitch which, const Job& job, const Framework& framework);

}  // namespace meshplan
