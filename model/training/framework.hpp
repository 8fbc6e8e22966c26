// A framework is data: its profile picks among mechanisms, and no code branches on its name.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/documents/document.hpp"
#include "model/training/layout.hpp"
#include "model/training/recipe.hpp"

namespace meshplan {

// Where mixed precision keeps its fp32 weights.
enum class MasterWeights : std::uint8_t {
  autocast,  // they are the model's weights, cast at every use
  copy,      // in the optimizer, beside a 16-bit model
  shards,    // they are the shards, cast when gathered
};
constexpr auto enum_names(MasterWeights /*tag*/) { return names("autocast", "copy", "shards"); }

enum class GradientStore : std::uint8_t {
  fresh,   // made by backward and dropped after the step
  buffer,  // made by backward and added into a resident buffer
  fused,   // accumulated into a resident buffer by the product itself
};
constexpr auto enum_names(GradientStore /*tag*/) { return names("fresh", "buffer", "fused"); }

// One implementation of data parallelism, such as PyTorch's DDP or DeepSpeed's ZeRO-3.
struct DataParallel {
  std::string name;
  MasterWeights master = MasterWeights::autocast;
  GradientStore gradients = GradientStore::fresh;
  ReduceDtype reduce_dtype = ReduceDtype::fp32;       // the default in bf16-mixed and fp8
  ReduceDtype fp16_reduce_dtype = ReduceDtype::fp32;  // and in fp16-mixed
  bool overlap = true;                                // the default
  Count bucket = 0;                                   // elements, after which a bucket is closed
  Count bucket_per_rank = 0;                          // the same for each rank of the group, if more
  Count staging = 0;          // elements of a resident buffer that gradients are copied through
  Count upcast = 0;           // most 16-bit gradients that the optimizer raises to fp32 at once
  Count live = 0;             // elements that stay gathered, because they will be used again soon
  Count prefetch = 0;         // blocks whose weights are fetched ahead
  bool flattens = false;      // the gradients are copied into one tensor before they are raised to fp32
  bool placeholders = false;  // a product that accumulates in place still hands autograd an empty gradient
  Loading loading = Loading::shards;
  bool root_unit = false;   // the embedding and the head stay gathered from forward to backward
  bool copies_out = false;  // gathered weights are copied out of the collective's buffer
  Seconds hook;             // host time for each parameter tensor and pass
};

// A way to split the work beyond data parallelism.
enum class Parallelism : std::uint8_t { tp, pp, ring, ulysses, ep, expert_tp };
constexpr auto enum_names(Parallelism /*tag*/) {
  return names("tp", "pp", "ring", "ulysses", "ep", "expert_tp");
}

struct StrategySupport {
  bool runs = false;  // if not, `data_parallel` is a stand-in, for estimates
  DataParallel data_parallel;
  EnumMap<Parallelism, bool> with;
  EnumMap<Offload, bool> offload;
};

enum class TensorParallelKind : std::uint8_t {
  plain,      // blocking collectives; a gathered input is saved whole
  async,      // backward overlaps them with the weight gradient, and gathers its input again
  pipelined,  // with sequence parallelism, every collective also runs under its own product
};
constexpr auto enum_names(TensorParallelKind /*tag*/) { return names("plain", "async", "pipelined"); }

enum class LossKernel : std::uint8_t {
  upcast,     // fp32 logits, their log-softmax and two fp32 gradients
  in_place,   // one fp32 copy, overwritten by the softmax and then by its gradient
  streaming,  // reads the 16-bit logits and overwrites them with their gradient
  chunked,    // fused with the projection, a few rows at a time
};
constexpr auto enum_names(LossKernel /*tag*/) { return names("upcast", "in-place", "streaming", "chunked"); }

// Kernels that a framework may lack even when it fuses the rest.
enum class Fusion : std::uint8_t { gate, rope };
constexpr auto enum_names(Fusion /*tag*/) { return names("gate", "rope"); }

enum class StageSplit : std::uint8_t {
  even,    // refuses layers that do not divide
  uneven,  // as even as they go
  cost,    // by FLOPs, so that the head displaces layers
};
constexpr auto enum_names(StageSplit /*tag*/) { return names("even", "uneven", "cost"); }

struct Framework {
  std::string name;
  std::string covers;
  bool timed_in_runs = false;  // of the reference data
  bool trains_any_module = false;
  bool splits_any_context = false;    // windows, encoders and recurrent layers too
  EnumMap<Method, bool> offered_for;  // where the planner may turn to it unasked

  EnumMap<Strategy, StrategySupport> strategies;
  EnumMap<Schedule, bool> schedules;
  EnumMap<Recompute, bool> recompute;
  EnumMap<Method, bool> methods;
  EnumMap<Precision, bool> precisions;
  StageSplit stage_split = StageSplit::even;

  // Defaults for the recipe.
  AttentionKind attention = AttentionKind::flash2;
  bool fused_kernels = false;
  bool fused_loss = false;

  bool packs_projections = false;  // q, k and v are one product, and so are gate and up
  bool scatters_messages = false;  // each tp rank sends its share of a pipeline message
  bool peft =
      false;  // adapters take their input through fp32, and QLoRA raises all but the quantised weights to it
  bool skips_dropout = false;
  EnumMap<Fusion, bool> unfused;
  bool foreach_optimizer = false;  // unless kernels are fused, the update is one kernel for each operation
  bool records_streams =
      false;  // a collective's buffers are reused only once the device has caught up with the host
  TensorParallelKind tensor_parallel = TensorParallelKind::plain;
  LossKernel plain_loss_kernel = LossKernel::upcast;
  LossKernel fused_loss_kernel = LossKernel::chunked;
  double pointwise_efficiency = 1;  // of the GPU's streaming rate
  Seconds launch;                   // host time for each kernel
  Seconds collective_launch;
  Seconds micro_batch_overhead;
  Seconds step_overhead;
  // Shares of what a step allocates:
  double fragmentation = 0;  // what the allocator can neither reuse nor give back
  double caching = 0;        // what it also holds while there is room
};

std::vector<std::string> framework_names();

// The framework that a value names.
std::shared_ptr<const Framework> read_framework(const Value& name);

std::shared_ptr<const Framework> default_framework(bool for_transformers);
std::vector<std::shared_ptr<const Framework>> all_frameworks();

}  // namespace meshplan
