// How a step generates the completions that it trains on. A job may leave any of it open, and a workload that
// generates has all of it.
#pragma once

#include <cstdint>
#include <optional>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

enum class RolloutEngine : std::uint8_t {
  colocate,      // vLLM or SGLang runs on the trainer's GPUs.
  server,        // It runs on GPUs of its own.
  transformers,  // The model that trains runs generate().
};
constexpr auto enum_names(RolloutEngine /*tag*/) { return names("colocate", "server", "transformers"); }

struct Rollout {
  std::optional<Count> prompt_len;  // This and the next are caps.
  std::optional<Count> completion_len;
  std::optional<double> mean_completion_len;
  std::optional<Count> generations;  // Each prompt gets this many completions.
  std::optional<RolloutEngine> engine;
  std::optional<double> gpu_memory_utilization;  // The engine takes this share of each of its GPUs.
  std::optional<Count> tp;
  std::optional<Count> gpus;  // A server takes these from the cluster.

  bool operator==(const Rollout&) const = default;
};

}  // namespace meshplan
