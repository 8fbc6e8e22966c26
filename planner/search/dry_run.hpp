// What a user's script did on the virtual GPU, priced. docs/dry-run.md describes each figure.
#pragma once

#include "planner/search/plan.hpp"

namespace meshplan {

// Where in the script something happened. Any of these may be unknown, and is then empty.
struct Place {
  std::string module;  // Among several, `*` stands for an index.
  std::string line;
  std::string operation;
};

// Tensors that one line made, and that were live together.
struct TensorGroup {
  MemoryPart kind = MemoryPart::activations;
  Place place;
  std::string shape;  // It is empty where they differ.
  Count count = 0;
  Bytes bytes;
};

struct OutOfMemory {
  Bytes request;
  Bytes allocated;  // This much was allocated already.
  Place place;
  std::optional<TimePart> phase;  // It has none before the first forward pass.
  Count step = 1;
};

// What some of a step's operations took together.
struct TimeShare {
  Place place;
  Count count = 0;
  Seconds time;
};

struct MadeUpRead {
  std::string line;
  bool branches = false;
};

// One kernel or transfer of the step.
struct StreamSpan {
  Place place;
  TimePart part = TimePart::forward;
  int stream = 0;  // The default stream is 0.
  Seconds start;
  Seconds end;
  std::string shapes;
  Bytes allocated;
};

struct PricedStep {
  StepTime time;
  Flops flops;                              // These are one rank's, without recomputation.
  std::vector<TimeShare> modules;           // The slowest comes first, in all three.
  std::vector<TimeShare> unmodelled;        // They have no cost model, and are priced by their bytes.
  std::vector<TimeShare> synchronisations;  // The time is what the GPU idles after them.
  std::vector<StreamSpan> spans;
  EnumMap<Collective, Bytes> collectives;  // Each counts its whole tensor.
};

// What `plan` says of the job that was read off.
struct Advice {
  Job job;
  std::optional<Forecast> best;
  std::optional<Prediction> as_written;  // It is the planner's own, for the script's layout.
  JobEdits changes;
  std::vector<Remedy> remedies;  // These are offered when no layout fits.
};

struct DryRun {
  std::string command;
  std::string model;
  std::string torch;
  Cluster cluster;
  Count rank = 0;
  Count steps = 0;
  JobEdits job;  // It is what could be read off the script.
  Layout layout;
  Recipe recipe;
  Count micro_batches = 0;
  Count parameters = 0;
  Count trainable = 0;

  // After running out, these describe a second run with no limit on memory, if that got further.
  MemoryUse memory;
  Bytes saved;  // One micro-batch keeps this for backward.
  std::vector<TensorGroup> largest;
  std::optional<PricedStep> step;

  std::optional<OutOfMemory> out_of_memory;
  std::vector<MadeUpRead> made_up;
  std::optional<Advice> advice;
  Messages notes;

  [[nodiscard]] bool fits() const { return !out_of_memory; }
  [[nodiscard]] Count dp() const { return cluster.gpus / layout.gpus_per_replica(); }
};

}  // namespace meshplan
