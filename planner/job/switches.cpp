#include "planner/job/switches.hpp"

#include <algorithm>

namespace meshplan {
namespace {

struct SwitchRow {
  JobEdit (*edit)(std::string_view key);
  std::string_view key;
  bool (*is_on)(const Stack&);
  bool (*is_pinned)(const StackChoices&);
  void (*set)(StackChoices&, bool on);
};

template <auto Member, auto On, auto Off>
constexpr SwitchRow switch_row(std::string_view key) {
  return {[](std::string_view path) { return JobEdit(path, On); }, key,
          [](const Stack& stack) { return stack.*Member == On; },
          [](const StackChoices& choices) { return choices[Member].has_value(); },
          [](StackChoices& choices, bool on) { choices.set(Member, on ? On : Off); }};
}

// A job that names its kernel is handed no mask.
constexpr SwitchRow kFlashAttention{
    [](std::string_view path) { return JobEdit(path, AttentionKind::flash2); }, "training.attention",
    [](const Stack& stack) { return !stack.masks_padding; },
    [](const StackChoices& choices) {
      return choices[&Stack::attention] || choices[&Stack::attention_mask] || choices[&Stack::masks_padding];
    },
    [](StackChoices& choices, bool on) {
      choices.set(&Stack::attention, on ? std::optional(AttentionKind::flash2) : std::nullopt);
    }};

constexpr EnumMap<SearchedSwitch, SwitchRow> kSwitchRows{
    {switch_row<&Stack::fused_loss, true, false>("training.fused_loss"),
     switch_row<&Stack::fused_kernels, true, false>("training.fused_kernels"),
     switch_row<&Stack::model_kernels, true, false>("stack.model_kernels"), kFlashAttention,
     switch_row<&Stack::optimizer_impl, OptimizerImpl::fused, OptimizerImpl::foreach>("stack.optimizer_impl"),
     switch_row<&Stack::allocator, Allocator::expandable, Allocator::native>("training.allocator"),
     switch_row<&Stack::sync_each_batch, true, false>("stack.sync_each_batch"),
     switch_row<&Stack::reshard_after_forward, false, true>("stack.reshard_after_forward"),
     switch_row<&Stack::offload_activations, true, false>("layout.offload_activations")}};

// Its attention is not one that flash-attn or a library of layers has a kernel for.
bool has_unusual_attention(const Architecture& model) {
  return std::ranges::any_of(model.kinds, [](const Block& block) {
    return std::ranges::any_of(block.parts, [](const Part& part) {
      const auto* attention = std::get_if<Attention>(&part);
      return attention != nullptr && (attention->needs_sdpa || attention->head_dim > kWidestFlashHead ||
                                      attention->selection || attention->compressed);
    });
  });
}

// It skips padding, and it has the soft cap that SDPA lacks.
bool gains_from_flash_attn(const Architecture& model, const Recipe& recipe) {
  const auto* attention = model.find<Attention>();
  if (attention == nullptr || size_of(working_dtype(recipe.precision)) == kFp32) return false;
  if (model.lacks_sdpa) return attention->softcap;
  return recipe.batches != nullptr &&
         (recipe.batching == Batching::padded || recipe.batching == Batching::max_length);
}

// torch.compile makes one graph of each layer, and the weights are plain tensors.
bool compiles_well(const Architecture& model, const Recipe& recipe, Strategy strategy) {
  return model.find<Experts>() == nullptr && !is_recurrent(model) && model.tower_blocks == 0 &&
         recipe.method != Method::qlora && !recipe.generates() && strategy != Strategy::zero3;
}

Switches available_switches(const Job& job, const Framework& framework, Strategy strategy,
                            const Stack& stack) {
  using enum SearchedSwitch;
  const Architecture& model = *job.model.architecture;
  const Recipe& recipe = job.recipe;
  const Gpu& gpu = job.cluster->node.gpu;
  if (gpu.is_cpu) return {};
  const auto* head = model.find<Head>();
  const bool is_fsdp = strategy == Strategy::fsdp || strategy == Strategy::hsdp;
  const bool is_usual = !has_unusual_attention(model);
  // Triton and flash-attn need the generations that have bf16.
  const bool has_triton = gpu.peak[Dtype::bf16].has_value();
  const bool may_fuse = has_triton && model.is_transformer() && !model.traced;
  const bool has_kernels = may_fuse && has_kernels_for(model, framework);
  const bool compiles = may_fuse && !has_kernels && compiles_well(model, recipe, strategy);
  // Liger's loss fails on a frozen head that accelerate has made a unit of FSDP2.
  const bool loss_fails =
      is_fsdp && recipe.method != Method::full && stack.wraps_as_accelerate && stack.fsdp_version == 2;
  Switches has;
  has[fused_loss] = has_kernels && !loss_fails && head != nullptr && head->kind == HeadKind::lm &&
                    recipe.task != TaskKind::reward;
  has[fused_kernels] = (compiles || (has_kernels && !(loss_fails && stack.fused_loss))) &&
                       (is_usual || stack.model_kernels) && !job.stack[&Stack::fuses];
  has[model_kernels] = has_triton && is_usual && is_recurrent(model);
  has[flash_attention] = has_triton && is_usual && gains_from_flash_attn(model, recipe);
  has[fused_optimizer] = recipe.optimizer == Optimizer::adamw;
  // vLLM's memory pool refuses expandable segments.
  has[expandable_segments] = !recipe.generates();
  has[sync_each_batch] = has[keep_gathered] = is_fsdp;
  has[offload_activations] = model.is_transformer() && (is_plain(recipe.task) || takes_pairs(recipe.task)) &&
                             job.layout.recompute.value_or(Recompute::full) == Recompute::full;
  for (const SearchedSwitch each : all_of<SearchedSwitch>())
    has[each] = has[each] && framework.searches[each];
  return has;
}

}  // namespace

bool is_recurrent(const Architecture& model) {
  return model.find<Mamba>() != nullptr || model.find<DeltaNet>() != nullptr;
}

bool has_kernels_for(const Architecture& model, const Framework& framework) {
  if (framework.kernels_for.empty()) return true;
  // A model that is given by its shape is taken for the Llama that it resembles.
  if (model.model_type.empty()) return model.norm.kind == NormKind::rmsnorm;
  return std::ranges::count(framework.kernels_for, model.model_type) > 0;
}

Switches switches_off(const Job& job, const Framework& framework, Strategy strategy) {
  const Stack stack = resolve(framework.strategies[strategy].stack, job.recipe, strategy, job.stack);
  Switches off = available_switches(job, framework, strategy, stack);
  for (const SearchedSwitch each : all_of<SearchedSwitch>())
    off[each] = off[each] && !kSwitchRows[each].is_on(stack);
  return off;
}

Switches open_switches(const Job& job, const Framework& framework, Strategy strategy) {
  Switches open = switches_off(job, framework, strategy);
  for (const SearchedSwitch each : all_of<SearchedSwitch>())
    open[each] = open[each] && !kSwitchRows[each].is_pinned(job.stack);
  return open;
}

Switches switches_of(const Job& job, const Workload& workload) {
  Switches on = open_switches(job, *workload.framework, workload.layout.strategy);
  for (const SearchedSwitch each : all_of<SearchedSwitch>())
    on[each] = on[each] && kSwitchRows[each].is_on(workload.stack);
  return on;
}

Job with_switches(Job job, const Switches& switches) {
  for (const SearchedSwitch each : all_of<SearchedSwitch>()) {
    if (switches[each]) kSwitchRows[each].set(job.stack, true);
  }
  return job;
}

Job without_switch(Job job, SearchedSwitch which) {
  kSwitchRows[which].set(job.stack, false);
  return job;
}

JobEdit edit_of(SearchedSwitch which) { return kSwitchRows[which].edit(kSwitchRows[which].key); }

JobEdits edits_of(const Switches& switches) {
  JobEdits edits;
  for (const SearchedSwitch each : all_of<SearchedSwitch>()) {
    if (switches[each]) edits.push_back(edit_of(each));
  }
  return edits;
}

std::string packages_for(SearchedSwitch which, const Job& job, const Framework& framework) {
  switch (which) {
    case SearchedSwitch::fused_loss:
    case SearchedSwitch::fused_kernels:
      return has_kernels_for(*job.model.architecture, framework) ? framework.kernels_from : "";
    case SearchedSwitch::flash_attention: return "flash-attn";
    case SearchedSwitch::model_kernels:
      return job.model.architecture->find<Mamba>() != nullptr ? "mamba-ssm causal-conv1d"
                                                              : "flash-linear-attention causal-conv1d";
    default: return {};
  }
}

}  // namespace meshplan
