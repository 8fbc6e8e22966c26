#include "sim/cost/decoding.hpp"

#include <algorithm>
#include <cmath>

#include "sim/cost/collectives.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// Assumed: an engine replays its kernels from a CUDA graph, but schedules and samples for this long each
// token.
constexpr Seconds kEngineStep = 2 * kMillisecond;
// transformers' DynamicCache appends by concatenation, so it reads and writes the cache before attention
// does.
constexpr double kConcatenatedPasses = 3;
// Each of a layer's two branches ends in an all-reduce.
constexpr double kReductionsPerLayer = 2;

// The model as vLLM holds it: frozen, in 16 bits or as it was quantised, with every kernel fused.
Workload engine_of(const Workload& trainer) {
  const Recipe& recipe = trainer.recipe;
  const Count tp = recipe.rollout.tp.value_or(1);
  Workload engine{
      .task = std::make_shared<Task>(
          Task{{{trainer.task->modules.front().architecture, false}}, {{0, PhaseKind::infer}}}),
      .recipe = {.precision =
                     working_dtype(recipe.precision) == Dtype::fp16 ? Precision::fp16 : Precision::bf16,
                 .lora = {.quantize_experts = quantises_experts(recipe.lora, trainer.stack, trainer.model())},
                 .image = recipe.image},
      .stack = {.attention = AttentionKind::flash3,
                .fused_kernels = true,
                .plain_loss_kernel = LossKernel::streaming,
                .packs_projections = true,
                .logits_dtype = FloatWidth::fp32},
      .layout = {.tp = tp, .expert_tp = tp},
      .gpus = tp};
  engine.stack.fuses.values.fill(true);
  if (storage_of(trainer).quantises()) engine.recipe.base_dtype = recipe.base_dtype.value_or(BaseDtype::nf4);
  return engine;
}

// The trained model whole on one GPU, under torch.no_grad().
Workload generating(Workload trainer) {
  trainer.task = std::make_shared<Task>(Task{{trainer.task->modules.front()}, {{0, PhaseKind::infer}}});
  trainer.recipe.task = TaskKind::sft;
  trainer.recipe.rollout = {};
  trainer.stack.fused_loss = false;
  trainer.layout = {};
  trainer.gpus = 1;
  return trainer;
}

// An expert that gets less than a token is read only in the steps that route one to it.
Gemm touched(Gemm gemm) {
  if (gemm.batch == 1) return gemm;
  const double share = 1 - std::exp(-gemm.m);
  gemm.batch = std::max(1.0, gemm.batch * share);
  gemm.launches = std::min(gemm.launches, static_cast<Count>(std::ceil(gemm.batch)));
  return gemm;
}

struct Kernels {
  Seconds device;
  double launches = 0;
};

// Those of the forward of blocks [0, end).
Kernels kernels_of(const ModelWork& work, std::size_t end, const Gpu& gpu) {
  std::vector<Kernels> kinds;
  for (const BlockWork& block : work.kinds) {
    Kernels& sum = kinds.emplace_back();
    const auto add = [&](const auto& kernel) {
      if constexpr (requires { kernel.launches; }) {
        sum.device += kernel_time(kernel, gpu);
        sum.launches += real(kernel.launches);
      }
    };
    for (const StreamOp& op : block.forward) {
      const auto* gemm = std::get_if<Gemm>(&op);
      std::visit(add, gemm != nullptr ? StreamOp(touched(*gemm)) : op);
    }
  }
  Kernels all;
  for (const int kind : std::span(work.blocks).first(end)) {
    all.device += kinds[kind].device;
    all.launches += kinds[kind].launches;
  }
  return all;
}

}  // namespace

Decoder::Decoder(const Workload& trainer, const Cluster& cluster, ByteRate network_rate)
    : workload_(trainer.recipe.rollout.engine == RolloutEngine::transformers ? generating(trainer)
                                                                             : engine_of(trainer)),
      node_(cluster.node),
      route_(route_of(cluster, Group{std::min(workload_.gpus, cluster.gpus), 1}, network_rate)),
      in_trainer_(trainer.recipe.rollout.engine == RolloutEngine::transformers) {
  const ModelWork one = work(1, 1);
  const ParameterShard all = one.shards().total();
  weights_ = all.frozen + all.trainable * storage_of(workload_).gathered;
  for (const int kind : one.blocks) {
    for (const Parameter& parameter : one.kinds[kind].parameters) tensors_ += parameter.stack;
  }
}

ModelWork Decoder::work(double sequences, Count tokens) const {
  Workload shaped = workload_;
  shaped.layout.micro_batch = std::max<Count>(1, std::llround(sequences));
  shaped.recipe.seq_len = tokens;
  return work_of(shaped);
}

Bytes Decoder::cache(double tokens) const {
  const Architecture& model = workload_.model();
  double elements = 0;
  for (const int kind : model.blocks) {
    if (Architecture::is_in_tower(model.kinds[kind])) continue;
    for (const Part& part : model.kinds[kind].parts) {
      const auto* attention = std::get_if<Attention>(&part);
      if (attention == nullptr) continue;
      // Every rank holds a latent cache whole, and at least one head of any other.
      const double share = attention->latent ? 1
                                             : real(ceil_div(attention->kv_heads, workload_.layout.tp)) /
                                                   real(attention->kv_heads);
      elements += share * attention->cached(tokens);
    }
  }
  // Keys are rotated in the stream's dtype, and values stay as their product made them.
  const Storage storage = storage_of(workload_);
  return elements * (storage.residual + storage.activation) / 2;
}

Bytes Decoder::prefill_scratch(double prompts, Count tokens) const {
  const ModelWork all = work(prompts, tokens);
  Bytes most;
  for (const int kind : std::span(all.blocks).first(all.blocks.size() - 1))
    most = std::max(most, all.kinds[kind].footprint.forward_peak.total());
  return most;
}

Seconds Decoder::reductions(double tokens) const {
  if (route_.ranks == 1) return {};
  const Architecture& model = workload_.model();
  const Bytes stream = tokens * real(model.hidden) * size_of(Dtype::bf16);
  return kReductionsPerLayer * real(model.layers()) *
         collective_cost(Collective::all_reduce, stream, route_, node_.gpu).duration;
}

Seconds Decoder::prefill(double prompts, Count tokens) const {
  const ModelWork all = work(prompts, tokens);
  // Only a prompt's last token goes through the head.
  return kernels_of(all, all.blocks.size() - 1, node_.gpu).device + reductions(prompts * real(tokens));
}

Seconds Decoder::step(double sequences, double context) const {
  const ModelWork all = work(sequences, 1);
  const Kernels kernels = kernels_of(all, all.blocks.size(), node_.gpu);
  const Bytes read = sequences * cache(context) * (in_trainer_ ? kConcatenatedPasses : 1);
  const Seconds device = kernels.device + kernel_time(Pointwise{read, 0}, node_.gpu) + reductions(sequences);
  if (!in_trainer_) return device + node_.host_slowdown * kEngineStep;
  return std::max(device, node_.host_slowdown * kernels.launches * workload_.stack.launch);
}

}  // namespace meshplan
