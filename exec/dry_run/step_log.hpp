// One step of a script, from the virtual GPU's log: its operations, the lives of its tensors and its streams.
#pragma once

#include <limits>

#include "exec/dry_run/script_report.hpp"
#include "exec/virtual/records.hpp"

namespace meshplan {

// The position of a record in the log.
using Moment = std::size_t;
inline constexpr Moment kNoMoment = std::numeric_limits<Moment>::max();

// A block of the caching allocator, from its allocation to its release.
struct Allocation {
  Bytes size;
  Moment born = 0;
  Moment died = kNoMoment;
  std::size_t site = 0;
  std::size_t call = 0;
  const TensorShape* shape = nullptr;  // It is null for a workspace.
  std::optional<TimePart> phase;       // It has none until an operation makes or uses it.
  TimePart last_used_in = TimePart::forward;
  std::optional<MemoryPart> tag;  // The model or the optimizer is known to hold it.
  bool before_training = false;
  bool outlives_forward = true;
};

struct LoggedOperation {
  std::size_t site = 0;
  std::size_t call = 0;
  TimePart phase = TimePart::forward;
  Moment begin = 0;
  Moment end = 0;
  std::vector<std::size_t> reads;  // These two index the allocations.
  std::vector<std::size_t> writes;
  Count kernels = 0;  // Those of operations inside it are not counted.
  Bytes allocated;    // This is allocated when it ends.
};

// A kernel, a transfer, or something that orders streams.
struct StreamCall {
  virtual_gpu::Record record;
  std::size_t operation = 0;  // It was made in this one, or after it.
  bool is_inside = false;
};

struct Peaks {
  Moment moment = 0;  // Most was allocated then.
  Bytes resting;
  Bytes allocated;
  Bytes in_use;  // The segments that hold a live block, which the allocator cannot give back.
  Bytes reserved;
  Bytes overhead;  // The context and NCCL's buffers.
};

struct Step {
  std::vector<LoggedOperation> operations{{}};  // The first stands for what came before any.
  std::vector<StreamCall> calls;
  Peaks peaks;
};

struct StepLog {
  std::vector<Allocation> allocations;
  Count steps = 0;
  Step last;                                 // It is the last whole step, or the one that ran out of memory.
  Peaks highest;                             // These are of the whole run, with its start.
  std::optional<OutOfMemory> out_of_memory;  // No step was finished after it.
  Count recoveries = 0;                      // The script ran out this often, and went on to finish a step.
};

StepLog read_step_log(const ScriptReport& report);

// What the library refused in a log, if anything.
std::optional<virtual_gpu::Unsupported> refusal_in(const std::filesystem::path& log);

MemoryPart kind_of(const Allocation& allocation, const ScriptReport& report);

}  // namespace meshplan
