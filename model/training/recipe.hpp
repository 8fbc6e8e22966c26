// How a model is trained, whatever the layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>

#include "base/enums.hpp"
#include "base/units.hpp"
#include "model/arch/image.hpp"
#include "model/data/batching.hpp"
#include "model/training/rollout.hpp"

namespace meshplan {

enum class Precision : std::uint8_t { fp32, tf32, fp16_mixed, bf16_mixed, fp16, bf16, fp8, mxfp8 };
constexpr auto enum_names(Precision /*tag*/) {
  return names("fp32", "tf32", "fp16-mixed", "bf16-mixed", "fp16", "bf16", "fp8", "mxfp8");
}

// What a matrix product's operands are.
enum class Dtype : std::uint8_t { fp32, tf32, fp16, bf16, fp8 };
constexpr auto enum_names(Dtype /*tag*/) { return names("fp32", "tf32", "fp16", "bf16", "fp8"); }

enum class Optimizer : std::uint8_t {
  adamw,
  adamw_8bit,
  lion,
  sgd_momentum,
  adafactor,
  sgd,
  rowwise_adagrad,
  paged_adamw,
  paged_adamw_8bit,
  muon,
};
constexpr auto enum_names(Optimizer /*tag*/) {
  return names("adamw", "adamw-8bit", "lion", "sgd-momentum", "adafactor", "sgd", "rowwise-adagrad",
               "paged-adamw", "paged-adamw-8bit", "muon");
}

enum class Method : std::uint8_t { full, lora, qlora };
constexpr auto enum_names(Method /*tag*/) { return names("full", "lora", "qlora"); }

enum class TaskKind : std::uint8_t { pretrain, sft, dpo, reward, distill, grpo };
constexpr auto enum_names(TaskKind /*tag*/) {
  return names("pretrain", "sft", "dpo", "reward", "distill", "grpo");
}

// These two are the same step: one model, and a loss on the next token.
constexpr bool is_plain(TaskKind task) { return task == TaskKind::pretrain || task == TaskKind::sft; }

// A sample is then a chosen sequence and a rejected one.
constexpr bool takes_pairs(TaskKind task) { return task == TaskKind::dpo || task == TaskKind::reward; }

// Where the log-probabilities of the model before training come from.
enum class Reference : std::uint8_t { model, precomputed, none };
constexpr auto enum_names(Reference /*tag*/) { return names("model", "precomputed", "none"); }

// How frozen weights are held. `bf16` stands for either 16-bit type.
enum class BaseDtype : std::uint8_t { fp32, bf16, int8, nf4 };
constexpr auto enum_names(BaseDtype /*tag*/) { return names("fp32", "bf16", "int8", "nf4"); }

constexpr bool is_quantised(BaseDtype dtype) { return dtype == BaseDtype::int8 || dtype == BaseDtype::nf4; }

enum class AttentionKind : std::uint8_t { eager, flash1, flash2, flash3 };
constexpr auto enum_names(AttentionKind /*tag*/) { return names("eager", "flash1", "flash2", "flash3"); }

enum class LoraTarget : std::uint8_t { q, k, v, o, gate, up, down };
constexpr auto enum_names(LoraTarget /*tag*/) { return names("q", "k", "v", "o", "gate", "up", "down"); }

// Modules that train whole, beside the adapters.
enum class SavedModule : std::uint8_t { embedding, head };
constexpr auto enum_names(SavedModule /*tag*/) { return names("embedding", "head"); }

struct Lora {
  Count rank = 16;
  EnumMap<LoraTarget, bool> targets{{true, true, true, true, true, true, true}};
  double dropout = 0;
  EnumMap<SavedModule, bool> modules_to_save;
  // Whether routed experts get adapters, and whether they are quantised. The stack has the defaults.
  std::optional<bool> experts;
  std::optional<bool> quantize_experts;

