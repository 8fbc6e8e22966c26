#include "model/training/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/arch/divisors.hpp"
#include "model/training/storage.hpp"

namespace meshplan {
namespace {

using Verdict = std::optional<Problem>;

Verdict must_divide(const char* key, Count value, Count whole, std::string_view what) {
  if (whole % value == 0) return std::nullopt;
  return Problem{key, std::to_string(value), fmt::format("does not divide the {} {}", whole, what),
                 fmt::format("Use {}.", nearest_divisors(whole, value))};
}

Verdict check_mesh(const Workload& workload) {
  const Layout& layout = workload.layout;
  if (auto bad = must_divide("layout.tp", layout.tp, workload.gpus, "GPUs")) return bad;
  const Count after_tp = workload.gpus / layout.tp;
  if (auto bad = must_divide("layout.pp", layout.pp, after_tp, layout.tp > 1 ? "tp groups" : "GPUs"))
    return bad;
  const Count copies = after_tp / layout.pp;
  const char* ranks = copies == workload.gpus ? "GPUs" : "ranks that tp and pp leave";
  if (auto bad = must_divide("layout.cp", layout.cp, copies, ranks)) return bad;
  if (layout.strategy == Strategy::hsdp) {
    return must_divide("layout.shard_group", layout.shard_group, copies, ranks);
  }
  if (layout.shard_group == 0) return std::nullopt;
  return Problem{"layout.shard_group", std::to_string(layout.shard_group), "applies to hsdp only",
                 "Set layout.strategy to hsdp, or remove it."};
}

Verdict check_batch(const Workload& workload) {
  const Count batch = workload.recipe.global_batch;
  const Count dp = workload.mesh().dp();
  const Count micro_batch = workload.layout.micro_batch;
  if (batch % (dp * micro_batch) == 0) return std::nullopt;
  std::string hint = "Use " + nearest_multiples(dp * micro_batch, batch);
  if (batch % dp == 0) hint += ", or a micro_batch of " + nearest_divisors(batch / dp, micro_batch);
  return Problem{"training.global_batch", std::to_string(batch),
                 fmt::format("is not a multiple of dp {} x micro_batch {}", dp, micro_batch), hint + "."};
}

Verdict check_attention(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count seq_len = workload.recipe.seq_len;
  const auto* embedding = workload.model().find<Embedding>();
  if (embedding != nullptr && embedding->positions > 0 && seq_len > embedding->positions) {
    return Problem{"training.seq_len", std::to_string(seq_len), "is longer than the model's position table",
                   fmt::format("Use {} or less.", embedding->positions)};
  }
  if (auto bad = must_divide("layout.cp", layout.cp, seq_len, "tokens of a sequence")) return bad;
  const Splits& splits = workload.model().splits;
  if (auto bad = must_divide("layout.tp", layout.tp, splits.heads, "attention heads")) return bad;
  if (layout.cp_kind == ContextKind::ulysses) {
    return must_divide("layout.cp", layout.cp, splits.heads / layout.tp, "heads that Ulysses shares out");
  }
  return must_divide("layout.cp", layout.cp, splits.recurrent_heads / layout.tp,
                     "heads of a recurrent layer");
}

Verdict check_kind(const Workload& workload) {
  const Architecture& model = workload.model();
  const Layout& layout = workload.layout;
  const Recipe& recipe = workload.recipe;
  for (const auto& [key, degree] :
       {std::pair{"layout.tp", layout.tp}, {"layout.cp", layout.cp}, {"layout.pp", layout.pp}}) {
    if (degree > 1 && !model.is_transformer()) {
      return Problem{key, std::to_string(degree), "splits a transformer, and this model is none", "Use 1."};
    }
  }
  if (layout.pp > 1 && !model.splits.chain) {
    return Problem{"layout.pp", std::to_string(layout.pp), "cannot split an encoder from its decoder",
                   "Use 1."};
  }
  if (recipe.method != Method::full && !model.is_transformer()) {
    return Problem{"training.method", fmt::format("'{}'", name_of(recipe.method)),
                   "adapts a transformer, and this model is none", "Use full."};
  }
  if (layout.tables != TableSharding::replicated && model.find<Tables>() == nullptr) {
    return Problem{"layout.tables", fmt::format("'{}'", name_of(layout.tables)),
                   "shards a recommender's tables, and this model has none", "Remove it."};
  }
  const Count taken = model.vision ? recipe.images * model.vision->tokens.positions(recipe.image) : 0;
  if (taken <= recipe.seq_len) return std::nullopt;
  return Problem{"training.images", std::to_string(recipe.images),
                 fmt::format("take {} tokens, more than the sequence's {}", taken, recipe.seq_len),
                 "Raise seq_len, or use fewer or smaller images."};
}

Verdict check_experts(const Workload& workload) {
  const Layout& layout = workload.layout;
  const auto* experts = workload.model().find<Experts>();
  if (experts == nullptr) {
    if (layout.ep * layout.expert_tp == 1) return std::nullopt;
    return Problem{layout.ep > 1 ? "layout.ep" : "layout.expert_tp",
                   std::to_string(layout.ep > 1 ? layout.ep : layout.expert_tp),
                   "splits experts, and this model has none", "Use 1."};
  }
  const Count stage = workload.gpus / layout.pp;
  if (auto bad = must_divide("layout.ep", layout.ep, experts->count, "experts")) return bad;
  if (auto bad = must_divide("layout.ep", layout.ep, stage, "GPUs of a stage")) return bad;
  return must_divide("layout.expert_tp", layout.expert_tp, stage / layout.ep,
                     "GPUs of a stage that ep leaves");
}

Verdict check_pipeline(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count blocks = workload.model().layers() + 2;
  if (layout.virtual_stages > 1 && (layout.pp == 1 || layout.schedule != Schedule::interleaved)) {
    return Problem{"layout.virtual_stages", std::to_string(layout.virtual_stages),
                   "needs an interleaved pipeline", "Use 1, or schedule interleaved with pp above 1."};
  }
  if (layout.chunks() <= blocks) return std::nullopt;
  const bool too_deep = layout.pp > blocks;
  return Problem{too_deep ? "layout.pp" : "layout.virtual_stages",
                 std::to_string(too_deep ? layout.pp : layout.virtual_stages),
                 fmt::format("makes more chunks than the {} layers, embedding and head can fill", blocks - 2),
                 fmt::format("Use {} or less.", too_deep ? blocks : blocks / layout.pp)};
}

Verdict check_state(const Workload& workload) {
  if (workload.layout.offload == Offload::all && !sharding_of(workload).weights) {
    return Problem{"layout.offload", "'all'", "needs weights that are gathered block by block",
                   "Use strategy zero3, fsdp or hsdp, or offload optimizer."};
  }
  const Recipe& recipe = workload.recipe;
  if (recipe.method == Method::full || recipe.lora.is_all_linear()) return std::nullopt;
  const auto& targets = recipe.lora.targets;
  const auto* mlp = workload.model().find<Mlp>();
  const auto* experts = workload.model().find<Experts>();
  if (mlp == nullptr && experts != nullptr && experts->shared_width > 0) mlp = &experts->expert;
  const bool in_mlp = mlp != nullptr && (targets[LoraTarget::up] || targets[LoraTarget::down] ||
                                         (targets[LoraTarget::gate] && mlp->kind == MlpKind::swiglu));
  const bool in_attention =
      workload.model().find<Attention>() != nullptr &&
      (targets[LoraTarget::q] || targets[LoraTarget::k] || targets[LoraTarget::v] || targets[LoraTarget::o]);
  if (in_mlp || in_attention) return std::nullopt;
  return Problem{"training.lora.targets", "", "names no layer of this model that takes an adapter",
                 "Add q, k, v or o, or use all-linear."};
}

Verdict check_relaxations(const Workload& workload) {
  const Relaxations& relaxed = workload.recipe.relaxed;
  const Layout& layout = workload.layout;
  if (relaxed.of_gradients() && (layout.strategy != Strategy::ddp || layout.offload != Offload::none)) {
    return Problem{"layout.strategy", fmt::format("'{}'", name_of(layout.strategy)),
                   "must keep whole state on every GPU for compression, local steps or parameter servers",
                   "Use ddp without offload."};
  }
  if (!relaxed.async_pipeline ||
      (layout.pp > 1 && layout.schedule == Schedule::one_f_one_b && layout.strategy == Strategy::ddp))
    return std::nullopt;
  return Problem{"training.async_pipeline", "true", "needs a 1F1B pipeline over whole weights",
                 "Set layout.pp above 1, with strategy ddp."};
}

using Refusal = std::optional<std::string>;

Refusal lacks_feature(const Workload& workload) {
  const Framework& framework = *workload.framework;
  const Layout& layout = workload.layout;
  const StrategySupport& support = framework.strategies[layout.strategy];
  const auto lacks = [](auto... words) { return Refusal((std::string("has no ") += ... += words)); };
  if (!framework.methods[workload.recipe.method]) return lacks(name_of(workload.recipe.method));
  if (!framework.precisions[workload.recipe.precision]) return lacks(name_of(workload.recipe.precision));
  if (!support.runs) return lacks(name_of(layout.strategy));
  const bool ring = layout.cp_kind == ContextKind::ring;
  const EnumMap<Parallelism, bool> used{{layout.tp > 1, layout.pp > 1, layout.cp > 1 && ring,
                                         layout.cp > 1 && !ring, layout.ep > 1, layout.expert_tp > 1}};
  const EnumMap<Parallelism, std::string_view> titles{
      {"tensor", "pipeline", "ring context", "Ulysses context", "expert", "expert tensor"}};
  for (const Parallelism kind : all_of<Parallelism>()) {
    if (used[kind] && !support.with[kind]) {
      return lacks(titles[kind], " parallelism with ", name_of(layout.strategy));
    }
  }
  if (!support.offload[layout.offload]) {
    return lacks("offload '", name_of(layout.offload), "' with ", name_of(layout.strategy));
  }
  if (!framework.recompute[layout.recompute]) return lacks(name_of(layout.recompute), " recomputation");
  if (layout.pp > 1 && !framework.schedules[layout.schedule])
    return lacks(name_of(layout.schedule), " schedule");
  return std::nullopt;
}

Refusal lacks_layers(const Workload& workload) {
  const Framework& framework = *workload.framework;
  const Architecture& model = workload.model();
  const Splits& splits = model.splits;
  if (!model.is_transformer() && !framework.trains_any_module) return "trains transformers only";
  if (workload.layout.tables != TableSharding::replicated && workload.layout.strategy != Strategy::ddp) {
    return "keeps the dense layers beside sharded tables under ddp";
  }
  if (workload.layout.cp == 1 || framework.splits_any_context) return std::nullopt;
  if (splits.recurrent_heads > 0) return "has no context parallelism for recurrent layers";
  if (workload.recipe.images > 0 || model.sample == SampleKind::image)
    return "has no context parallelism for images";
  const bool masks =
      !splits.causal || splits.window.value_or(workload.recipe.seq_len) < workload.recipe.seq_len;
  if (masks && workload.layout.cp_kind == ContextKind::ring)
    return "has a context ring for plain causal attention only";
  return std::nullopt;
}

Refusal does_not_divide(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Architecture& model = workload.model();

  const auto* experts = model.find<Experts>();
  const Count seq_len = workload.recipe.seq_len;
  if (model.splits.kv_heads % layout.tp != 0) return "needs tp to divide the kv heads";
  if (model.splits.widths % layout.tp != 0) return "needs tp to divide the MLP's width";
  if (experts != nullptr && experts->expert.width % layout.expert_tp != 0) {
    return "needs expert_tp to divide an expert's width";
  }
  if (experts != nullptr && layout.tp > 1 && !layout.sequence_parallel) {
    return "needs sequence parallelism to use tp with experts";
  }
  if (layout.sequence_parallel && seq_len / layout.cp % layout.tp != 0) {
    return "needs tp to divide the sequence for sequence parallelism";
  }
  if (layout.cp > 1 && layout.cp_kind == ContextKind::ring) {
    if (seq_len % (2 * layout.cp) != 0) return "needs 2 x cp to divide the sequence";
    if (workload.stack.attention == AttentionKind::eager) return "needs flash attention for a context ring";
  }
  if (workload.stack.stage_split == StageSplit::even && model.layers() % layout.chunks() != 0 &&
      (model.layers() + 2) % layout.chunks() != 0) {
    return "needs the layers to divide among the stages";
  }
  if (layout.virtual_stages > 1 && workload.micro_batches() % layout.pp != 0) {
    return "needs pp to divide the micro-batches of an interleaved pipeline";
  }
  return std::nullopt;
}

}  // namespace

std::optional<Problem> check(const Workload& workload) {
  for (const auto rule : {check_kind, check_mesh, check_attention, check_experts, check_pipeline, check_batch,
                          check_state, check_relaxations}) {
    if (Verdict problem = rule(workload)) return problem;
  }
  return std::nullopt;
}

std::optional<Message> framework_refusal(const Workload& workload) {
  Refusal refusal = lacks_feature(workload);
  if (!refusal) refusal = lacks_layers(workload);
  if (!refusal) refusal = does_not_divide(workload);
  if (refusal) refusal->insert(0, workload.framework->name + " ");
  return refusal;
}

}  // namespace meshplan
