// What a worker hands back.
#pragma once

#include <string>

#include "model/lowering/timeline.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan {

// One rank's step.
struct RankSample {
  Count rank = 0;
  StageTimeline timeline;
  Bytes peak_allocated;
  Bytes peak_reserved;
  Bytes device;  // The driver reports this, and it is zero on a CPU.
  Bytes persistent;
};

struct StepSample {
  double loss = 0;
  double grad_norm = 0;
  std::vector<RankSample> ranks;  // Only rank 0 fills it.
};

// The worker runs on these. The last two are empty on a CPU.
struct Versions {
  std::string torch;
  std::string cuda;
  std::string nccl;
};

struct ProbeSample {
  Timing timing;
  double done = 0;  // This share of the request is done.
  Versions versions;
};

// Rank 0 reports each checkpoint once it is whole, or has been read.
struct CheckpointSample {
  Bytes size;
  Seconds time;
  Seconds pause;  // Training stopped for this long.
};

// A kernel of the worker's own, beside the same work in ATen.
struct KernelCheck {
  std::string name;
  std::string fault;  // Where there is one, ATen does the work instead.
  ByteRate rate;      // It is measured only on request.
};

// A worker writes one a line to this descriptor, since libraries print to the usual two.
inline constexpr int kEventDescriptor = 3;

struct Event {
  enum class Kind : std::uint8_t {
    pulse,
    step,
    probed,
    kernels,
    saved,
    resumed,
    done,
    failed,
  };

  Kind kind = Kind::pulse;
  StepSample step;
  std::string message;  // It is the fault, or the label of the probe's series.
  ProbeSample probe;
  CheckpointSample checkpoint;
  std::vector<KernelCheck> kernels;
};

std::string to_line(const RankSample& sample);
std::string to_line(const Event& event);
RankSample sample_from(const std::string& line);
Event event_from(const std::string& line);

// The steps of a run, summed up. The first step pays for warming up, and counts only if it is the only one.
class Measurement {
 public:
  void add(const StepSample& step);

  [[nodiscard]] bool empty() const { return steps.empty(); }

  // The step of median length, and its parts on the rank that idles least.
  [[nodiscard]] Seconds step() const;
  [[nodiscard]] const TimeParts& parts() const;

  std::vector<Seconds> steps;
  std::vector<double> losses;
  std::vector<double> grad_norms;
  Bytes peak_allocated;  // Each of these is from the rank where it is largest.
  Bytes peak_reserved;
  Bytes peak_device;
  Bytes persistent;
  std::vector<RankSample> last;

 private:
  [[nodiscard]] std::size_t median() const;

  std::vector<TimeParts> parts_;
};

}  // namespace meshplan
