// How the software does a job. A framework's profile and that of its data parallelism set every switch, and a
// job may override some. A new switch is a member of `Stack` and a row of `visit_switches`.
#pragma once

#include "base/documents/fields.hpp"
#include "base/messages/stack.hpp"
#include "base/partial.hpp"
#include "model/arch/limits.hpp"
#include "model/training/layout.hpp"
#include "model/training/recipe.hpp"

namespace meshplan {

// `bf16` stands for either 16-bit type.
enum class FloatWidth : std::uint8_t { fp32, bf16 };
constexpr auto enum_names(FloatWidth /*tag*/) { return names("fp32", "bf16"); }

// Which processes of a node hold the whole model in host memory while it is read or made.
enum class Loading : std::uint8_t { each_rank, one_rank, shards };
constexpr auto enum_names(Loading /*tag*/) { return names("each-rank", "one-rank", "shards"); }

// Where mixed precision keeps its fp32 weights.
enum class MasterWeights : std::uint8_t {
  autocast,  // They are the model's weights, and are cast at every use.
  copy,      // The optimizer has them, beside a 16-bit model.
  shards,    // They are the shards, and are cast when gathered.
};
constexpr auto enum_names(MasterWeights /*tag*/) { return names("autocast", "copy", "shards"); }

enum class GradientStore : std::uint8_t {
  fresh,   // Backward makes them, and they are dropped after the step.
  buffer,  // Backward makes them, and adds them into a resident buffer.
  fused,   // The product itself accumulates them into a resident buffer.
};
constexpr auto enum_names(GradientStore /*tag*/) { return names("fresh", "buffer", "fused"); }

enum class TensorParallelKind : std::uint8_t {
  plain,      // Collectives block, and a gathered input is saved whole.
  async,      // Backward overlaps them with the weight gradient, and gathers its input again.
  pipelined,  // With sequence parallelism, every collective also runs under its own product.
};
constexpr auto enum_names(TensorParallelKind /*tag*/) { return names("plain", "async", "pipelined"); }

enum class LossKernel : std::uint8_t {
  upcast,     // It holds fp32 logits, their log-softmax and two fp32 gradients.
  in_place,   // The softmax overwrites one fp32 copy, and its gradient overwrites that.
  streaming,  // It reads the 16-bit logits and overwrites them with their gradient.
  chunked,    // It is fused with the projection, and takes a few rows at a time.
  tiled,  // It is fused too, but takes a tile of rows and columns at a time, and projects again in backward.
  deferred,  // Backward alone projects, some rows at a time. Under tensor parallelism it is `streaming`.
};
constexpr auto enum_names(LossKernel /*tag*/) {
  return names("upcast", "in-place", "streaming", "chunked", "tiled", "deferred");
}

// The deferred loss takes this many rows at a time, which keeps its products at their full rate.
inline constexpr Count kDeferredLossRows = 2048;

// Kernels that a framework may lack even when it fuses the rest.
enum class Fusion : std::uint8_t { norm, rope, gate, softmax, lora };
constexpr auto enum_names(Fusion /*tag*/) { return names("norm", "rope", "gate", "softmax", "lora"); }

// `foreach` is a kernel for each operation of the update.
enum class OptimizerImpl : std::uint8_t { fused, foreach };
constexpr auto enum_names(OptimizerImpl /*tag*/) { return names("fused", "foreach"); }

enum class Allocator : std::uint8_t { native, expandable };
constexpr auto enum_names(Allocator /*tag*/) { return names("native", "expandable"); }

// What FSDP does with a reference model or a teacher.
enum class FrozenSharding : std::uint8_t {
  blocks,    // It is gathered block by block.
  one_unit,  // It is sharded, but gathered all at once.
  none,      // Every rank holds all of it.
};
constexpr auto enum_names(FrozenSharding /*tag*/) { return names("blocks", "one-unit", "none"); }

enum class Dispatcher : std::uint8_t { all_to_all, deepep };
constexpr auto enum_names(Dispatcher /*tag*/) { return names("all-to-all", "deepep"); }

enum class Routing : std::uint8_t { balanced, learned };
constexpr auto enum_names(Routing /*tag*/) { return names("balanced", "learned"); }

// How offload pins what travels to and from the host. PyTorch rounds each pinned buffer up to a power of two.
enum class Pinning : std::uint8_t {
  exact,    // It takes no more than it needs.
  flat,     // Each kind of state is one buffer, and 16-bit gradients have one too.
  tensors,  // Each parameter has buffers of its own.
};
constexpr auto enum_names(Pinning /*tag*/) { return names("exact", "flat", "tensors"); }

enum class StageSplit : std::uint8_t {
  even,    // Layers that do not divide are refused.
  uneven,  // Stages are as even as they can be.
  cost,    // Stages have equal FLOPs, so the head displaces layers.
};
constexpr auto enum_names(StageSplit /*tag*/) { return names("even", "uneven", "cost"); }

struct Stack {
  // Kernels.
  AttentionKind attention = AttentionKind::flash2;
  bool fused_kernels = false;
  bool fused_loss = false;
  EnumMap<Fusion, bool> unfused;
  EnumMap<Fusion, bool> fuses;  // These are all the others.
  bool model_kernels = true;
  bool attention_mask = false;
  bool masks_padding = false;  // It is handed one wherever a micro-batch has padding.
  LossKernel plain_loss_kernel = LossKernel::upcast;
  LossKernel fused_loss_kernel = LossKernel::chunked;
  bool packs_projections = false;  // q, k and v are one product, and so are gate and up.
  bool skips_dropout = false;
  bool foreach_optimizer = false;  // It is the default, unless kernels are fused.
  OptimizerImpl optimizer_impl = OptimizerImpl::fused;
  bool reentrant = false;            // Checkpoints are PyTorch's reentrant ones.
  bool offload_activations = false;  // The inputs that checkpoints keep wait in host memory.
  EnumMap<Submodule, bool> recompute_modules;
  bool keeps_every_product = false;  // Selective recomputation keeps them all, and not every other one.
  // A compiler sees the whole step. It plans memory with no caching allocator, and reruns only what is read.
  bool whole_graph = false;
  // The host holds the weights and updates them. The device has the activations of one sample at a time.
  bool streams_weights = false;
  bool pads_vocabulary = false;  // The head's product is aligned, whatever the vocabulary.
  bool launch_blocking = false;
  double pointwise_efficiency = 1;  // This is a share of the GPU's streaming rate.

