#include "sim/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/training/rules.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

using Notes = std::vector<std::string>;

// A guess is reported only where the forecast rests on it. Those about prices go with the price.
bool matters(const std::string& key, const Scenario& scenario) {
  const Cluster& cluster = *scenario.cluster;
  if (key.starts_with("price")) return false;
  if (key.starts_with("network")) return cluster.nodes() > 1;
  if (key.starts_with("intra_node")) return cluster.gpus_in_use_per_node() > 1;
  if (key == "host_memory_gib" || key == "vcpus") return scenario.workload.layout.offload != Offload::none;
  if (key == "attention_efficiency") return scenario.workload.stack.attention != AttentionKind::eager;
  return true;
}

void add_guesses(Notes& notes, Guesses guessed, const std::string& owner, const Scenario& scenario) {
  std::erase_if(guessed, [&](const std::string& key) { return !matters(key, scenario); });
  if (guessed.empty()) return;
  notes.push_back(
      fmt::format("The profile of {} guesses {}, which no source confirms.", owner, join(guessed, "and")));
}

void add_hardware(Notes& notes, const Scenario& scenario) {
  const Node& node = scenario.cluster->node;
  for (const std::string& note : {node.gpu.note, node.note}) {
    if (!note.empty()) notes.push_back(note);
  }
  add_guesses(notes, node.gpu.guessed, "the " + node.gpu.title, scenario);
  add_guesses(notes, node.guessed, node.name.empty() ? "this unnamed node" : "node " + node.name, scenario);
  const AttentionKind wanted = scenario.workload.stack.attention;
  const AttentionKind priced = available_attention(wanted, node.gpu);
  if (priced != wanted && scenario.workload.model().is_transformer()) {
    notes.push_back(fmt::format("The {} has no {}; it is priced as {}.", node.gpu.title, name_of(wanted),
                                name_of(priced)));
  }
}

void add_kinds(Notes& notes, const Workload& workload) {
  const Architecture& model = workload.model();
  const Recipe& recipe = workload.recipe;
  const bool eager = workload.stack.attention == AttentionKind::eager;
  if (model.lacks_sdpa) {
    notes.emplace_back(
        eager ? "transformers has no SDPA kernel for this attention, so it is eager; with a flash kernel "
                "that supports it, set training.attention."
              : "This attention needs a flash kernel that supports it; without one it is eager, and "
                "takes far more memory.");
  }
  if (model.splits.recurrent_heads > 0) {
    notes.push_back(fmt::format(
        fmt::runtime(eager ? "Recurrent layers are priced in plain PyTorch, as they run without {}."
                           : "Recurrent layers are priced with the kernels of {}. Without those they take "
                             "several times the "
                             "memory, which training.attention=eager shows."),
        model.find<Mamba>() != nullptr ? "mamba-ssm" : "flash-linear-attention"));
  }
  if (model.mxfp4_experts) {
    notes.emplace_back(
        recipe.method == Method::qlora
            ? "The experts stay in 4 bits, which needs a stack that can train through them, such as "
              "Unsloth; transformers unpacks them to 16."
            : "The checkpoint's MXFP4 experts are unpacked to the training precision.");
  }
  if (model.has_tower() && recipe.images == 0) {
    notes.emplace_back(
        "Samples are taken as text alone, with the vision tower held but idle; set training.images.");
  }
  if (model.find<Tables>() != nullptr) {
    notes.emplace_back("Lookups are taken as spread evenly over the rows.");
  }
}

