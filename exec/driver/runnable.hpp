#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// The profile that describes the worker.
inline constexpr const char* kWorkerFramework = "meshplan";

// Refuses, by name, a model or recipe that the worker cannot run.
void require_runnable(const Job& job);

// The same for a key that the worker would leave out under this layout.
void require_honoured(const Job& job, const Layout& layout);

// Refuses what the worker has no kernels for on the device that is to run it.
void require_runnable_on(const Job& job, const Gpu& gpu);

}  // namespace meshplan