  // Dtypes. Those without a value follow the precision and the strategy.
  bool autocast = false;
  std::optional<FloatWidth> grad_dtype;
  std::optional<FloatWidth> moment_dtype;
  std::optional<FloatWidth> adapter_dtype;
  std::optional<FloatWidth> logits_dtype;
  bool fp8_param_gather = false;

  // Adapters.
  bool peft = false;  // Adapters take their input through fp32, and QLoRA raises unquantised weights to it.
  bool wide_adapters = false;      // Adapters are held in fp32 in any precision, as PEFT has done since 0.12.
  bool skips_kbit_upcast = false;  // QLoRA leaves unquantised weights in 16 bits after all.
  bool narrows_qlora_adapters = false;  // It also casts its adapters to 16 bits.
  bool narrows_zero3_adapters = false;
  bool quantises_whole =
      false;                  // Each rank quantises the whole model on its device, and only then shards it.
  bool lora_kernels = false;  // Adapters have kernels of their own, whatever else is fused.

  // Experts.
  bool fused_experts =
      false;  // A layer's experts are two tensors: PEFT adapts them, bitsandbytes skips them.
  bool weighs_in_activation = false;  // Routing weights are applied there, so no expert's output is saved.
  Dispatcher dispatcher = Dispatcher::all_to_all;
  Routing routing = Routing::balanced;