  // Linear layers that no target names get adapters only then.
  [[nodiscard]] bool is_all_linear() const { return std::ranges::all_of(targets.values, std::identity()); }
  bool operator==(const Lora&) const = default;
};

// Ways to communicate less that change what is learned. Only a job asks for them.
struct Relaxations {
  double compression = 1;  // Gradients are sent this many times smaller.
  Count local_steps = 1;   // The weights are averaged after this many steps.
  Count parameter_servers = 0;
  bool async_pipeline = false;

  [[nodiscard]] bool of_gradients() const {
    return compression > 1 || local_steps > 1 || parameter_servers > 0;
  }
};

struct Evaluation {
  Count samples = 0;
  std::optional<Count> every;  // It is in steps. Without it, each epoch ends with one.
};

class Batches;

struct Recipe {
  Count seq_len = 0;  // It is 1 for a model without a sequence.
  Count global_batch = 0;
  Precision precision = Precision::bf16_mixed;
  Optimizer optimizer = Optimizer::adamw;
  Method method = Method::full;
  Lora lora;
  ImageSize image;
  Count images = 0;  // Each sequence holds this many.
  Count audio_seconds = 0;
  bool freeze_vision = false;
  Relaxations relaxed;
  TaskKind task = TaskKind::sft;
  std::optional<Reference> reference;
  std::optional<BaseDtype> base_dtype;
  Rollout rollout;
  Batching batching = Batching::padded;
  Count pad_to_multiple_of = 1;
  std::shared_ptr<const Batches> batches;  // It is null where every sample is full length.
  double run_items = 0;  // The worst micro-batch is that of a run whose batches count this many.
  Evaluation evaluation;

  [[nodiscard]] Count sequences_per_sample() const { return takes_pairs(task) ? 2 : 1; }
  [[nodiscard]] Count sequences_per_item() const {
    return batching == Batching::packed ? 1 : sequences_per_sample();
  }

  // Each prompt gets this many completions. The default is that of TRL's num_generations.
  [[nodiscard]] Count generations() const {
    constexpr Count kUsual = 8;
    return rollout.generations.value_or(task == TaskKind::grpo ? std::gcd(kUsual, global_batch) : 1);
  }

  // GRPO always samples its own completions, and distillation may.
  [[nodiscard]] bool generates() const { return task == TaskKind::grpo || rollout != Rollout(); }

  // A rollout's caps may leave some of `seq_len` unused.
  [[nodiscard]] Count longest_sequence() const {
    return rollout.prompt_len && rollout.completion_len ? *rollout.prompt_len + *rollout.completion_len
                                                        : seq_len;
  }

  // TRL's and verl's GRPO have no KL term by default, and so no reference.
  [[nodiscard]] Reference reference_or_default() const {
    return reference.value_or(task == TaskKind::dpo ? Reference::model : Reference::none);
  }
};

// MXFP8 has a scale for each 32 elements, and not for each tensor. Its products run at the same rate.
constexpr bool is_fp8(Precision precision) {
  return precision == Precision::fp8 || precision == Precision::mxfp8;
}

// 16-bit arithmetic over fp32 master weights and moments.
constexpr bool is_mixed(Precision precision) {
  return precision == Precision::fp16_mixed || precision == Precision::bf16_mixed || is_fp8(precision);
}

// Attention and the head work in this, since fp8 training leaves them in 16 bits.
constexpr Dtype working_dtype(Precision precision) {
  switch (precision) {
    case Precision::fp32: return Dtype::fp32;
    case Precision::tf32: return Dtype::tf32;
    case Precision::fp16_mixed:
    case Precision::fp16: return Dtype::fp16;
    default: return Dtype::bf16;
  }
}

// The layers' linear products work in this.
constexpr Dtype linear_dtype(Precision precision) {
  return is_fp8(precision) ? Dtype::fp8 : working_dtype(precision);
}

constexpr Bytes size_of(Dtype dtype) {
  if (dtype == Dtype::fp8) return kByte;
  return dtype == Dtype::fp16 || dtype == Dtype::bf16 ? 2 * kByte : 4 * kByte;
}

inline constexpr Bytes kFp32 = size_of(Dtype::fp32);

}  // namespace meshplan
