#include "model/training/rules.hpp"

#include <algorithm>
#include <numeric>

#include "base/messages/common.hpp"
#include "base/messages/layout.hpp"
#include "base/messages/model.hpp"
#include "base/messages/traced.hpp"
#include "model/arch/divisors.hpp"
#include "model/training/storage.hpp"
#include "model/training/task_rules.hpp"

namespace meshplan {
namespace {

using Verdict = std::optional<Problem>;

Verdict must_divide(const char* key, Count value, Count whole, const MessageKind& what) {
  if (whole % value == 0) return std::nullopt;
  return Problem{key, value, msg::does_not_divide(whole, what), msg::use(nearest_divisors(whole, value))};
}

Verdict check_mesh(const Workload& workload) {
  const Layout& layout = workload.layout;
  if (auto bad = must_divide("layout.tp", layout.tp, workload.gpus, msg::whole_gpus)) return bad;
  const Count after_tp = workload.gpus / layout.tp;
  if (auto bad = must_divide("layout.pp", layout.pp, after_tp,
                             layout.tp > 1 ? msg::whole_tp_groups : msg::whole_gpus))
    return bad;
  const Count copies = after_tp / layout.pp;
  const MessageKind& ranks = copies == workload.gpus ? msg::whole_gpus : msg::whole_ranks_left;
  if (auto bad = must_divide("layout.cp", layout.cp, copies, ranks)) return bad;
  if (layout.strategy == Strategy::hsdp) {
    return must_divide("layout.shard_group", layout.shard_group, copies, ranks);
  }
  if (layout.shard_group == 0) return std::nullopt;
  return Problem{"layout.shard_group", layout.shard_group, msg::hsdp_only, msg::set_hsdp};
}

Verdict check_batch(const Workload& workload) {
  const Count batch = workload.recipe.global_batch;
  const Count dp = workload.mesh().dp();
  const Count micro_batch = workload.layout.micro_batch;
  if (batch % (dp * micro_batch) == 0) return std::nullopt;
  const Message batches = nearest_multiples(dp * micro_batch, batch);
  return Problem{"training.global_batch", batch, msg::batch_not_multiple(dp, micro_batch),
                 batch % dp == 0
                     ? msg::use_batch_or_micro_batch(batches, nearest_divisors(batch / dp, micro_batch))
                     : msg::use(batches)};
}

Verdict check_attention(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count seq_len = workload.recipe.seq_len;
  const auto* embedding = workload.model().find<Embedding>();
  if (embedding != nullptr && embedding->positions > 0 && seq_len > embedding->positions) {
    return Problem{"training.seq_len", seq_len, msg::longer_than_positions,
                   msg::use_this_or_less(embedding->positions)};
  }
  if (auto bad = must_divide("layout.cp", layout.cp, seq_len, msg::whole_tokens)) return bad;
  const Splits& splits = workload.model().splits;
  if (auto bad = must_divide("layout.tp", layout.tp, splits.heads, msg::whole_heads)) return bad;
  if (layout.cp_kind == ContextKind::ulysses) {
    return must_divide("layout.cp", layout.cp, splits.heads / layout.tp, msg::whole_ulysses_heads);
  }
  return must_divide("layout.cp", layout.cp, splits.recurrent_heads / layout.tp, msg::whole_recurrent_heads);
}

Verdict check_trace(const Recipe& recipe, const TraceConditions& traced) {
  if (traced.seq_len && recipe.seq_len != *traced.seq_len)
    return Problem{"training.seq_len", recipe.seq_len, msg::traced_other_length(*traced.seq_len),
                   msg::traced_trace_so};
  if (size_of(working_dtype(recipe.precision)) != traced.activation)
    return Problem{"training.precision", msg::quoted(recipe.precision), msg::traced_other_precision,
                   msg::traced_trace_so};
  if (recipe.method != Method::full)
    return Problem{"training.method", msg::quoted(recipe.method), msg::traced_other_method,
                   msg::traced_trace_so};
  return std::nullopt;
}

Verdict check_kind(const Workload& workload) {
  if (const auto& traced = workload.model().traced) {
    if (auto bad = check_trace(workload.recipe, *traced)) return bad;
  }
  const Architecture& model = workload.model();
  const Layout& layout = workload.layout;
  const Recipe& recipe = workload.recipe;
  for (const auto& [key, degree] :
       {std::pair{"layout.tp", layout.tp}, {"layout.cp", layout.cp}, {"layout.pp", layout.pp}}) {
    if (degree > 1 && !model.is_transformer()) {
      return Problem{key, degree, msg::splits_no_transformer, msg::use(1)};
    }
  }
  if (layout.pp > 1 && !model.splits.chain) {
    return Problem{"layout.pp", layout.pp, msg::splits_encoder_decoder, msg::use(1)};
  }
  if (recipe.method != Method::full && !model.is_transformer()) {
    return Problem{"training.method", msg::quoted(recipe.method), msg::adapts_no_transformer,
                   msg::use(Method::full)};
  }
  if (layout.tables != TableSharding::replicated && model.find<Tables>() == nullptr) {
    return Problem{"layout.tables", msg::quoted(layout.tables), msg::shards_no_tables, msg::remove_it};
  }
  const Count taken = model.vision ? recipe.images * model.vision->tokens.positions(recipe.image) : 0;
  if (taken > recipe.seq_len) {
    return Problem{"training.images", recipe.images, msg::images_overflow_sequence(taken, recipe.seq_len),
                   msg::raise_seq_len_for_images};
  }
  const Count sound = recipe.audio_seconds > 0 ? model.audio_tokens(recipe.audio_seconds) : 0;
  if (sound <= recipe.seq_len - taken) return std::nullopt;
  return Problem{"training.audio_seconds", recipe.audio_seconds,
                 msg::audio_overflows_sequence(sound, recipe.seq_len - taken), msg::raise_seq_len_for_audio};
}

Verdict check_experts(const Workload& workload) {
  const Layout& layout = workload.layout;
  const auto* experts = workload.model().find<Experts>();
  if (experts == nullptr) {
    if (layout.ep * layout.expert_tp == 1) return std::nullopt;
    return Problem{layout.ep > 1 ? "layout.ep" : "layout.expert_tp",
                   layout.ep > 1 ? layout.ep : layout.expert_tp, msg::splits_no_experts, msg::use(1)};
  }
  const Count stage = workload.gpus / layout.pp;
  if (auto bad = must_divide("layout.ep", layout.ep, experts->count, msg::whole_experts)) return bad;
  if (auto bad = must_divide("layout.ep", layout.ep, stage, msg::whole_stage_gpus)) return bad;
  return must_divide("layout.expert_tp", layout.expert_tp, stage / layout.ep, msg::whole_stage_gpus_left);
}

Verdict check_pipeline(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count blocks = most_chunks(workload.model());
  if (const PipelineSchedule& schedule = schedule_of(layout); !schedule.takes(layout.virtual_stages)) {
    const Count usual = schedule.usual_virtual_stages;
    return Problem{"layout.virtual_stages", layout.virtual_stages,
                   usual > 1 ? msg::not_chunks_of_schedule(layout.schedule) : msg::needs_interleaving(),
                   usual > 1 ? msg::use(usual) : msg::use_interleaving()};
  }
  if (layout.chunks() <= blocks) return std::nullopt;
  const bool too_deep = layout.pp > blocks;
  return Problem{too_deep ? "layout.pp" : "layout.virtual_stages",
                 too_deep ? layout.pp : layout.virtual_stages,
                 msg::too_many_chunks(workload.model().layers()),
                 msg::use_this_or_less(too_deep ? blocks : blocks / layout.pp)};
}

Verdict check_stage_layers(const Workload& workload) {
  const std::vector<Count>& layers = workload.stage_layers;
  if (layers.empty()) return std::nullopt;
  const Count chunks = workload.layout.chunks();
  if (std::ssize(layers) == chunks && std::reduce(layers.begin(), layers.end()) == workload.model().layers())
    return std::nullopt;
  return Problem{"layout.stage_layers", Message(),
                 msg::stage_layers_differ(workload.model().layers(), chunks), msg::list_each_chunk};
}

Verdict check_recomputation(const Workload& workload) {
  const Layout& layout = workload.layout;
  if (!layout.recompute_layers) return std::nullopt;
  if (layout.recompute != Recompute::full)
    return Problem{"layout.recompute_layers", *layout.recompute_layers, msg::needs_full_recomputation,
                   msg::set_full_recomputation};
  const Count layers = workload.model().layers();
  if (*layout.recompute_layers <= layers) return std::nullopt;
  return Problem{"layout.recompute_layers", *layout.recompute_layers, msg::more_than_layers,
                 msg::use_this_or_less(layers)};
}

Verdict check_state(const Workload& workload) {
  if (workload.layout.offload == Offload::all && !sharding_of(workload).weights) {
    return Problem{"layout.offload", msg::quoted(Offload::all), msg::needs_gathered_weights,
                   msg::use_gathering_strategy};
  }
  const Recipe& recipe = workload.recipe;
  if (recipe.method == Method::full || recipe.lora.is_all_linear()) return std::nullopt;
  const auto& targets = recipe.lora.targets;
  const auto* mlp = workload.model().find<Mlp>();
  const auto* experts = workload.model().find<Experts>();
  if (mlp == nullptr && experts != nullptr &&
      (experts->shared_width > 0 || adapts_experts(recipe.lora, workload.stack, workload.model())))
    mlp = &experts->expert;
  const bool in_mlp = mlp != nullptr && (targets[LoraTarget::up] || targets[LoraTarget::down] ||
                                         (targets[LoraTarget::gate] && mlp->kind == MlpKind::swiglu));
  const bool in_attention =
      workload.model().find<Attention>() != nullptr &&
      (targets[LoraTarget::q] || targets[LoraTarget::k] || targets[LoraTarget::v] || targets[LoraTarget::o]);
  if (in_mlp || in_attention) return std::nullopt;
  return Problem{"training.lora.targets", Message(), msg::names_no_adapted_layer, msg::add_attention_targets};
}

Verdict check_relaxations(const Workload& workload) {
  const Relaxations& relaxed = workload.recipe.relaxed;
  const Layout& layout = workload.layout;
  if (relaxed.of_gradients() && (layout.strategy != Strategy::ddp || layout.offload != Offload::none)) {
    return Problem{"layout.strategy", msg::quoted(layout.strategy), msg::needs_whole_state,
                   msg::use_plain_ddp};
  }
  if (!relaxed.async_pipeline ||
      (layout.pp > 1 && layout.schedule == Schedule::one_f_one_b && layout.strategy == Strategy::ddp))
    return std::nullopt;
  return Problem{"training.async_pipeline", "true", msg::needs_plain_pipeline, msg::set_pipeline_with_ddp};
}

using Refusal = std::optional<Message>;

Refusal lacks_feature(const Workload& workload) {
  const Framework& framework = *workload.framework;
  const Layout& layout = workload.layout;
  const StrategySupport& support = framework.strategies[layout.strategy];
  const Recipe& recipe = workload.recipe;
  if (!framework.tasks[recipe.task]) return msg::lacks_choice(framework.name, recipe.task);
  if (!framework.methods[recipe.method]) return msg::lacks_choice(framework.name, recipe.method);
  if (!framework.precisions[recipe.precision]) return msg::lacks_choice(framework.name, recipe.precision);
  if (!support.runs) return msg::lacks_choice(framework.name, layout.strategy);
  const bool ring = layout.cp_kind == ContextKind::ring;
  const EnumMap<Parallelism, bool> used{{layout.tp > 1, layout.pp > 1, layout.cp > 1 && ring,
                                         layout.cp > 1 && !ring, layout.ep > 1, layout.expert_tp > 1}};
  static constexpr EnumMap<Parallelism, const MessageKind*> kTitles{
      {&msg::parallelism_tensor, &msg::parallelism_pipeline, &msg::parallelism_ring,
       &msg::parallelism_ulysses, &msg::parallelism_expert, &msg::parallelism_expert_tensor}};
  for (const Parallelism kind : all_of<Parallelism>()) {
    if (used[kind] && !support.with[kind])
      return msg::lacks_parallelism(framework.name, *kTitles[kind], layout.strategy);
  }
  if (!support.offload[layout.offload])
    return msg::lacks_offload(framework.name, layout.offload, layout.strategy);
  if (!framework.recompute[layout.recompute])
    return msg::lacks_recomputation(framework.name, layout.recompute);
  if (layout.pp > 1 && !framework.schedules[layout.schedule])
    return msg::lacks_schedule(framework.name, layout.schedule);
  return std::nullopt;
}

Refusal lacks_layers(const Workload& workload) {
  const Framework& framework = *workload.framework;
  const Architecture& model = workload.model();
  const Splits& splits = model.splits;
  if (!model.is_transformer() && !framework.trains_any_module)
    return msg::trains_transformers_only(framework.name);
  if (workload.layout.tables != TableSharding::replicated && workload.layout.strategy != Strategy::ddp) {
    return msg::tables_need_ddp(framework.name);
  }
  if (workload.layout.cp == 1 || framework.splits_any_context) return std::nullopt;
  if (splits.recurrent_heads > 0) return msg::lacks_recurrent_context(framework.name);
  if (workload.recipe.images > 0 || model.sample == SampleKind::image)
    return msg::lacks_image_context(framework.name);
  const bool masks =
      !splits.causal || splits.window.value_or(workload.recipe.seq_len) < workload.recipe.seq_len;
  if (masks && workload.layout.cp_kind == ContextKind::ring) return msg::lacks_masked_ring(framework.name);
  return std::nullopt;
}

Refusal does_not_divide(const Workload& workload) {
  const Framework& framework = *workload.framework;
  const Layout& layout = workload.layout;
  const Architecture& model = workload.model();
  const auto* experts = model.find<Experts>();
  const Count seq_len = workload.recipe.seq_len;
  const Count kv_heads = model.splits.kv_heads;
  if (kv_heads % layout.tp != 0 && !(framework.copies_kv_heads && layout.tp % kv_heads == 0))
    return msg::tp_must_divide_kv_heads(framework.name);
  if (model.splits.widths % layout.tp != 0) return msg::tp_must_divide_mlp(framework.name);
  if (experts != nullptr && experts->expert.width % layout.expert_tp != 0) {
    return msg::expert_tp_must_divide_width(framework.name);
  }
  if (experts != nullptr && layout.tp > 1 && !layout.sequence_parallel) {
    return msg::experts_need_sequence_parallel(framework.name);
  }
  if (layout.sequence_parallel && seq_len / layout.cp % layout.tp != 0) {
    return msg::tp_must_divide_sequence(framework.name);
  }
  if (layout.cp > 1 && layout.cp_kind == ContextKind::ring) {
    // A ring gives each rank two pieces of the sequence, which evens out the causal mask.
    if (seq_len % (2 * layout.cp) != 0) return msg::ring_must_divide_sequence(framework.name);
    if (workload.stack.attention == AttentionKind::eager) return msg::ring_needs_flash(framework.name);
  }
  if (workload.stack.stage_split == StageSplit::even && workload.stage_layers.empty() &&
      !cuts_evenly(model, layout.chunks())) {
    return msg::stages_must_divide_layers(framework.name);
  }
  if (layout.virtual_stages > 1 && has_ends_apart(layout) && workload.micro_batches() % layout.pp != 0) {
    return msg::pp_must_divide_micro_batches(framework.name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Problem> check(const Workload& workload) {
  for (const auto rule :
       {check_task, check_kind, check_mesh, check_attention, check_experts, check_pipeline,
        check_stage_layers, check_recomputation, check_batch, check_state, check_relaxations}) {
    if (Verdict problem = rule(workload)) return problem;
  }
  // The layout splits a reference model or a teacher too.
  for (std::size_t index = 1; index < workload.task->modules.size(); ++index) {
    Workload alone = workload;
    alone.task = plain_training(workload.task->modules[index].architecture);
    alone.recipe.images = alone.model().vision ? workload.recipe.images : 0;
    for (const auto rule : {check_kind, check_attention, check_pipeline}) {
      if (Verdict problem = rule(alone)) return problem;
    }
  }
  return std::nullopt;
}

std::optional<Message> framework_refusal(const Workload& workload) {
  Refusal refusal = lacks_feature(workload);
  if (!refusal) refusal = lacks_layers(workload);
  if (!refusal) refusal = does_not_divide(workload);
  return refusal;
}

}  // namespace meshplan