  // Tasks.
  FrozenSharding reference_sharding = FrozenSharding::blocks;
  FrozenSharding teacher_sharding = FrozenSharding::blocks;
  bool narrows_reference = false;     // A reference is loaded in 16 bits, and not as the trained model is.
  bool recomputes_log_probs = false;  // The trainer scores a rollout once before it trains on it.
  bool engine_sleeps = false;         // A colocated engine gives its memory back while the model trains.
  bool offloads_for_rollout = false;  // The trainer's state waits on the host while the engine runs.
  double engine_share = 0.5;          // It is the default of a colocated engine's gpu_memory_utilization.

  // The run.
  std::optional<Batching> batching;  // This is the default, where the job names the framework.
  bool only_pads_pairs = false;
  bool keeps_pair_logits = false;   // DPO holds the fp32 logits beside their log-softmax.
  bool scores_completions = false;  // After a rollout, the head runs on the completions' tokens alone.
  Count eval_batch = 0;             // At 0 it is the micro-batch.
  Count loader_workers = 0;         // Each rank has this many.
  bool compiles = false;            // Its fused kernels are torch.compile's, which the first step waits for.

  // Model parallelism.
  bool tp_overlap = false;
  bool gather_logits = false;
  TensorParallelKind tensor_parallel = TensorParallelKind::plain;
  StageSplit stage_split = StageSplit::even;
  bool scatters_messages = false;   // Each tp rank sends its share of a pipeline message.
  bool pair_communicators = false;  // Each direction to each neighbouring stage has a communicator.
  bool holds_messages = false;      // A stage keeps a receive buffer for every micro-batch.
  bool retains_graph = false;       // A split backward keeps all that forward saved for its second half.
  // Where a collective's buffers are reused only once the device has caught up, the allocator cannot get this
  // share of them back when it must.
  double recorded_share = 0;

  // Data parallelism. The counts are in elements.
  MasterWeights master = MasterWeights::autocast;
  GradientStore gradients = GradientStore::fresh;
  FloatWidth reduce_dtype = FloatWidth::fp32;
  FloatWidth fp16_reduce_dtype = FloatWidth::fp32;  // It replaces `reduce_dtype` in fp16-mixed.
  bool overlap = true;
  Count bucket = 0;            // A bucket is closed once it holds this many.
  Count bucket_per_rank = 0;   // Or this many for each rank of the group, if that is more.
  Count staging = 0;           // Gradients are copied through a resident buffer of this size.
  Count upcast = 0;            // The optimizer raises at most this many 16-bit gradients to fp32 at once.
  Count live = 0;              // This many are gathered at any time, unless one block needs more.
  Count prefetch = 0;          // The weights of this many blocks are fetched ahead.
  bool flattens = false;       // The gradients are copied into one tensor before they are raised to fp32.
  bool placeholders = false;   // A product that accumulates in place still hands autograd an empty gradient.
  bool keeps_narrow = false;   // 16-bit gradients stay whole beside a buffer of fp32 ones.
  bool reduces_whole = false;  // Every rank gets the whole sum of a bucket, and keeps its own part.
  bool lone_bucket = false;    // All gradients pass through one bucket of `staging` elements.
  bool saves_frozen_inputs = false;  // Its own linear function saves an input that no gradient needs.
  bool root_unit = false;            // The embedding and the head stay gathered from forward to backward.
  bool wraps_as_accelerate = false;  // FSDP2 gives an untied embedding and head a unit each, and FSDP1 does
                                     // not prefetch in backward.
  bool copies_out = false;           // Gathered weights are copied out of the collective's buffer.
  Loading loading = Loading::shards;
  Pinning pinning = Pinning::exact;
  bool saves_whole = false;  // One rank copies the whole model to the host to save it.
  Count fsdp_version = 2;
  bool sync_each_batch = true;        // Without it, FSDP keeps gradients whole until the last micro-batch.
  bool reshard_after_forward = true;  // Without it, FSDP keeps a block's weights gathered for backward.

