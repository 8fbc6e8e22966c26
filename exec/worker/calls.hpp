// A probe as something to call again and again, on the code that training runs.
#pragma once

#include <map>

#include "exec/worker/runtime/device.hpp"
#include "exec/worker/runtime/process_groups.hpp"

namespace meshplan::worker {

struct Call {
  std::function<void()> run;  // It is empty on a rank that is left without a partner.
  double times = 1;           // One call does what the probe describes this many times.
};

class Calls {
 public:
  Calls(const ProbeRequest& request, Count rank, Device& device, const Connector& connector)
      : request_(request), rank_(rank), device_(device), connector_(connector) {}

  // Every rank must make the same ones in the same order, because groups connect on first use.
  Call make(const Probe& probe);

 private:
  [[nodiscard]] Call call(const Gemm& gemm) const;
  [[nodiscard]] Call call(const FlashAttention& attention) const;
  [[nodiscard]] Call call(const Pointwise& kernels) const;
  [[nodiscard]] Call call(const Launches& launches) const;
  [[nodiscard]] Call call(const HostCopy& copy) const;
  [[nodiscard]] Call call(const AdamStep& step) const;
  Call call(const GroupCall& call);

  [[nodiscard]] Tensor random(at::IntArrayRef sizes, Dtype dtype) const;
  [[nodiscard]] Tensor filled(Bytes size, double value) const;
  const Communicator& communicator(const Group& group, bool reversed);

  const ProbeRequest& request_;
  Count rank_;
  Device& device_;
  const Connector& connector_;
  std::map<std::string, Communicator> communicators_;
};

}  // namespace meshplan::worker
