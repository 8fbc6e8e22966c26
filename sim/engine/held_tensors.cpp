#include "sim/engine/held_tensors.hpp"

#include <algorithm>

#include "sim/engine/ledger.hpp"

namespace meshplan {
namespace {

void add_held(std::vector<HeldTensors>& all, const HeldTensors& more) {
  const auto same = std::ranges::find_if(all, [&](const HeldTensors& each) {
    return each.origin == more.origin && each.part == more.part && each.name == more.name;
  });
  if (same == all.end()) return all.push_back(more);
  same->count += more.count;
  same->bytes += more.bytes;
}

HeldTensors held_in(const Buffer& buffer, Count count) {
  return {HeldTensors::Origin::buffers, part_of(buffer.kind), std::string(name_of(buffer.kind)), count,
          buffer.bytes * real(count)};
}

// A running forward has saved nothing yet, and a running backward no longer counts as saved.
std::vector<HeldTensors> named_tensors(const ModelWork& work, const StageProgram& stage, std::size_t last) {
  std::vector<HeldTensors> all;
  std::vector<Count> saved(work.kinds.size());
  for (std::size_t i = 0; i <= last; ++i) {
    const Action& action = stage.actions[i];
    if (const auto* allocate = std::get_if<Allocate>(&action)) add_held(all, held_in(allocate->buffer, 1));
    if (const auto* free = std::get_if<Free>(&action)) add_held(all, held_in(free->buffer, -1));
    const auto* compute = std::get_if<Compute>(&action);
    if (compute == nullptr || compute->gradients == Gradients::weight) continue;
    saved[work.blocks[compute->block]] += compute->pass == Pass::backward ? -1 : static_cast<int>(i < last);
  }
  for (std::size_t kind = 0; kind < saved.size(); ++kind) {
    auto origin = HeldTensors::Origin::checkpoints;
    for (const OperationMemory& operation : work.kinds[kind].footprint.operations) {
      if (operation.kept > Bytes())
        add_held(all,
                 {origin, operation.part, operation.name, saved[kind], operation.kept * real(saved[kind])});
      origin = HeldTensors::Origin::saved;
    }
  }
  return all;
}

}  // namespace

std::vector<HeldTensors> held_tensors(const ModelWork& work, const StageProgram& stage, std::size_t action,
                                      const MemoryParts& held) {
  std::vector<HeldTensors> all = named_tensors(work, stage, action);
  MemoryParts rest = held;
  for (const HeldTensors& each : all) rest[each.part] -= each.bytes;
  // Evaluation and generation run in place of the tensors that the actions account for.
  std::erase_if(all, [&](const HeldTensors& each) { return rest[each.part] < -1 * kByte; });
  const bool splits = std::ranges::any_of(stage.actions, [](const Action& each) {
    const auto* compute = std::get_if<Compute>(&each);
    return compute != nullptr && compute->gradients == Gradients::weight;
  });
  for (const MemoryPart part : all_of<MemoryPart>()) {
    // A split backward also leaves activations for its second half.
    const bool runs = part == MemoryPart::logits || part == MemoryPart::temporaries ||
                      (part == MemoryPart::activations && !splits);
    const bool is_named = rest[part] >= -1 * kByte;
    all.push_back({.origin = runs && is_named ? HeldTensors::Origin::running : HeldTensors::Origin::other,
                   .part = part,
                   .bytes = is_named ? rest[part] : held[part]});
  }
  std::erase_if(all, [](const HeldTensors& each) { return each.bytes < kByte; });
  std::ranges::stable_sort(all, std::greater<>(), [](const HeldTensors& each) { return each.bytes.value(); });
  return all;
}

}  // namespace meshplan
