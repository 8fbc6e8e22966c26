#include "sim/notes.hpp"

#include "base/messages/common.hpp"
#include "base/messages/forecast.hpp"
#include "base/messages/model.hpp"
#include "hwprofiles/topology.hpp"
#include "model/ops/parts.hpp"
#include "model/training/rules.hpp"
#include "sim/cost/kernels.hpp"
#include "sim/task_notes.hpp"

namespace meshplan {
namespace {

// A guess is reported only where the forecast rests on it. Those about prices go with the price.
bool matters(const std::string& key, const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  if (key.starts_with("price")) return false;
  if (key.starts_with("network")) return slices_of(cluster) > 1;
  if (key == "tflop_s.fp32") return linear_dtype(scenario.workload.recipe.precision) == Dtype::fp32;
  if (key.starts_with("intra_node")) return cluster.gpus_in_use_per_node() > 1;
  if (key == "host_memory_gib" || key == "vcpus") return scenario.workload.offload() != Offload::none;
  if (key == "attention_efficiency") return scenario.workload.stack.attention != AttentionKind::eager;
  return true;
}

Message guesses_that_matter(Guesses guessed, const Scenario& scenario) {
  std::erase_if(guessed, [&](const std::string& key) { return !matters(key, scenario); });
  return joined(guessed, msg::list_and);
}

void note_hardware(Messages& notes, const Scenario& scenario) {
  const Node& node = scenario.cluster->node;
  if (const Framework& framework = *scenario.workload.framework; !runs_on(framework, node.gpu)) {
    notes.push_back(node.gpu.needs_own_software()
                        ? msg::note_part_needs_software(framework.name, node.gpu.title,
                                                        joined(node.gpu.frameworks, msg::list_or))
                        : msg::note_software_needs_part(framework.name, node.gpu.title));
  }
  for (const auto& note : {node.gpu.note, node.note}) {
    if (!note.empty()) notes.push_back(msg::verbatim(note));
  }
  if (const Message keys = guesses_that_matter(node.gpu.guessed, scenario); !keys.empty())
    notes.push_back(msg::note_gpu_guesses(node.gpu.title, keys));
  if (const Message keys = guesses_that_matter(node.guessed, scenario); !keys.empty())
    notes.push_back(node.name.empty() ? msg::note_unnamed_node_guesses(keys)
                                      : msg::note_node_guesses(node.name, keys));
  const AttentionKind wanted = scenario.workload.stack.attention;
  const AttentionKind available = available_attention(wanted, node.gpu);
  if (available != wanted && scenario.workload.model().is_transformer())
    notes.push_back(msg::note_attention_stand_in(node.gpu.title, wanted, available));
}

void note_masks(Messages& notes, const Workload& workload) {
  const Architecture& model = workload.model();
  const bool eager = workload.stack.attention == AttentionKind::eager;
  const bool has_kernels = has_model_kernels(workload.stack);
  const auto* attention = model.find<Attention>();
  if (attention == nullptr) return;
  if (attention->selection || attention->compressed) {
    notes.push_back(has_kernels ? msg::note_sparse_kernels : msg::note_sparse_masked);
  } else if (model.splits.window.value_or(workload.recipe.seq_len) < workload.recipe.seq_len && !eager) {
    if (attention->needs_sdpa && !has_kernels) {
      notes.push_back(msg::note_masked_window);
    } else {
      const bool masks = workload.stack.attention_mask || (workload.stack.masks_padding && attention->causal);
      notes.push_back(masks ? msg::note_window_wants_flash : msg::note_sliding_window);
    }
  }
  if (model.lacks_sdpa) notes.push_back(eager ? msg::note_no_sdpa_so_eager : msg::note_needs_flash_kernel);
}

void note_recurrent_layers(Messages& notes, const Workload& workload) {
  const Architecture& model = workload.model();
  const bool has_kernels = has_model_kernels(workload.stack);
  if (model.splits.recurrent_heads > 0) {
    const std::string_view kernels = model.find<Mamba>() != nullptr ? "mamba-ssm" : "flash-linear-attention";
    notes.push_back(has_kernels ? msg::note_recurrent_kernels(kernels) : msg::note_recurrent_plain(kernels));
  }
}

void note_architecture(Messages& notes, const Workload& workload) {
  const Architecture& model = workload.model();
  const Recipe& recipe = workload.recipe;
  notes.insert(notes.end(), model.notes.begin(), model.notes.end());
  if (model.max_positions && recipe.seq_len > *model.max_positions)
    notes.push_back(msg::note_sequence_too_long(*model.max_positions));
  note_masks(notes, workload);
  note_recurrent_layers(notes, workload);
  if (model.mxfp4_experts)
    notes.push_back(recipe.method == Method::qlora ? msg::note_mxfp4_kept : msg::note_mxfp4_unpacked);
  if (model.has_tower() && recipe.images == 0) notes.push_back(msg::note_idle_vision_tower);
  if (model.has_audio_tower() && recipe.audio_seconds == 0) notes.push_back(msg::note_idle_audio_tower);
  if (workload.layout.pp > 1 && model.find<LayerEmbeddings>() != nullptr)
    notes.push_back(msg::note_stages_share_more);
  if (model.find<Tables>() != nullptr) notes.push_back(msg::note_even_lookups);
}

void note_attention_and_experts(Messages& notes, const Workload& workload, const Gpu& gpu) {
  const Architecture& model = workload.model();
  const Recipe& recipe = workload.recipe;
  const auto* attention = model.find<Attention>();
  if (attention != nullptr && (attention->dropout || attention->score_dropout) &&
      workload.stack.skips_dropout)
    notes.push_back(msg::note_skips_dropout(workload.framework->name));
  if (model.find<Experts>() != nullptr)
    notes.push_back(workload.stack.routing == Routing::balanced ? msg::note_balanced_routing
                                                                : msg::note_learned_routing);
  if (const Storage storage = storage_of(workload);
      groups_experts(workload.stack, recipe.lora, storage, model) &&
      (recipe.method == Method::full ? storage.casts_weights : storage.casts_frozen()))
    notes.push_back(msg::note_fp32_experts);
  if (workload.stack.attention != AttentionKind::eager && size_of(working_dtype(recipe.precision)) == kFp32 &&
      !gpu.is_cpu && attention != nullptr)
    notes.push_back(msg::note_no_fp32_flash);
}

void note_relaxations(Messages& notes, const Relaxations& relaxed) {
  Messages used;
  if (relaxed.compression > 1) used.push_back(msg::relaxation_compression);
  if (relaxed.local_steps > 1) used.push_back(msg::relaxation_local_sgd);
  if (relaxed.parameter_servers > 0) used.push_back(msg::relaxation_parameter_servers);
  if (relaxed.async_pipeline) used.push_back(msg::relaxation_async_pipeline);
  if (!used.empty()) notes.push_back(msg::note_convergence_changes(joined(used, msg::list_and)));
  if (relaxed.parameter_servers > 0) notes.push_back(msg::note_servers_not_in_cost);
}

}  // namespace

Messages unmeasured_in(const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Node& node = scenario.cluster->node;
  const auto& calibrated = node.calibrated;
  Messages gaps;
  if (!node.gpu.timed_in_runs && !calibrated[Constant::sustained] && !calibrated[Constant::gemm_efficiency])
    gaps.push_back(msg::unmeasured_gpu(node.gpu.title));
  if (!runs_on(*workload.framework, node.gpu))
    gaps.push_back(msg::unmeasured_pairing(workload.framework->name));
  if (slices_of(*scenario.cluster) > 1 && !node.network.gpudirect &&
      !calibrated[Constant::network_efficiency] && !calibrated[Constant::network_most_gb_s])
    gaps.push_back(msg::unmeasured_network);
  if (!workload.framework->timed_in_runs && !calibrated[Constant::host_slowdown])
    gaps.push_back(msg::verbatim(workload.framework->name));
  if (workload.model().splits.recurrent_heads > 0) gaps.push_back(msg::unmeasured_recurrent);
  if (workload.model().sample == SampleKind::features) gaps.push_back(msg::unmeasured_features);
  if (const auto* attention = workload.model().find<Attention>();
      attention != nullptr && (attention->selection || attention->compressed))
    gaps.push_back(msg::unmeasured_sparse_attention);
  if (workload.schedule().splits_backward) gaps.push_back(msg::unmeasured_split_backward);
  if (workload.recipe.audio_seconds > 0) gaps.push_back(msg::unmeasured_audio_tower);
  if (workload.recipe.images > 0) gaps.push_back(msg::unmeasured_vision_tower);
  if (workload.recipe.relaxed.of_gradients() || workload.recipe.relaxed.async_pipeline)
    gaps.push_back(msg::unmeasured_relaxation);
  return gaps;
}

Messages notes_on(const Scenario& scenario) {
  Messages notes;
  if (const auto refusal = framework_refusal(scenario.workload))
    notes.push_back(msg::note_framework_would_refuse(*refusal));
  if (const Workload& workload = scenario.workload; workload.schedule().splits_backward &&
                                                    workload.stack.retains_graph &&
                                                    traits_of(workload.layout.recompute).checkpoints_layers)
    notes.push_back(msg::note_split_recomputes_again);
  note_architecture(notes, scenario.workload);
  note_attention_and_experts(notes, scenario.workload, scenario.cluster->node.gpu);
  note_task(notes, scenario);
  note_relaxations(notes, scenario.workload.recipe.relaxed);
  note_hardware(notes, scenario);
  if (const Messages gaps = unmeasured_in(scenario); !gaps.empty())
    notes.push_back(msg::note_unmeasured(joined(gaps, msg::list_or)));
  return notes;
}

}  // namespace meshplan
