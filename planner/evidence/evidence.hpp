// What logs, profiler traces and memory snapshots show of a job. It holds figures, and none of a log's text.
#pragma once

#include <filesystem>
#include <map>

#include "base/documents/document.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan {

// What the last frames before an error were doing.
enum class FailingCode : std::uint8_t { unknown, loss, attention, optimizer, loading };

// The figures that an out-of-memory message gives, if any.
struct FailedAllocation {
  Origin origin;
  FailingCode code = FailingCode::unknown;
  Bytes asked;
  Bytes capacity;
  Bytes free;
  Bytes allocated;
  Bytes unallocated;             // The allocator holds this too.
  std::optional<Bytes> own;      // The process holds this in all.
  std::optional<Bytes> allowed;  // The job has capped itself at this.
};

struct Interval {
  Seconds start;
  Seconds end;
};

// These add up to a step.
struct StepParts {
  Seconds compute;
  Seconds exposed_communication;
  Seconds idle;

  [[nodiscard]] Seconds total() const { return compute + exposed_communication + idle; }
};

// When a GPU computes and communicates, from the start of a step.
struct StepActivity {
  std::vector<Interval> compute;
  std::vector<Interval> communication;
};

// Each time is the mean for a step.
struct TracedRank {
  Count rank = 0;
  Count steps = 0;  // It is 0 where the trace marks none, and then counts as one.
  StepParts parts;
  Seconds idle_in_loader;
  Seconds idle_between_launches;
  Seconds unfused_softmax;  // Attention took this in a kernel of its own.
  StepActivity last_step;
};

// The samples of nvidia-smi in which one GPU was busy.
struct GpuSamples {
  Count busy = 0;
  Count slowed = 0;
};

// The later ones are the more exact.
enum class StepSource : std::uint8_t { progress_bar, whole_run, timestamps, reported };
constexpr auto enum_names(StepSource /*tag*/) {
  return names("progress_bar", "whole_run", "timestamps", "reported");
}

struct JobEvidence {
  std::vector<std::string> files;
  Messages notes;
  std::string device;  // The driver names the GPU so.
  Value printed_job;   // It has the keys of a job that the logs print.

  EnumMap<StepSource, std::vector<Seconds>> step_times;
  std::vector<TracedRank> traces;
  std::vector<Timing> timings;

  std::optional<Bytes> peak_allocated;
  std::optional<Bytes> peak_reserved;
  Bytes made_in_forward;  // A snapshot's peak has this much from the forward pass.
  bool would_show_oom = false;
  std::optional<FailedAllocation> failure;  // It is the first that has figures.

  // Each is the first line that shows it.
  std::optional<Origin> host_oom;
  std::optional<Origin> sigkill;
  std::optional<Origin> time_limit;
  std::optional<Origin> sockets;
  std::optional<Origin> only_sockets;  // NCCL found no other network, which one node does not need.
  std::optional<Origin> allocator_retries;
  std::optional<Origin> attention_fallback;
  std::map<std::string, GpuSamples> gpus;

  // The mean over the traces, or else the median of the logs' most exact source.
  [[nodiscard]] std::optional<Seconds> step() const;
  [[nodiscard]] std::optional<StepParts> parts() const;
  [[nodiscard]] std::optional<bool> oom() const;
};

// Adds a file, a folder's files, or for "-" standard input. It returns false where none is evidence, and
// refuses what is past a limit.
bool read_evidence(const std::filesystem::path& path, JobEvidence& evidence);

}  // namespace meshplan
