// What `meshplan run` or `meshplan calibrate` hands a worker.
#pragma once

#include <string>

#include "model/lowering/program.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan {

enum class DeviceKind : std::uint8_t { cpu, cuda };
constexpr auto enum_names(DeviceKind /*tag*/) { return names("cpu", "cuda"); }

enum class Transport : std::uint8_t {
  gloo,
  nccl,
  rehearsal,  // One rank runs, with a local stand-in for each collective.
};
constexpr auto enum_names(Transport /*tag*/) { return names("gloo", "nccl", "rehearsal"); }

// Where a run saves, and what it goes on from. Without a folder it saves nothing.
struct CheckpointPlan {
  std::string folder;
  Count every = 0;  // At 0 it saves only when it ends.
  bool is_async = false;
  Count resumed_from = 0;  // The checkpoint has this many steps behind it.
};

// It is the same on every rank, and ranks whose requests differ refuse to start.
struct WorkerRequest {
  Workload workload;
  StepProgram program;
  DeviceKind device = DeviceKind::cpu;
  Transport transport = Transport::gloo;
  Count steps = 0;  // They count from the first step of all.
  std::uint64_t seed = 0;
  double learning_rate = 0;
  Seconds timeout;  // The worker stops after this long without progress.
  bool traces = false;
  CheckpointPlan checkpoints;
};

// A probe takes up to about this many times as long as the one before it in its series.
inline constexpr double kProbeGrowth = 4;

// Probes of one kind, from small to large. The worker stops where the next would overrun the series' time.
struct ProbeSeries {
  std::string label;
  std::vector<Probe> probes;
};

struct ProbeRequest {
  std::vector<ProbeSeries> series;
  DeviceKind device = DeviceKind::cpu;
  Transport transport = Transport::gloo;
  Count ranks = 1;
  Count ranks_per_node = 1;
  Seconds budget;
  Seconds timeout;  // The worker stops after this long without progress.
};

using Request = std::variant<WorkerRequest, ProbeRequest>;

// Where ranks meet: a file on one machine, which opens no port, or else a TCP store.
struct Rendezvous {
  std::string file;
  std::string host;
  int port = 0;
  bool serves = false;
};

// What differs between ranks or machines.
struct RankConfig {
  Count rank = 0;
  Count local_rank = 0;
  Count threads = 1;
  Bytes memory_limit;  // It limits a CPU process's tensors.
  bool shares_gpu = false;
  Rendezvous rendezvous;
  std::string data;  // It names a text file to train on.
  std::string dump;  // It names a file for the first step's weights and gradients.
};

// A line is JSON. Only a worker of the same build reads it, so the form is free to change.
std::string to_line(const Request& request);
std::string to_line(const RankConfig& config);
Request request_from(const std::string& line);
RankConfig rank_config_from(const std::string& line);

}  // namespace meshplan
