#include "report/format/labels.hpp"

#include <fmt/core.h>

#include "base/messages/tasks.hpp"

namespace meshplan {
namespace {

// Picks among one label for each value of the enum, in its order.
template <NamedEnum E, class... Kinds>
Message pick_label(E value, const Kinds&... kinds) {
  static_assert(sizeof...(kinds) == kEnumSize<E>);
  return *std::array{&kinds...}.at(static_cast<std::size_t>(value));
}

}  // namespace

Message label_of(TimePart part) {
  return pick_label(part, msg::part_forward, msg::part_backward, msg::part_recompute, msg::part_optimizer,
                    msg::part_copies, msg::part_host, msg::part_data_parallel, msg::part_tensor_parallel,
                    msg::part_context_parallel, msg::part_expert_parallel, msg::part_pipeline_transfers,
                    msg::part_pipeline_bubble, msg::part_offload, msg::part_inference, msg::part_generation,
                    msg::part_weight_sync);
}

Message label_of(MemoryPart part) {
  return pick_label(part, msg::part_weights, msg::part_gradients, msg::part_optimizer, msg::part_activations,
                    msg::part_logits, msg::part_buffers, msg::part_temporaries, msg::part_rollout);
}

Message label_of(Evidence kind) {
  return pick_label(kind, msg::fitted_gemm, msg::fitted_attention, msg::fitted_elementwise,
                    msg::fitted_launches, msg::fitted_host_copies, msg::part_optimizer,
                    msg::fitted_collectives, msg::fitted_step_time, msg::fitted_memory);
}

Message label_of(std::optional<Axis> lane) {
  if (!lane) return msg::lane_compute;
  return pick_label(*lane, msg::lane_tensor, msg::lane_context, msg::lane_data, msg::lane_replica,
                    msg::lane_expert_tensor, msg::lane_expert, msg::lane_expert_data, msg::lane_next_stage,
                    msg::lane_previous_stage, msg::lane_tied, msg::lane_world, msg::lane_to_host,
                    msg::lane_to_device);
}

Message separated(const MessageKindOf<2>& separator, std::initializer_list<Message> parts) {
  Message whole;
  for (const Message& part : parts) {
    if (!part.empty()) whole = whole.empty() ? part : separator(whole, part);
  }
  return whole;
}

std::string with_decimals(double figure, int decimals) { return fmt::format("{:.{}f}", figure, decimals); }

}  // namespace meshplan
