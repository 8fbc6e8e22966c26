// One row of a block's table: what an operation holds, runs, sends and saves on one rank for one micro-batch.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include <optional>
#include "model/training/mesh.hpp"
#include "model/training/recipe.hpp"

namespace meshplan {

// `batch` products of (m x k)(k x n).
struct Gemm {
  double m = 0;
  double n = 0;
  double k = 0;
  Dtype dtype = Dtype::bf16;
  Bytes result;  // moved for each element of the result
  double batch = 1;
  Count launches = 1;            // above 1 where the batch is a loop
  std::optional<Bytes> traffic;  // of each product, where its operands are not plain matrices

  [[nodiscard]] Flops flops() const { return Flops(2 * m * n * k * batch); }
};

// Attention that never writes its scores. `keys` is the mean number that a query sees, after masking.
struct FlashAttention {
  double heads = 0;  // times the sequences
  double queries = 0;
  double keys = 0;
  Count head_dim = 0;
  AttentionKind kind = AttentionKind::flash2;
  Dtype dtype = Dtype::bf16;
  bool backward = false;
  Count launches = 1;  // the steps of a context ring, each of this size

  // Two products forward. Backward has four, and makes the scores again.
  [[nodiscard]] Flops flops() const {
    return Flops((backward ? 10 : 4) * heads * queries * keys * real(head_dim) * real(launches));
  }
};

// Kernels that memory bandwidth limits.
struct Pointwise {
  Bytes traffic;
  Count launches = 1;
};

enum class Collective : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, send };
constexpr auto enum_names(Collective /*tag*/) {
  return names("all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "send");
}

// Starts a collective. `bytes` is the whole buffer, as nccl-tests counts it.
struct CommOp {
  Collective collective = Collective::all_reduce;
  Axis axis = Axis::tensor;
  Bytes bytes;
  Count repeats = 1;

  friend bool operator==(const CommOp&, const CommOp&) = default;
};

// The exchanges of one transfer, of which there are at most three. The search makes millions, so they avoid
// the heap.
struct CommSequence {
  std::array<CommOp, 3> all;
  std::size_t count = 0;

  CommSequence& add(const CommOp& comm) {
    all.at(count++) = comm;
    return *this;
  }
  [[nodiscard]] const CommOp* begin() const { return all.data(); }
  [[nodiscard]] const CommOp* end() const { return all.data() + count; }
  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] bool empty() const { return count == 0; }
  [[nodiscard]] const CommOp& back() const { return all.at(count - 1); }
};

// Waits for the exchange started last.
struct Join {};

// The host reads a result, and so loses its lead over the device.
struct HostSync {};

using StreamOp = std::variant<Gemm, FlashAttention, Pointwise, CommOp, Join, HostSync>;
using StreamOps = std::vector<StreamOp>;

inline void append(StreamOps& steps, const StreamOps& more) {
  steps.insert(steps.end(), more.begin(), more.end());
}

// Dense parameters are copied along the data axis, and experts along their own.
enum class ParameterGroup : std::uint8_t { dense, expert };
constexpr auto enum_names(ParameterGroup /*tag*/) { return names("dense", "expert"); }

constexpr Axis data_axis(ParameterGroup group) {
  return group == ParameterGroup::dense ? Axis::data : Axis::expert_data;
}

// Which dimension of a matrix the tensor-parallel ranks share out.
enum class Split : std::uint8_t { none, rows, columns };

enum class Role : std::uint8_t { matrix, bias, scale, lora_a, lora_b };
constexpr auto enum_names(Role /*tag*/) { return names("matrix", "bias", "scale", "lora_a", "lora_b"); }

// Where a tied embedding stands.
enum class Tie : std::uint8_t {
  none,
  borrowed,  // the head's use of a table that its own stage holds
  copied,    // held by both the first and the last stage
};

// `stack` matrices of rows x columns, whole, of which a rank holds `local_stack`, each cut into `shards`.
struct Parameter {
  std::string_view module;
  Role role = Role::matrix;
  Count rows = 1;
  Count columns = 1;
  Split split = Split::none;
  Count shards = 1;
  Count stack = 1;
  Count local_stack = 1;
  ParameterGroup group = ParameterGroup::dense;
  bool trainable = true;
  bool quantised = false;
  Tie tie = Tie::none;
  Count sections = 1;   // of its rows, each split on its own: q, k and v in one matrix are three
  bool packed = false;  // one tensor with the parameter before it
  bool sparse = false;  // a rank's own rows of embedding tables, which their backward updates

  [[nodiscard]] Count local_rows() const { return split == Split::rows ? ceil_div(rows, shards) : rows; }
  [[nodiscard]] Count local_columns() const {
    return split == Split::columns ? ceil_div(columns, shards) : columns;
  }
  [[nodiscard]] double elements() const {
    return real(local_stack) * real(local_rows()) * real(local_columns());
  }
};

// What the recomputation policies tell apart.
enum class OperationKind : std::uint8_t { other, linear, attention, loss };

struct Operation {
  std::string_view name;
  OperationKind kind = OperationKind::other;
  std::vector<Parameter> parameters;
  StreamOps forward;
  StreamOps backward;
  Bytes saved;             // from forward until its own backward
  Bytes inner;             // the part of `saved` that rerunning this operation alone gives back
  Bytes output;            // what a policy keeps in order not to rerun it
  Bytes forward_scratch;   // live during forward, beyond `saved`
  Bytes backward_scratch;  // live during backward, beyond `saved` and the parameters' gradients
};

using Operations = std::vector<Operation>;

}  // namespace meshplan
