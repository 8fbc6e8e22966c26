// One row of a block's table: what an operation holds, runs, sends and saves on one rank for one micro-batch.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/training/mesh.hpp"
#include "model/training/recipe.hpp"

namespace meshplan {

inline constexpr double kFlopsPerMultiplyAdd = 2;

// `batch` products of (m x k)(k x n).
struct Gemm {
  double m = 0;
  double n = 0;
  double k = 0;
  Dtype dtype = Dtype::bf16;
  Bytes result;  // This much moves for each element of the result.
  double batch = 1;
  Count launches = 1;            // It is above 1 where the batch is a loop.
  std::optional<Bytes> traffic;  // Each product moves this, if its operands are not plain matrices.
  bool misaligned = false;       // A matrix's rows are no multiple of 16 bytes, which the fast kernels need.
  bool grouped = false;          // The batch is of experts, whose rows the router decides.
  bool of_weights = false;       // It is a weight's gradient, which nothing else in backward waits for.

  [[nodiscard]] Flops flops() const { return Flops(kFlopsPerMultiplyAdd * m * n * k * batch); }
};

// Tensor cores load rows 16 bytes at a time.
inline bool is_aligned(double elements, Dtype dtype) {
  return dtype == Dtype::fp32 || static_cast<Count>(elements * size_of(dtype).value()) % 16 == 0;
}

// Attention that never writes its scores. `keys` is the mean number that a query sees, after masking.
struct FlashAttention {
  double heads = 0;  // Those of all sequences are counted.
  double queries = 0;
  double keys = 0;
  Count head_dim = 0;
  AttentionKind kind = AttentionKind::flash2;
  Dtype dtype = Dtype::bf16;
  bool backward = false;
  Count launches = 1;  // Each step of a context ring is one launch of this size.

  // Forward makes the scores and the output. Backward has two gradients for each, and makes the scores again.
  static constexpr double kForwardProducts = 2;
  static constexpr double kBackwardProducts = 2 * kForwardProducts + 1;

  [[nodiscard]] Flops flops() const {
    const double products = backward ? kBackwardProducts : kForwardProducts;
    return Flops(kFlopsPerMultiplyAdd * products * heads * queries * keys * real(head_dim) * real(launches));
  }
};

// Kernels that memory bandwidth limits.
struct Pointwise {
  Bytes traffic;
  Count launches = 1;

  friend constexpr Pointwise operator+(Pointwise a, Pointwise b) {
    return {a.traffic + b.traffic, a.launches + b.launches};
  }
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
  Count fan_out = 1;  // An all-to-all has each token this many times, but sends it to a node or a rank once.

  friend bool operator==(const CommOp&, const CommOp&) = default;
};

// A transfer has at most three collectives. The search makes millions, so they avoid the heap.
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

// Waits for the collective that started last.
struct Join {};

// The host reads a result, and so loses its lead over the device.
struct HostSync {};

// The host works this long, beyond launching kernels.
struct HostWork {
  Seconds time;
};

using StreamOp = std::variant<Gemm, FlashAttention, Pointwise, CommOp, Join, HostSync, HostWork>;
using StreamOps = std::vector<StreamOp>;

// Both take a braced list too, without a copy of it on the heap.
template <class Ops = std::initializer_list<StreamOp>>
void append(StreamOps& ops, const Ops& more) {
  ops.insert(ops.end(), more.begin(), more.end());
}
template <class Ops = std::initializer_list<StreamOp>>
void prepend(StreamOps& ops, const Ops& more) {
  ops.insert(ops.begin(), more.begin(), more.end());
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
  borrowed,  // The head uses a table that its own stage holds.
  copied,    // Both the first and the last stage hold the table.
};

// There are `stack` matrices of rows x columns. A rank holds `local_stack` of them, each cut into `shards`.
struct Parameter {
  std::string module;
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
  Count sections = 1;   // Each section of rows is split on its own, as q, k and v in one matrix are.
  bool packed = false;  // It shares a tensor with the parameter before it.
  bool sparse = false;  // It is a rank's own rows of embedding tables, which their backward updates.
  bool unused = false;  // It would train, but no gradient reaches it, so it has no optimizer state either.
  // It trains in a dtype of this share of the size that other trained weights have, and so does its state.
  double narrowing = 1;
  bool in_layer = false;  // It is the matrix of a layer's product, which fp8 and Muon apply to.

  [[nodiscard]] Count local_rows() const { return split == Split::rows ? ceil_div(rows, shards) : rows; }
  [[nodiscard]] Count local_columns() const {
    return split == Split::columns ? ceil_div(columns, shards) : columns;
  }
  [[nodiscard]] double elements() const {
    return real(local_stack) * real(local_rows()) * real(local_columns());
  }
  [[nodiscard]] double trained_elements() const { return trainable ? narrowing * elements() : 0; }
};

// What the recomputation policies tell apart.
enum class OperationKind : std::uint8_t { other, linear, attention, loss };

struct Operation {
  std::string name;
  OperationKind kind = OperationKind::other;
  std::vector<Parameter> parameters;
  StreamOps forward;
  StreamOps backward;
  Bytes saved;             // It is held from forward until its own backward.
  Bytes inner;             // Rerunning this operation alone gives back this part of `saved`.
  Bytes output;            // A policy keeps this in order not to rerun it.
  Bytes forward_scratch;   // It is live during forward, beyond `saved`.
  Bytes backward_scratch;  // It is live during backward, beyond `saved` and the parameters' gradients.
  Count lingers =
      0;         // This many other layers' reruns of it are still held while its own layer runs backward.
  Bytes tensor;  // Its memory comes in tensors of this size, where it is not in one.
  EnumMap<Submodule, bool> within;
};

using Operations = std::vector<Operation>;

}  // namespace meshplan
