#include "model/training/stack.hpp"

namespace meshplan {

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
      [&]<NamedEnum E>(EnumMap<E, bool>& value, const Switch& key) { value = fields.choices<E>(key.name); }};
  visit_switches([&](auto member, const Switch& key) {
    if (key.profile == profile && (key.required || fields.has(key.name))) read(stack.*member, key);
  });
  if (!fields.has("fp16_reduce_dtype")) stack.fp16_reduce_dtype = stack.reduce_dtype;
  return stack;
}

Stack resolve(Stack stack, Precision precision, const StackChoices& choices) {
  if (precision == Precision::fp16_mixed) stack.reduce_dtype = stack.fp16_reduce_dtype;
  // Without master weights, gradients are reduced in the dtype that they have.
  if (!is_mixed(precision))
    stack.reduce_dtype = size_of(working_dtype(precision)) == kFp32 ? ReduceDtype::fp32 : ReduceDtype::bf16;
  return choices.over(stack);
}

}  // namespace meshplan
