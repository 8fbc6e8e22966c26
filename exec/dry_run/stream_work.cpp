#include "exec/dry_run/stream_work.hpp"

#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

using virtual_gpu::Direction;
using virtual_gpu::Entry;

// A kernel of a type that the GPU has no rate for runs as the GPU runs fp32.
template <class Kernel>
Seconds time_on(Kernel kernel, const Gpu& gpu) {
  if (!gpu.peak[kernel.dtype]) kernel.dtype = Dtype::fp32;
  return kernel_time(kernel, gpu);
}

class WorkWriter {
 public:
  WorkWriter(const Step& step, const ScriptReport& report, const Cluster& cluster, const Stack& stack)
      : step_(step), report_(report), cluster_(cluster), stack_(stack), priced_(step.operations.size()) {}

  std::vector<StreamWork> write() && {
    for (const StreamCall& call : step_.calls) {
      add_host_work(call.operation);
      add(call);
    }
    add_host_work(step_.operations.size() - 1);
    return std::move(work_);
  }

 private:
  using Kind = StreamWork::Kind;

  [[nodiscard]] const Gpu& gpu() const { return cluster_.node.gpu; }
  [[nodiscard]] Seconds launch() const { return stack_.launch * cluster_.node.host_slowdown; }

  // An offloaded optimizer's operations, up to this one, launch nothing.
  void add_host_work(std::size_t last) {
    for (; hosted_ <= last; ++hosted_) {
      const Call& call = report_.calls[step_.operations[hosted_].call];
      if (!call.on_host) continue;
      const Seconds time = update_time({.traffic = call.traffic, .on_host = true}, cluster_);
      work_.push_back({.kind = Kind::host, .operation = hosted_, .issue = time});
    }
  }

  StreamWork& push(Kind kind, const StreamCall& call, Seconds issue = {}) {
    const int stream = streams_.try_emplace(call.record.stream, streams_.size()).first->second;
    if (kind != Kind::synchronisation) last_[call.record.stream] = work_.size();
    return work_.emplace_back(
        StreamWork{.kind = kind, .stream = stream, .operation = call.operation, .issue = issue});
  }

  [[nodiscard]] static std::vector<std::size_t> at(const std::map<std::uint64_t, std::size_t>& known,
                                                   std::uint64_t key) {
    const auto found = known.find(key);
    return found == known.end() ? std::vector<std::size_t>() : std::vector{found->second};
  }

  void add(const StreamCall& call) {
    const virtual_gpu::Record& record = call.record;
    switch (record.entry) {
      case Entry::kernel: return add_kernel(call);
      case Entry::copy: return add_copy(call);
      case Entry::collective: return add_collective(call);
      case Entry::record_event:
        events_.erase(record.first);
        if (last_.contains(record.stream)) events_[record.first] = last_[record.stream];
        return;
      case Entry::wait_event: push(Kind::wait, call).after = at(events_, record.first); return;
      case Entry::synchronise_event:
        push(Kind::synchronisation, call).after = at(events_, record.first);
        return;
      case Entry::synchronise_stream:
        push(Kind::synchronisation, call).after = at(last_, record.stream);
        return;
      default:
        StreamWork& all = push(Kind::synchronisation, call);
        for (const auto& [stream, last] : last_) all.after.push_back(last);
    }
  }

  // An operation's first kernel stands for all of its kernels.
  void add_kernel(const StreamCall& launched) {
    Seconds time = kernel_time(Pointwise{}, gpu());
    if (launched.is_inside) {
      if (priced_[launched.operation]) return;
      priced_[launched.operation] = true;
      time = operation_time(step_.operations[launched.operation]);
    }
    push(Kind::kernel, launched, launch()).duration = time * straggling(gpu(), cluster_.gpus);
  }

  [[nodiscard]] Seconds operation_time(const LoggedOperation& operation) const {
    const Call& call = report_.calls[operation.call];
    Seconds time = call.attention ? time_on(*call.attention, gpu()) : Seconds();
    for (const CallProduct& product : call.products) time += time_on(product.gemm, gpu());
    const Count others = operation.kernels - std::ssize(call.products) - (call.attention ? 1 : 0);
    const double efficiency = operation.phase == TimePart::optimizer ? gpu().generation.optimizer_efficiency
                                                                     : stack_.pointwise_efficiency;
    return time + kernel_time(Pointwise{call.traffic / efficiency, std::max<Count>(0, others)}, gpu());
  }

  void add_copy(const StreamCall& call) {
    const Bytes size(static_cast<double>(call.record.first));
    const auto direction = static_cast<Direction>(call.record.second);
    if (direction == Direction::on_device) {
      // It reads and writes each byte.
      push(Kind::kernel, call, launch()).duration = kernel_time(Pointwise{2 * size}, gpu());
      return;
    }
    StreamWork& copy = push(Kind::transfer, call, launch());
    copy.axis = direction == Direction::to_host ? Axis::to_host : Axis::to_device;
    if (report_.key("layout.offload", Offload::none) != Offload::none) copy.exposed = exposed_as(copy.axis);
    copy.cost = Interconnect(cluster_, {{}, cluster_.gpus}, rate_).cost({.axis = copy.axis, .bytes = size});
    copy.title = fmt::format("copy {} {}", name_of(copy.axis), format_bytes(size));
  }

  // NCCL is not told what a group is for, so that is judged by what it sends and when.
  [[nodiscard]] Axis axis_of(Collective collective, Group group, const LoggedOperation& operation) const {
    if (collective == Collective::send) return Axis::next_stage;
    const bool in_model =
        activity_of(operation.phase) == Activity::block_pass && report_.sites[operation.site].module != 0;
    if (in_model) return collective == Collective::all_to_all ? Axis::expert : Axis::tensor;
    if (group.size == cluster_.gpus) return Axis::data;
    return group.stride == 1 ? Axis::data : Axis::replica;
  }

  void add_collective(const StreamCall& call) {
    const virtual_gpu::Record& record = call.record;
    const Group group{static_cast<Count>(record.third >> virtual_gpu::kGroupShift),
                      static_cast<std::uint32_t>(record.third)};
    if (group.size < 2) return;
    static_assert(static_cast<int>(virtual_gpu::Pattern::send) == static_cast<int>(Collective::send));
    const auto collective = static_cast<Collective>(record.second);
    const Bytes size(static_cast<double>(record.first));
    StreamWork& sent = push(Kind::transfer, call, stack_.collective_launch * cluster_.node.host_slowdown);
    sent.axis = axis_of(collective, group, step_.operations[call.operation]);
    sent.exposed = exposed_as(sent.axis);
    sent.sent[collective] = size;
    sent.cost = collective_cost(collective, size, route_of(cluster_, group, rate_), gpu());
    sent.title = fmt::format("{} {} over {} ranks", name_of(collective), format_bytes(size), group.size);
  }

  const Step& step_;
  const ScriptReport& report_;
  const Cluster& cluster_;
  const Stack& stack_;
  ByteRate rate_ = network_rate(cluster_);
  std::vector<bool> priced_;
  std::size_t hosted_ = 0;
  std::map<std::uint32_t, int> streams_{{0, 0}};
  std::map<std::uint64_t, std::size_t> last_;    // Each stream's newest work.
  std::map<std::uint64_t, std::size_t> events_;  // The work that each event follows.
  std::vector<StreamWork> work_;
};

}  // namespace

std::vector<StreamWork> stream_work(const Step& step, const ScriptReport& report, const Cluster& cluster,
                                    const Stack& stack) {
  return WorkWriter(step, report, cluster, stack).write();
}

}  // namespace meshplan
