// The events of a PyTorch profiler's trace that bear on a step, read in one pass.
#pragma once

#include "planner/evidence/byte_source.hpp"
#include "planner/evidence/evidence.hpp"

namespace meshplan {

struct GpuEvent {
  enum class Kind : std::uint8_t { other, communication, softmax, tf32_product, fused_attention };

  Interval when;
  std::uint32_t operation = 0;  // It is the id of the operation that launched it.
  std::uint32_t launch = 0;
  std::uint8_t device = 0;
  Kind kind = Kind::other;
};

struct TraceEvents {
  std::string device;
  Count devices = 0;
  Count rank = 0;
  std::vector<GpuEvent> gpu;
  std::vector<Interval> steps;
  std::vector<Interval> loading;
  std::vector<Timing> collectives;
  std::map<std::uint32_t, Gemm> products;           // Their keys are the operations' ids.
  std::map<std::uint32_t, std::uint32_t> launches;  // These map a launch to its product.
  bool has_batched_products = false;
};

TraceEvents read_trace_events(ByteSource& source);

}  // namespace meshplan
