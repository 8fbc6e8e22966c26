#include "exec/worker/calls.hpp"

#include <ATen/Context.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/silu.h>

#include "exec/worker/modules/flash.hpp"
#include "exec/worker/runtime/adamw.hpp"

namespace meshplan::worker {
namespace {

Count whole(double size) { return static_cast<Count>(size); }

at::ScalarType scalar_type_of(Dtype dtype) {
  return dtype == Dtype::fp16 ? at::kHalf : dtype_of(size_of(dtype));
}

}  // namespace

Call Calls::make(const Probe& probe) {
  const auto* gemm = std::get_if<Gemm>(&probe);
  at::globalContext().setAllowTF32CuBLAS(gemm != nullptr && gemm->dtype == Dtype::tf32);
  return std::visit([this](const auto& each) { return this->call(each); }, probe);
}

// Constants would draw less power, and so let a GPU clock higher than it does in training.
Tensor Calls::random(at::IntArrayRef sizes, Dtype dtype) const {
  return at::empty(sizes, at::TensorOptions(device_.id()).dtype(scalar_type_of(dtype))).uniform_(-1, 1);
}

Tensor Calls::filled(Bytes size, double value) const {
  return at::empty({whole(size / kFp32)}, at::TensorOptions(device_.id())).fill_(value);
}

// The products cycle through the layouts of a linear layer's output, its input's gradient and its weights'.
Call Calls::call(const Gemm& gemm) const {
  const Tensor a = random({whole(gemm.m), whole(gemm.k)}, gemm.dtype);
  const Tensor b = random({whole(gemm.k), whole(gemm.n)}, gemm.dtype);
  const auto transposed = [](const Tensor& x) { return x.view({x.size(1), x.size(0)}).t(); };
  const std::array<std::pair<Tensor, Tensor>, 3> layouts{{{a, transposed(b)}, {a, b}, {transposed(a), b}}};
  return {[layouts, products = gemm.launches] {
    for (Count i = 0; i < products; ++i) {
      const auto& [left, right] = layouts[i % layouts.size()];
      left.mm(right);
    }
  }};
}

Call Calls::call(const FlashAttention& attention) const {
  const auto values = [&] {
    return random({1, whole(attention.queries), whole(attention.heads), attention.head_dim}, attention.dtype);
  };
  const Qkv in{values(), values(), values()};
  const bool causal = attention.keys < attention.queries;
  if (!attention.backward) return {[=] { flash(in, causal); }};
  return {[=, dout = values(), result = flash(in, causal)] { flash_backward(dout, in, result, causal); }};
}

Call Calls::call(const Pointwise& kernels) const {
  // Two tensors are read and one is written.
  const Tensor a = filled(kernels.traffic / 3, 1);
  const Tensor b = filled(kernels.traffic / 3, 2);
  // A GPU's elementwise kernels all run at the rate of its memory. A CPU's do not, so it is timed on a
  // layer's own.
  if (a.is_cpu()) return {[=] { at::silu(a).mul(b); }};
  return {[=] { a.add(b); }};
}

Call Calls::call(const Launches& launches) const {
  return {[a = filled(kFp32, 1), count = launches.count] {
    for (Count i = 0; i < count; ++i) a.add(a);
  }};
}

// One call copies to the host and back, so it counts twice.
Call Calls::call(const HostCopy& copy) const {
  const Tensor on_device = filled(copy.bytes, 1);
  const Tensor on_host = at::from_blob(device_.host_memory(on_device.nbytes()), on_device.sizes());
  return {[=] {
            on_host.copy_(on_device, /*non_blocking=*/true);
            on_device.copy_(on_host, /*non_blocking=*/true);
          },
          2};
}

Call Calls::call(const AdamStep& step) const {
  const auto values = [&](double value) { return filled(step.elements * kFp32, value); };
  // With no learning rate the weights stay as they are, and never become denormal.
  const AdamState state{values(1), values(1), values(1), values(1)};
  return {[state, one = filled(kFp32, 1).reshape({})] { adamw(state, one, one, 0); }};
}

const Communicator& Calls::communicator(const Group& group, bool reversed) {
  const std::string name =
      c10::str("probe/", group.size, "/", group.stride, "/", group.first(rank_), "/", reversed);
  if (!communicators_.contains(name)) {
    const Count index = group.index_of(rank_);
    communicators_[name] = connector_.connect(name, reversed ? group.size - 1 - index : index, group.size);
  }
  return communicators_[name];
}

Call Calls::call(const GroupCall& call) {
  // Every group of this shape runs at once, as those of one axis do in a step.
  const Count per_node = request_.ranks_per_node;
  const Group members{call.ranks, call.ranks == call.nodes ? per_node : 1};
  const Count last = members.first(rank_) + (members.size - 1) * members.stride;
  if (last >= request_.ranks) return {};
  const bool crosses = last / per_node != members.first(rank_) / per_node;
  if (call.nodes == 1 && crosses) return {};

  const Communicator group = communicator(members, false);
  // The buffer holds zeros, since sums of anything else would overflow.
  const Tensor buffer = filled(call.bytes, 0);
  const auto result = [buffer] { return at::empty(buffer.sizes(), buffer.options()); };
  switch (call.collective) {
    case Collective::all_reduce: return {[=] { group.all_reduce(buffer); }};
    case Collective::all_gather:
      return {[=] {
        const Tensor gathered = result();
        group.shard_of(gathered).copy_(group.shard_of(buffer));
        group.all_gather(gathered);
      }};
    case Collective::reduce_scatter:
      return {[=] {
        group.reduce_scatter(buffer);
        group.shard_of(buffer).clone();
      }};
    case Collective::all_to_all: return {[=] { group.all_to_all(result(), buffer); }};
    // These two change direction, or a sender would run ahead and hide the latency.
    case Collective::broadcast:
      return {[=] {
                group.broadcast(buffer, 0);
                group.broadcast(buffer, group.size() - 1);
              },
              2};
    case Collective::send: break;
  }
  return {[=, back = communicator(members, true)] {
            for (const Communicator& pair : {group, back})
              pair.send_recv(pair.index() == 0 ? buffer : result());
          },
          2};
}

}  // namespace meshplan::worker
