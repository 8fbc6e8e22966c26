// Requests and events as JSON.
#include <nlohmann/json.hpp>

#include "model/protocol/measurement.hpp"
#include "model/protocol/request.hpp"

namespace nlohmann {

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

template <class... T>
struct adl_serializer<std::variant<T...>> {
  static void to_json(json& out, const std::variant<T...>& value) {
    std::visit([&](const auto& held) { out = json::array({value.index(), held}); }, value);
  }
  static void from_json(const json& in, std::variant<T...>& value) {
    using Reader = std::variant<T...> (*)(const json&);
    const std::array<Reader, sizeof...(T)> readers{
        [](const json& held) { return std::variant<T...>(held.get<T>()); }...};
    value = readers.at(in.at(0).get<std::size_t>())(in.at(1));
  }
};

// The worker's samples are all full length.
template <>
struct adl_serializer<std::shared_ptr<const meshplan::Batches>> {
  static void to_json(json& out, const std::shared_ptr<const meshplan::Batches>& /*batches*/) {
    out = nullptr;
  }
  static void from_json(const json& /*in*/, std::shared_ptr<const meshplan::Batches>& batches) {
    batches = nullptr;
  }
};

}  // namespace nlohmann

namespace meshplan {

using nlohmann::json;

template <class Tag>
void to_json(json& out, Quantity<Tag> quantity) {
  out = quantity.value();
}
template <class Tag>
void from_json(const json& in, Quantity<Tag>& quantity) {
  quantity = Quantity<Tag>(in.get<double>());
}
template <class E, class T>
void to_json(json& out, const EnumMap<E, T>& map) {
  out = map.values;
}
template <class E, class T>
void from_json(const json& in, EnumMap<E, T>& map) {
  in.get_to(map.values);
}

// A struct as the array of its members. The binding stops compiling if one is added and not listed.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type.
#define MESHPLAN_WIRE(Type, ...)                                                           \
  static void to_json(json& out, const Type& value) {                                      \
    const auto& [__VA_ARGS__] = value;                                                     \
    out = std::tie(__VA_ARGS__);                                                           \
  }                                                                                        \
  static void from_json(const json& in, Type& value) {                                     \
    auto& [__VA_ARGS__] = value;                                                           \
    std::apply([&, i = 0U](auto&... member) mutable { (in.at(i++).get_to(member), ...); }, \
               std::tie(__VA_ARGS__));                                                     \
  }

// NOLINTEND(bugprone-macro-parentheses)

// Notes are for the user, so they stay behind.
static void to_json(json& out, const Message& /*note*/) { out = nullptr; }
static void from_json(const json& /*in*/, Message& /*note*/) {}

// The worker is never asked to train a traced model.
static void to_json(json& out, const Traced& /*block*/) { out = nullptr; }
static void from_json(const json& /*in*/, Traced& /*block*/) {}
static void to_json(json& out, const TraceConditions& /*conditions*/) { out = nullptr; }
static void from_json(const json& /*in*/, TraceConditions& /*conditions*/) {}

MESHPLAN_WIRE(Norm, kind, bias, epsilon, scales_in_fp32, upcasts, clamped, scaled)
MESHPLAN_WIRE(Embedding, vocab, positions, tied, dropout, spare_rows, position_biases, width)
MESHPLAN_WIRE(Patches, inputs, bias, rows, adapted)
MESHPLAN_WIRE(Latent, q_rank, kv_rank, rope_dim, value_dim)
MESHPLAN_WIRE(KeySelection, keys, heads, head_dim, borrowed)
MESHPLAN_WIRE(CompressedKeys, ratio, q_rank, rope_dim, out_groups, out_rank)
MESHPLAN_WIRE(Attention, heads, kv_heads, head_dim, causal, window, rope_theta, qkv_bias, out_bias, qk_norm,
              joint_qkv, score_dropout, dropout, norms, chunked, gated, sinks, softcap, fp32_softmax, cross,
              latent, encoder_len, key_values, value_norm, key_bias, needs_sdpa, heads_first, stored_layers,
              selection, compressed)
MESHPLAN_WIRE(Mlp, kind, width, bias, dropout, activation, norms, joint, inner_dropout, parallel)
MESHPLAN_WIRE(Experts, expert, count, per_token, shared_width, normalised_weights, shared_gate, router_bias,
              plain_runs_all, router_adapted, latent, fp32_router, fp32_weights, normed_apart)
MESHPLAN_WIRE(Mamba, heads, head_dim, groups, state, kernel, chunk, bias, conv_bias)
MESHPLAN_WIRE(DeltaNet, key_heads, value_heads, key_dim, value_dim, kernel, joint)
MESHPLAN_WIRE(GatedConv, kind, kernel, bias)
MESHPLAN_WIRE(StreamStep, kind, iterations)
MESHPLAN_WIRE(LayerEmbeddings, vocab, layers, width)
MESHPLAN_WIRE(NarrowBranch, width, gates_layer_input)
MESHPLAN_WIRE(ConvLayer, inputs, outputs, taps, positions, shrink, depthwise, bias, normed, activated, raw)
MESHPLAN_WIRE(MapAttention, heads, head_dim, key_stride)
MESHPLAN_WIRE(BlockAttention, heads, queries, keys)
MESHPLAN_WIRE(LayerScale, width)
MESHPLAN_WIRE(RowTable, count, fixed)
MESHPLAN_WIRE(Projector, merged, widths, bias, adapted, norm)
MESHPLAN_WIRE(Head, kind, vocab, tied, norm, bias, transform, transform_bias, all_logits, softcap, width,
              upcasts)
MESHPLAN_WIRE(Dense, inputs, outputs, copies, dropout, raw, follows_relu)
MESHPLAN_WIRE(Stem, channels)
MESHPLAN_WIRE(ResidualUnit, width, stride)
MESHPLAN_WIRE(Pyramid, channels, anchors, classes)
MESHPLAN_WIRE(Tables, rows, dim, lookups)
MESHPLAN_WIRE(Interaction, vectors, dim)
MESHPLAN_WIRE(Similarity, dim)
MESHPLAN_WIRE(ImageSize, height, width)
MESHPLAN_WIRE(Grid, stride, extra)
MESHPLAN_WIRE(Stream, kind, width, grid, norm, clamps)
MESHPLAN_WIRE(Block, parts, stream)
MESHPLAN_WIRE(Vision, size, tokens, fixed)
MESHPLAN_WIRE(Splits, heads, kv_heads, recurrent_heads, widths, window, causal, chain)
MESHPLAN_WIRE(Architecture, name, hidden, norm, max_positions, sample, vision, lacks_sdpa, mxfp4_experts,
              kinds, blocks, tower_blocks, splits, traced, notes, streams, model_type)
MESHPLAN_WIRE(Lora, rank, targets, dropout, modules_to_save, experts, quantize_experts)
MESHPLAN_WIRE(Rollout, prompt_len, completion_len, mean_completion_len, generations, engine,
              gpu_memory_utilization, tp, gpus)
MESHPLAN_WIRE(Relaxations, compression, local_steps, parameter_servers, async_pipeline)
MESHPLAN_WIRE(Evaluation, samples, every)
MESHPLAN_WIRE(Recipe, seq_len, global_batch, precision, optimizer, method, lora, image, images, audio_seconds,
              freeze_vision, relaxed, task, reference, base_dtype, rollout, batching, pad_to_multiple_of,
              batches, run_items, evaluation)
MESHPLAN_WIRE(Phase, module, kind, sequences, adapters)
MESHPLAN_WIRE(Layout, strategy, shard_group, tp, pp, cp, ep, expert_tp, sequence_parallel, cp_kind, schedule,
              virtual_stages, micro_batch, recompute, offload, tables, recompute_layers)

MESHPLAN_WIRE(ParameterShard, trainable, frozen, matrices, tables, table_state, replicated)
MESHPLAN_WIRE(ParameterRange, block, first, end)
MESHPLAN_WIRE(Bucket, group, ranges, shard, tied)
MESHPLAN_WIRE(CommOp, collective, axis, bytes, repeats, fan_out)
static void to_json(json& out, const CommSequence& comms) { out = std::vector(comms.begin(), comms.end()); }
static void from_json(const json& in, CommSequence& comms) {
  for (const json& comm : in) comms.add(comm.get<CommOp>());
}
MESHPLAN_WIRE(Transfer, purpose, subject, comms)
MESHPLAN_WIRE(P2PMessage, pass, chunk, micro_batch, gradients, paired)
MESHPLAN_WIRE(Buffer, kind, subject, bytes)
MESHPLAN_WIRE(Compute, pass, write, block, micro_batch, gradients)
MESHPLAN_WIRE(Start, transfer)
MESHPLAN_WIRE(Wait, transfer)
MESHPLAN_WIRE(Allocate, buffer)
MESHPLAN_WIRE(Free, buffer)
MESHPLAN_WIRE(Overhead, traffic, host, synchronises)
MESHPLAN_WIRE(Update, elements, traffic, on_host, products)
static void to_json(json& out, const GradientNorm& /*norm*/) { out = nullptr; }
static void from_json(const json& /*in*/, GradientNorm& /*norm*/) {}
MESHPLAN_WIRE(PersistentMemory, device, host, loaded, quantised, saved)
MESHPLAN_WIRE(StageProgram, persistent, buckets, transfers, actions)
MESHPLAN_WIRE(Chunk, first, end)
MESHPLAN_WIRE(StepProgram, chunks, messages, stages)
MESHPLAN_WIRE(Rendezvous, file, host, port, serves)
MESHPLAN_WIRE(RankConfig, rank, local_rank, threads, memory_limit, shares_gpu, rendezvous, data, dump)
MESHPLAN_WIRE(Span, lane, part, action, start, end)
MESHPLAN_WIRE(StageTimeline, parts, spans, action_ends)
MESHPLAN_WIRE(RankSample, rank, timeline, peak_allocated, peak_reserved, device, persistent)
MESHPLAN_WIRE(StepSample, loss, grad_norm, ranks)
MESHPLAN_WIRE(Gemm, m, n, k, dtype, result, batch, launches, traffic, misaligned, grouped, of_weights)
MESHPLAN_WIRE(FlashAttention, heads, queries, keys, head_dim, kind, dtype, backward, launches)
MESHPLAN_WIRE(Pointwise, traffic, launches)
MESHPLAN_WIRE(Launches, count)
MESHPLAN_WIRE(HostCopy, bytes)
MESHPLAN_WIRE(AdamStep, elements)
MESHPLAN_WIRE(GroupCall, collective, bytes, ranks, nodes)
MESHPLAN_WIRE(Timing, probe, time, spread)
MESHPLAN_WIRE(ProbeSeries, label, probes)
MESHPLAN_WIRE(ProbeRequest, series, device, transport, ranks, ranks_per_node, budget, timeout)
MESHPLAN_WIRE(Versions, torch, cuda, nccl)
MESHPLAN_WIRE(ProbeSample, timing, done, versions)
MESHPLAN_WIRE(CheckpointSample, size, time, pause)
MESHPLAN_WIRE(KernelCheck, name, fault, rate)
MESHPLAN_WIRE(Event, kind, step, message, probe, checkpoint, kernels)
MESHPLAN_WIRE(CheckpointPlan, folder, every, is_async, resumed_from)

static void to_json(json& out, const Stack& stack) {
  visit_switches([&](auto member, const Switch& /*key*/) { out.push_back(stack.*member); });
}

static void from_json(const json& in, Stack& stack) {
  visit_switches(
      [&, i = 0U](auto member, const Switch& /*key*/) mutable { in.at(i++).get_to(stack.*member); });
}

static void to_json(json& out, const Module& module) {
  // The model's name comes from its path, which may differ between machines.
  Architecture model = *module.architecture;
  model.name.clear();
  model.notes.clear();
  out = json::array({model, module.trained});
}

static void from_json(const json& in, Module& module) {
  module = {std::make_shared<Architecture>(in.at(0).get<Architecture>()), in.at(1)};
}

MESHPLAN_WIRE(Task, modules, phases, trains_first)

// The worker gets the resolved stack, and no framework.
static void to_json(json& out, const Workload& workload) {
  out = json::array({*workload.task, workload.recipe, workload.stack, workload.layout, workload.gpus});
}

static void from_json(const json& in, Workload& workload) {
  workload = {std::make_shared<Task>(in.at(0).get<Task>()), nullptr, in.at(1), in.at(2), in.at(3), in.at(4)};
}

MESHPLAN_WIRE(WorkerRequest, workload, program, device, transport, steps, seed, learning_rate, timeout,
              traces, checkpoints)

static std::string line_of(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

std::string to_line(const Request& request) { return line_of(request); }
std::string to_line(const RankConfig& config) { return line_of(config); }
std::string to_line(const RankSample& sample) { return line_of(sample); }
std::string to_line(const Event& event) { return line_of(event); }
Request request_from(const std::string& line) { return json::parse(line); }
RankConfig rank_config_from(const std::string& line) { return json::parse(line); }
RankSample sample_from(const std::string& line) { return json::parse(line); }
Event event_from(const std::string& line) { return json::parse(line); }

}  // namespace meshplan