void add_model(Notes& notes, const Workload& workload, const Gpu& gpu) {
  const Architecture& model = workload.model();
  const Recipe& recipe = workload.recipe;
  notes.insert(notes.end(), model.notes.begin(), model.notes.end());
  if (model.max_positions && recipe.seq_len > *model.max_positions) {
    notes.push_back(
        fmt::format("The sequence is longer than the model's {} positions.", *model.max_positions));
  }
  if (model.splits.window.value_or(recipe.seq_len) < recipe.seq_len &&
      workload.stack.attention != AttentionKind::eager) {
    notes.emplace_back(
        "The sliding window is priced as flash-attn runs it; SDPA needs a mask, and is slower.");
  }
  add_kinds(notes, workload);
  const auto* attention = model.find<Attention>();
  if (attention != nullptr && (attention->dropout || attention->score_dropout) &&
      workload.stack.skips_dropout) {
    notes.push_back(fmt::format("{} trains without the model's dropout.", workload.framework->name));
  }
  if (model.find<Experts>() != nullptr) {
    notes.emplace_back("Routing is taken as balanced; a skewed router costs time and memory.");
    if (recipe.method != Method::full) notes.emplace_back("Routed experts get no adapters, as in PEFT.");
    if (recipe.method == Method::qlora && !model.mxfp4_experts) {
      notes.emplace_back(
          "Routed experts are counted in 4 bits. Check that your stack quantises them: "
          "bitsandbytes skips experts that are stored as one 3-D tensor.");
    }
  }
  if (workload.stack.attention != AttentionKind::eager && size_of(working_dtype(recipe.precision)) == kFp32 &&
      !gpu.is_cpu && attention != nullptr) {
    notes.emplace_back("Flash attention has no fp32 kernel; SDPA's memory-efficient one is priced like it.");
  }
}

void add_relaxations(Notes& notes, const Relaxations& relaxed) {
  std::vector<std::string> names;
  if (relaxed.compression > 1) names.emplace_back("gradient compression");
  if (relaxed.local_steps > 1) names.emplace_back("local SGD");
  if (relaxed.parameter_servers > 0) names.emplace_back("asynchronous parameter servers");
  if (relaxed.async_pipeline) names.emplace_back("an asynchronous pipeline");
  if (names.empty()) return;
  notes.push_back(fmt::format(
      "With {}, convergence changes: the same quality may take more steps, which are not counted.",
      join(names, "and")));
  if (relaxed.parameter_servers > 0)
    notes.emplace_back("The servers hold the optimizer's state, and are not in the cost.");
}

}  // namespace

Messages unmeasured_in(const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Architecture& model = workload.model();
  const Node& node = scenario.cluster->node;
  std::vector<std::string> gaps;
  const auto& known = node.calibrated;
  const bool ran_here = known[Constant::sustained];
  if (!node.gpu.timed_in_runs && !ran_here && !known[Constant::gemm_efficiency])
    gaps.push_back("the " + node.gpu.title);
  if (scenario.cluster->nodes() > 1 && !node.network.gpudirect && !known[Constant::network_efficiency] &&
      !known[Constant::network_most_gb_s])
    gaps.emplace_back("a network without RDMA");
  if (!workload.framework->timed_in_runs && !known[Constant::host_slowdown])
    gaps.push_back(workload.framework->name);
  if (workload.layout.offload != Offload::none) gaps.emplace_back("offload");
  if (model.splits.recurrent_heads > 0) gaps.emplace_back("recurrent layers");
  if (model.sample == SampleKind::features) gaps.emplace_back("a model without attention or convolutions");
  if (workload.recipe.images > 0) gaps.emplace_back("a vision tower");
  if (workload.recipe.relaxed.of_gradients() || workload.recipe.relaxed.async_pipeline)
    gaps.emplace_back("relaxed synchronisation");
  return gaps;
}

Messages notes_on(const Scenario& scenario) {
  Notes notes;
  if (const auto refusal = framework_refusal(scenario.workload)) {
    notes.push_back(fmt::format("This layout is possible in principle, but {}.", *refusal));
  }
  add_model(notes, scenario.workload, scenario.cluster->node.gpu);
  add_relaxations(notes, scenario.workload.recipe.relaxed);
  add_hardware(notes, scenario);
  if (const std::vector<std::string> gaps = unmeasured_in(scenario); !gaps.empty()) {
    notes.push_back(fmt::format(
        "Few or no measured runs had {}, so the step's range is wider; `meshplan calibrate` takes yours.",
        join(gaps)));
  }
  return notes;
}

}  // namespace meshplan
