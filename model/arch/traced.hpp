// A model as `dry-run` saw it run. Every size is that of one sample, unless it says otherwise.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

// Which size of a product grows with the batch.
enum class Batched : std::uint8_t { nothing, m, k, batch };
constexpr auto enum_names(Batched /*tag*/) { return names("nothing", "m", "k", "batch"); }

struct TracedProduct {
  double m = 0;
  double n = 0;
  double k = 0;
  double batch = 1;
  Batched batched = Batched::m;
  bool full_precision = false;
  std::optional<Bytes> traffic;  // A convolution moves this, since its operands are no matrices.

  double& size(Batched which) { return which == Batched::k ? k : (which == Batched::batch ? batch : m); }
  bool operator==(const TracedProduct&) const = default;
};

struct TracedAttention {
  double heads = 0;
  double queries = 0;
  double keys = 0;
  Count head_dim = 0;
  bool memory_efficient = false;  // A mask or its dtype ruled out the flash kernels.
  bool operator==(const TracedAttention&) const = default;
};

struct TracedPass {
  std::vector<TracedProduct> products;
  std::vector<TracedAttention> attention;
  Bytes traffic;        // The other kernels move this,
  Bytes fixed_traffic;  // and this whatever the batch.
  Count launches = 0;
  Bytes scratch;
  bool operator==(const TracedPass&) const = default;
};

struct TracedParameter {
  Count rows = 1;
  Count columns = 1;
  bool trainable = true;
  bool quantised = false;
  bool tied = false;  // An earlier module holds it.
  bool operator==(const TracedParameter&) const = default;
};

// What one line of one module does.
struct TracedOperation {
  std::string name;
  std::vector<TracedParameter> parameters;
  TracedPass forward;
  TracedPass backward;
  Bytes saved;
  Bytes output;
  bool holds_logits = false;
  Bytes autocast_saved;    // Where autocast leaves a 16-bit stream in fp32, it saves this more,
  Bytes autocast_traffic;  // and moves this more in each pass.
  bool operator==(const TracedOperation&) const = default;
};

// One block.
struct Traced {
  std::vector<TracedOperation> operations;
  Bytes input;
  bool is_layer = false;  // It keeps a model's two ends from being one kind of block with a layer.
  bool operator==(const Traced&) const = default;
};

// A trace holds only at its own length and with activations of its own size.
struct TraceConditions {
  std::optional<Count> seq_len;  // It has none where a sample is no sequence of tokens.
  Bytes activation;
  bool is_tied = false;
  bool has_narrow_weights = false;  // They were 16-bit, so autocast over fp32 ones would widen its stream.
  std::vector<std::pair<std::string, std::string>> training;  // These keys of a job default to the script's.
};

struct TracedModel {
  std::string name;
  TraceConditions conditions;
  std::vector<Traced> blocks;
};

}  // namespace meshplan