  // The host's time for each kernel, collective, parameter tensor in a pass, micro-batch and step.
  Seconds launch;
  Seconds collective_launch;
  Seconds hook;
  Seconds routing_overhead;  // Each pass of a layer with experts takes it, to size and place their groups.
  Seconds micro_batch_overhead;
  Seconds step_overhead;

  // A replay of the step finds what the allocator wastes. These shares stand for the
  // tensors and streams that the replay does not know.
  Allocator allocator = Allocator::native;
  double fragmentation =
      0;  // This share of logits, temporaries and buffers is neither reused nor given back.
  double saved_fragmentation =
      0;               // Nor is this share of saved activations, which repeat in size and pack better.
  double caching = 0;  // This share of all that a step allocates is also held while there is room.

  bool operator==(const Stack&) const = default;
};

// The two kinds of profile. One framework hands its strategies to different libraries. A switch that follows
// from others is in neither.
enum class StackProfile : std::uint8_t { framework, data_parallel, derived };

struct Switch {
  std::string_view name;  // Its key in the profile, and in the job if it has `help`.
  StackProfile profile = StackProfile::framework;
  bool required = false;
  Range range = kNotNegative;
  Seconds unit = kMicrosecond;        // It applies to a time.
  const MessageKind* help = nullptr;  // With one, a job may set the switch.
  std::string_view section = "training";
};

// A switch that a job may set under `stack`.
constexpr Switch stack_key(std::string_view name, StackProfile profile, const MessageKind& help,
                           Range range = kNotNegative) {
  return {.name = name, .profile = profile, .range = range, .help = &help, .section = "stack"};
}

// Calls `row(member, Switch)` for every switch. Profiles, job keys and the worker's request all follow it.
template <class Row>
void visit_switches(Row row) {
  using enum StackProfile;
  constexpr bool kRequired = true;
  row(&Stack::attention, Switch{"attention", framework, kRequired, {}, {}, &msg::help_attention});
  row(&Stack::fused_loss, Switch{"fused_loss", framework, kRequired, {}, {}, &msg::help_fused_loss});
  row(&Stack::fused_kernels, Switch{"fused_kernels", framework, kRequired, {}, {}, &msg::help_fused_kernels});
  row(&Stack::overlap, Switch{"overlap", data_parallel, kRequired, {}, {}, &msg::help_overlap});
  row(&Stack::reduce_dtype,
      Switch{"reduce_dtype", data_parallel, kRequired, {}, {}, &msg::help_reduce_dtype});
  row(&Stack::loading, Switch{"loading", data_parallel, !kRequired, {}, {}, &msg::help_loading});
  row(&Stack::allocator, Switch{"allocator", framework, !kRequired, {}, {}, &msg::help_allocator});
  row(&Stack::optimizer_impl, stack_key("optimizer_impl", derived, msg::help_optimizer_impl));
  row(&Stack::autocast, stack_key("autocast", framework, msg::help_autocast));
  row(&Stack::grad_dtype, stack_key("grad_dtype", derived, msg::help_grad_dtype));
  row(&Stack::moment_dtype, stack_key("moment_dtype", derived, msg::help_moment_dtype));
  row(&Stack::adapter_dtype, stack_key("adapter_dtype", derived, msg::help_adapter_dtype));
  row(&Stack::logits_dtype, stack_key("logits_dtype", derived, msg::help_logits_dtype));
  row(&Stack::fsdp_version, stack_key("fsdp_version", framework, msg::help_fsdp_version, {1, 2}));
  row(&Stack::sync_each_batch, stack_key("sync_each_batch", framework, msg::help_sync_each_batch));
  row(&Stack::reshard_after_forward,
      stack_key("reshard_after_forward", derived, msg::help_reshard_after_forward));
  row(&Stack::reentrant, stack_key("reentrant", derived, msg::help_reentrant));
  row(&Stack::gather_logits, stack_key("gather_logits", framework, msg::help_gather_logits));
  row(&Stack::tp_overlap, stack_key("tp_overlap", derived, msg::help_tp_overlap));
  row(&Stack::attention_mask, stack_key("attention_mask", framework, msg::help_attention_mask));
  row(&Stack::masks_padding, stack_key("masks_padding", framework, msg::help_masks_padding));
  row(&Stack::batching, Switch{"batching", framework});
  row(&Stack::eval_batch,
      Switch{"eval_batch", framework, !kRequired, or_zero(kBatchRange), {}, &msg::help_eval_batch});
  row(&Stack::only_pads_pairs, Switch{"only_pads_pairs", framework});
  row(&Stack::scores_completions, Switch{"scores_completions", framework});
  row(&Stack::wraps_as_accelerate, Switch{"wraps_as_accelerate", framework});
  row(&Stack::compiles, Switch{"compiles", framework});
  row(&Stack::fuses, stack_key("fuses", derived, msg::help_fuses));
  row(&Stack::model_kernels, stack_key("model_kernels", framework, msg::help_model_kernels));
  row(&Stack::dispatcher, stack_key("dispatcher", framework, msg::help_dispatcher));
  row(&Stack::routing, stack_key("routing", framework, msg::help_routing));
  row(&Stack::fp8_param_gather, stack_key("fp8_param_gather", framework, msg::help_fp8_param_gather));
  row(&Stack::launch_blocking, stack_key("launch_blocking", derived, msg::help_launch_blocking));
  row(&Stack::loader_workers, stack_key("loader_workers", framework, msg::help_loader_workers, {0, 1024}));
  row(&Stack::recompute_modules,
      Switch{"recompute_modules", derived, !kRequired, {}, {}, &msg::help_recompute_modules, "layout"});
  row(&Stack::engine_sleeps, stack_key("engine_sleeps", framework, msg::help_engine_sleeps));
  row(&Stack::offloads_for_rollout,
      stack_key("offloads_for_rollout", framework, msg::help_offloads_for_rollout));
  row(&Stack::offload_activations,
      Switch{"offload_activations", framework, !kRequired, {}, {}, &msg::help_offload_activations, "layout"});
  row(&Stack::wide_adapters, Switch{"wide_adapters", framework});
  row(&Stack::skips_kbit_upcast, Switch{"skips_kbit_upcast", framework});
  row(&Stack::narrows_qlora_adapters, Switch{"narrows_qlora_adapters", framework});
  row(&Stack::narrows_zero3_adapters, Switch{"narrows_zero3_adapters", framework});
  row(&Stack::quantises_whole, Switch{"quantises_whole", framework});
  row(&Stack::lora_kernels, Switch{"lora_kernels", framework});
  row(&Stack::fused_experts, Switch{"fused_experts", framework});
  row(&Stack::reference_sharding, Switch{"reference_sharding", framework});
  row(&Stack::teacher_sharding, Switch{"teacher_sharding", framework});
  row(&Stack::narrows_reference, Switch{"narrows_reference", framework});
  row(&Stack::recomputes_log_probs, Switch{"recomputes_log_probs", framework});
  row(&Stack::engine_share, Switch{"engine_share", framework, !kRequired, kShare});
  row(&Stack::weighs_in_activation, Switch{"weighs_in_activation", framework});
  row(&Stack::pads_vocabulary, Switch{"pads_vocabulary", framework});
  row(&Stack::pair_communicators, Switch{"pair_communicators", framework});
  row(&Stack::holds_messages, Switch{"holds_messages", framework});
  row(&Stack::retains_graph, Switch{"retains_graph", framework});
  row(&Stack::keeps_every_product, Switch{"keeps_every_product", framework});
  row(&Stack::whole_graph, Switch{"whole_graph", framework});
  row(&Stack::streams_weights, Switch{"streams_weights", framework});
  row(&Stack::keeps_narrow, Switch{"keeps_narrow", data_parallel});
  row(&Stack::reduces_whole, Switch{"reduces_whole", data_parallel});
  row(&Stack::keeps_pair_logits, Switch{"keeps_pair_logits", framework});
  row(&Stack::lone_bucket, Switch{"lone_bucket", data_parallel});
  row(&Stack::saves_frozen_inputs, Switch{"saves_frozen_inputs", data_parallel});
  row(&Stack::pinning, Switch{"pinning", data_parallel});
  row(&Stack::saves_whole, Switch{"saves_whole", data_parallel});
  row(&Stack::unfused, Switch{"unfused", framework});
  row(&Stack::plain_loss_kernel, Switch{"plain_loss_kernel", framework, kRequired});
  row(&Stack::fused_loss_kernel,
      Switch{"fused_loss_kernel", framework, kRequired, {}, {}, &msg::help_fused_loss_kernel, "stack"});
  row(&Stack::packs_projections, Switch{"packs_projections", framework, kRequired});
  row(&Stack::skips_dropout, Switch{"skips_dropout", framework});
  row(&Stack::peft, Switch{"peft", framework});
  row(&Stack::foreach_optimizer, Switch{"foreach_optimizer", framework});
  row(&Stack::pointwise_efficiency, Switch{"pointwise_efficiency", framework, kRequired, kShare});
  row(&Stack::tensor_parallel, Switch{"tensor_parallel", framework, kRequired});
  row(&Stack::stage_split, Switch{"stage_split", framework, kRequired});
  row(&Stack::scatters_messages, Switch{"scatters_messages", framework});
  row(&Stack::recorded_share, Switch{"recorded_share", framework, !kRequired, {0, 1}});
  row(&Stack::master, Switch{"master", data_parallel, kRequired});
  row(&Stack::gradients, Switch{"gradients", data_parallel, kRequired});
  row(&Stack::fp16_reduce_dtype, Switch{"fp16_reduce_dtype", data_parallel});
  row(&Stack::bucket, Switch{"bucket", data_parallel});
  row(&Stack::bucket_per_rank, Switch{"bucket_per_rank", data_parallel});
  row(&Stack::staging, Switch{"staging", data_parallel});
  row(&Stack::upcast, Switch{"upcast", data_parallel});
  row(&Stack::live, Switch{"live", data_parallel});
  row(&Stack::prefetch, Switch{"prefetch", data_parallel});
  row(&Stack::flattens, Switch{"flattens", data_parallel});
  row(&Stack::placeholders, Switch{"placeholders", data_parallel});
  row(&Stack::root_unit, Switch{"root_unit", data_parallel});
  row(&Stack::copies_out, Switch{"copies_out", data_parallel});
  row(&Stack::hook, Switch{"hook_us", data_parallel, kRequired});
  row(&Stack::routing_overhead, Switch{"routing_us", framework});
  row(&Stack::launch, Switch{"launch_us", framework, kRequired});
  row(&Stack::collective_launch, Switch{"collective_launch_us", framework, kRequired});
  row(&Stack::micro_batch_overhead,
      Switch{"micro_batch_overhead_ms", framework, kRequired, kNotNegative, kMillisecond});
  row(&Stack::step_overhead, Switch{"step_overhead_ms", framework, kRequired, kNotNegative, kMillisecond});
  row(&Stack::fragmentation, Switch{"fragmentation", framework, kRequired, {0, 1}});
  row(&Stack::saved_fragmentation, Switch{"saved_fragmentation", framework, !kRequired, {0, 1}});
  row(&Stack::caching, Switch{"caching", framework, kRequired, {0, 2}});
}

// The switches that a job sets.
using StackChoices = Partial<Stack>;

// The keys that a kind of profile may hold.
std::vector<std::string_view> switch_names(StackProfile profile);

// `stack` with the switches that one profile sets.
Stack read_switches(const Fields& fields, StackProfile profile, Stack stack);

// A profile's stack as it runs a recipe under a strategy, with a job's own choices on top.
Stack resolve(Stack stack, const Recipe& recipe, Strategy strategy, const StackChoices& choices);

}  // namespace meshplan
