#include "model/training/stack.hpp"

namespace meshplan {
namespace {

void settle_autocast(Stack& stack, Precision precision, Strategy strategy, std::optional<bool> chosen) {
  if (is_mixed(precision) && chosen) {
    if (!*chosen && stack.master == MasterWeights::autocast) stack.master = MasterWeights::copy;
    // The libraries that shard gradients keep their own master weights either way.
    if (*chosen && stack.master == MasterWeights::copy && !traits_of(strategy).gradients)
      stack.master = MasterWeights::autocast;
  }
  // A library that casts the model itself runs it without autocast. accelerate gives FSDP fp32 shards
  // wherever autocast is on, so a pure 16-bit precision has none there.
  const bool usual = stack.master == MasterWeights::autocast
                         ? stack.autocast || is_mixed(precision)
                         : stack.master == MasterWeights::shards && stack.autocast && is_mixed(precision);
  stack.autocast = size_of(working_dtype(precision)) < kFp32 && chosen.value_or(usual);
}

void settle_gradients(Stack& stack, const StackChoices& choices) {
  if (!stack.grad_dtype || stack.master != MasterWeights::copy) return;
  // A 16-bit model makes 16-bit gradients, so wider ones need a buffer, which is what gets reduced.
  if (stack.grad_dtype == FloatWidth::fp32 && stack.gradients == GradientStore::fresh)
    stack.gradients = GradientStore::buffer;
  stack.reduce_dtype = choices[&Stack::reduce_dtype].value_or(*stack.grad_dtype);
}

void settle_kernels(Stack& stack, const Recipe& recipe, const StackChoices& choices) {
  if (choices[&Stack::fuses]) {
    stack.fused_kernels = choices[&Stack::fused_kernels].value_or(stack.fuses != EnumMap<Fusion, bool>());
    stack.lora_kernels = stack.lora_kernels && stack.fuses[Fusion::lora];
  } else {
    for (const Fusion kernel : all_of<Fusion>()) stack.fuses[kernel] = !stack.unfused[kernel];
  }
  stack.lora_kernels = stack.lora_kernels && recipe.method != Method::full;
  stack.model_kernels = choices[&Stack::model_kernels].value_or(stack.model_kernels || stack.fused_kernels);
  // An optimizer that keeps its own copy of the weights comes with its own kernel.
  const bool has_own_kernel = is_mixed(recipe.precision) && stack.master == MasterWeights::copy;
  const bool is_foreach = stack.foreach_optimizer && !stack.fused_kernels && !has_own_kernel;
  stack.optimizer_impl =
      choices[&Stack::optimizer_impl].value_or(is_foreach ? OptimizerImpl::foreach : OptimizerImpl::fused);
  // A job that names its kernel, or says whether there is a mask, has said what runs.
  stack.masks_padding = choices[&Stack::masks_padding].value_or(
      stack.masks_padding && !choices[&Stack::attention] && !choices[&Stack::attention_mask]);
}

void settle_parallelism(Stack& stack, const StackChoices& choices) {
  const bool is_pipelined = stack.tensor_parallel == TensorParallelKind::pipelined;
  stack.tp_overlap = choices[&Stack::tp_overlap].value_or(is_pipelined);
  if (stack.tp_overlap != is_pipelined)
    stack.tensor_parallel = stack.tp_overlap ? TensorParallelKind::pipelined : TensorParallelKind::async;
  // A host that waits for every kernel starts no collective beside one.
  if (stack.launch_blocking) stack.overlap = false;
  // FSDP1 gathers one flat tensor, and its weights are views of that.
  if (stack.fsdp_version == 1) stack.copies_out = false;
  if (stack.fsdp_version == 2 && stack.wraps_as_accelerate) stack.root_unit = false;
  // Reentrant checkpoints were transformers' default for as long as FSDP1 was accelerate's.
  stack.reentrant = choices[&Stack::reentrant].value_or(stack.fsdp_version == 1);
}

}  // namespace

std::vector<std::string_view> switch_names(StackProfile profile) {
  std::vector<std::string_view> keys;
  visit_switches([&](auto /*member*/, const Switch& key) {
    if (key.profile == profile) keys.push_back(key.name);
  });
  return keys;
}

Stack read_switches(const Fields& fields, StackProfile profile, Stack stack) {
  const Overloaded read{
      [&](bool& value, const Switch& key) { value = fields.flag(key.name); },
      [&](Count& value, const Switch& key) { value = fields.count(key.name, key.range); },
      [&](double& value, const Switch& key) { value = fields.number(key.name, key.range); },
      [&](Seconds& value, const Switch& key) { value = fields.number(key.name, key.range) * key.unit; },
      [&]<NamedEnum E>(E& value, const Switch& key) { value = fields.choice<E>(key.name); },
      [&]<NamedEnum E>(std::optional<E>& value, const Switch& key) { value = fields.choice<E>(key.name); },
      [&]<NamedEnum E>(EnumMap<E, bool>& value, const Switch& key) { value = fields.choices<E>(key.name); }};
  visit_switches([&](auto member, const Switch& key) {
    if (key.profile == profile && (key.required || fields.has(key.name))) read(stack.*member, key);
  });
  if (!fields.has("fp16_reduce_dtype")) stack.fp16_reduce_dtype = stack.reduce_dtype;
  return stack;
}

Stack resolve(Stack stack, const Recipe& recipe, Strategy strategy, const StackChoices& choices) {
  const Precision precision = recipe.precision;
  if (precision == Precision::fp16_mixed) stack.reduce_dtype = stack.fp16_reduce_dtype;
  // Without master weights, gradients are reduced in the dtype that they have.
  if (!is_mixed(precision))
    stack.reduce_dtype = size_of(working_dtype(precision)) == kFp32 ? FloatWidth::fp32 : FloatWidth::bf16;
  stack = choices.over(stack);
  stack.keeps_pair_logits = stack.keeps_pair_logits && recipe.task == TaskKind::dpo;
  settle_autocast(stack, precision, strategy, choices[&Stack::autocast]);
  settle_gradients(stack, choices);
  settle_kernels(stack, recipe, choices);
  settle_parallelism(stack, choices);
  return stack;
}

}  // namespace meshplan
