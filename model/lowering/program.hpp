// A training step as data: a list of actions for each pipeline stage.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/lowering/stages.hpp"
#include "model/lowering/step_work.hpp"

namespace meshplan {

// Parameters [first, end) of a block, as far as they belong to the bucket's group.
struct ParameterRange {
  int block = 0;
  int first = 0;
  int end = 0;
};

// Parameters that are gathered and reduced together. DDP's buckets are not blocks, so they name ranges.
struct Bucket {
  ParameterGroup group = ParameterGroup::dense;
  std::vector<ParameterRange> ranges;  // They are in the order in which backward finishes them.
  ParameterShard shard;
  bool tied = false;  // It is a table that the first and the last stage both hold.

  [[nodiscard]] int first_block() const { return ranges.back().block; }
  [[nodiscard]] int last_block() const { return ranges.front().block; }
};

enum class Purpose : std::uint8_t { gather, reduce, tie, upload, send, receive };
constexpr auto enum_names(Purpose /*tag*/) {
  return names("gather", "reduce", "tie", "upload", "send", "receive");
}

// Collectives that run one after another. It has none where every group is one rank, or for a receive, whose
// cost is the send's.
struct Transfer {
  Purpose purpose = Purpose::gather;
  int subject = 0;  // It is a bucket, or for send and receive a message.
  CommSequence comms;
};

// A message between stages is named by the pass whose input it is.
using P2PMessage = ScheduleAction;

enum class BufferKind : std::uint8_t {
  gathered_weights,
  block_gradients,
  reduce_input,
  gradient_shard,
  tied_gradient,
  cast_weights,
  message,
  update_scratch,
  whole_gradients,
  held_inputs,
  staging,
  gather_output,
};
constexpr auto enum_names(BufferKind /*tag*/) {
  return names("gathered-weights", "block-gradients", "reduce-input", "gradient-shard", "tied-gradient",
               "cast-weights", "message", "update-scratch", "whole-gradients", "held-inputs", "staging",
               "gather-output");
}

struct Buffer {
  BufferKind kind = BufferKind::gathered_weights;
  int subject = 0;  // It is the bucket, block or message that the buffer holds.
  Bytes bytes;
};

struct Compute {
  Pass pass = Pass::forward;
  GradientWrite write = GradientWrite::fresh;
  int block = 0;
  int micro_batch = 0;
  Gradients gradients = Gradients::both;
};

// A transfer may be started again once it has been waited for.
struct Start {
  int transfer = 0;
};
struct Wait {
  int transfer = 0;
};
struct Allocate {
  Buffer buffer;
};
struct Free {
  Buffer buffer;
};

// Every rank takes part in the gradient norm, so no stage updates before all have finished backward.
struct GradientNorm {};

using Action = std::variant<Compute, Start, Wait, Allocate, Free, Overhead, GradientNorm, Update>;

struct StageProgram {
  PersistentMemory persistent;
  std::vector<Bucket> buckets;
  std::vector<Transfer> transfers;
  std::vector<Action> actions;
};

struct StepProgram {
  std::vector<Chunk> chunks;  // These are the trained phase's.
  std::vector<P2PMessage> messages;
  std::vector<StageProgram> stages;
};

// For example, "forward block 3, micro-batch 0" or "start gather 2".
std::string describe(const Action& action, const StageProgram& stage);

// It has one action on each line.
std::string describe(const StepProgram& program);

}  // namespace meshplan
