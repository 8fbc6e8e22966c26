#include "exec/dry_run/replay.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "exec/dry_run/stream_work.hpp"
#include "model/ops/block_work.hpp"
#include "sim/engine/device.hpp"

namespace meshplan {
namespace {

using WorkKind = StreamWork::Kind;

struct Played {
  Seconds issued;
  Seconds start;
  std::optional<Seconds> end;
  std::optional<Device::Ticket> ticket;
  Seconds idle;  // After a synchronisation, the device idles this long before the next.
};

// Kernels take turns on the device, whichever their streams. Transfers run beside them.
class Player {
 public:
  Player(const std::vector<StreamWork>& work, const Step& step)
      : work_(work), step_(step), played_(work.size()) {}

  // The host spends `overhead` between steps, which shows unless it never waits for the device.
  void play(Seconds overhead) {
    while (true) {
      const bool issued = issue();
      const bool moved = start_transfers();
      if (issued || moved || run_kernel()) continue;
      if (!idle()) break;
    }
    rest_until((synchronisation_ ? std::max(host_, device_.now()) : host_) + overhead, TimePart::host);
  }

  [[nodiscard]] const std::vector<Played>& played() const { return played_; }
  [[nodiscard]] StepTime time() const { return {device_.now(), device_.timeline().parts}; }

 private:
  [[nodiscard]] bool are_done(const std::vector<std::size_t>& indices) const {
    return std::ranges::all_of(indices, [&](std::size_t index) { return played_[index].end.has_value(); });
  }

  // The host runs ahead until it has to wait.
  bool issue() {
    const std::size_t first = next_;
    for (; next_ < work_.size(); ++next_) {
      const StreamWork& work = work_[next_];
      if (work.kind == WorkKind::synchronisation) {
        if (!are_done(work.after)) break;
        for (const std::size_t index : work.after)
          host_ = std::max(host_, played_[index].end.value_or(host_));
        synchronisation_ = next_;
      }
      played_[next_].start = host_;
      played_[next_].issued = host_ += work.issue;
      if (work.kind == WorkKind::host) host_works_until_ = host_;
      if (work.kind == WorkKind::host || work.kind == WorkKind::synchronisation)
        played_[next_].end = host_;
      else
        queues_[work.stream].push_back(next_);
    }
    return next_ > first;
  }

  [[nodiscard]] bool is_ready(std::size_t index) const {
    return played_[index].issued <= device_.now() && are_done(work_[index].after);
  }

  // Takes each stream as far as its next kernel.
  bool start_transfers() {
    bool moved = false;
    for (auto& [stream, queue] : queues_) {
      while (!queue.empty() && work_[queue.front()].kind != WorkKind::kernel && is_ready(queue.front())) {
        const StreamWork& work = work_[queue.front()];
        Played& played = played_[queue.front()];
        if (work.kind == WorkKind::transfer) {
          if (!played.ticket) played.ticket = device_.start(work.cost, work.axis);
          played.end = device_.finish_of(*played.ticket);
          if (!played.end) break;
          played.start = device_.start_of(*played.ticket);
        } else {
          played.end = device_.now();
        }
        queue.pop_front();
        moved = true;
      }
    }
    return moved;
  }

  // Other streams go before the default one, since on a GPU they would not wait for it.
  bool run_kernel() {
    for (auto& [stream, queue] : queues_) {
      if (queue.empty() || work_[queue.front()].kind != WorkKind::kernel || !is_ready(queue.front()))
        continue;
      const StreamWork& work = work_[queue.front()];
      played_[queue.front()].start = device_.now();
      device_.run(work.duration, {}, step_.operations[work.operation].phase);
      played_[queue.front()].end = device_.now();
      queue.pop_front();
      return true;
    }
    return false;
  }

  // Returns false when nothing is left to wait for.
  bool idle() {
    std::optional<Seconds> issue;
    std::optional<TimePart> in_flight;
    bool starved = false;
    for (const auto& [stream, queue] : queues_) {
      if (queue.empty()) continue;
      const Played& head = played_[queue.front()];
      if (head.ticket) in_flight = work_[queue.front()].exposed;
      if (head.issued <= device_.now()) continue;
      issue = std::min(head.issued, issue.value_or(head.issued));
      starved |= stream == 0;
    }
    const TimePart part = in_flight && !starved ? *in_flight : TimePart::host;
    const std::optional<Seconds> completion = device_.next_completion();
    if (completion && (!issue || *completion <= *issue))
      device_.idle_until_next_completion(part);
    else if (issue)
      rest_until(*issue, part);
    return completion || issue;
  }

  void rest_until(Seconds time, TimePart part) {
    if (part == TimePart::host) device_.idle_until(std::min(time, host_works_until_), TimePart::offload);
    if (part == TimePart::host) charge(std::max(Seconds(), time - device_.now()));
    device_.idle_until(time, part);
    // Rounding may leave the clock just short of the time.
    for (auto& [stream, queue] : queues_) {
      if (!queue.empty() && played_[queue.front()].issued <= time)
        played_[queue.front()].issued = std::min(played_[queue.front()].issued, device_.now());
    }
  }

  void charge(Seconds idle) {
    if (synchronisation_) played_[*synchronisation_].idle += idle;
  }

  const std::vector<StreamWork>& work_;
  const Step& step_;
  std::vector<Played> played_;
  std::map<int, std::deque<std::size_t>, std::greater<>> queues_;
  Device device_;
  std::size_t next_ = 0;
  std::optional<std::size_t> synchronisation_;
  Seconds host_;
  Seconds host_works_until_;
};

// Sums by a name.
class Shares {
 public:
  void add(const std::string& name, const Place& place, Seconds time) {
    TimeShare& share = shares_.try_emplace(name, TimeShare{place}).first->second;
    ++share.count;
    share.time += time;
  }

  [[nodiscard]] std::vector<TimeShare> slowest_first() const {
    std::vector<TimeShare> all;
    all.reserve(shares_.size());
    for (const auto& [name, share] : shares_) all.push_back(share);
    std::ranges::stable_sort(all, std::greater(), &TimeShare::time);
    return all;
  }

 private:
  std::map<std::string, TimeShare> shares_;
};

Flops useful_flops_of(const Step& step, const ScriptReport& report) {
  StreamOps ops;
  for (const LoggedOperation& operation : step.operations) {
    if (operation.kernels == 0 || operation.phase == TimePart::recompute) continue;
    const Call& call = report.calls[operation.call];
    for (const CallProduct& product : call.products) ops.emplace_back(product.gemm);
    if (call.attention) ops.emplace_back(*call.attention);
  }
  return useful_flops(ops);
}

}  // namespace

PricedStep replay(const Step& step, const ScriptReport& report, const Cluster& cluster, const Stack& stack) {
  const std::vector<StreamWork> all = stream_work(step, report, cluster, stack);
  Player player(all, step);
  player.play(stack.step_overhead * cluster.node.host_slowdown);

  PricedStep priced{.time = player.time(), .flops = useful_flops_of(step, report)};
  Shares modules;
  Shares unmodelled;
  Shares synchronisations;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const StreamWork& work = all[i];
    const Played& played = player.played()[i];
    if (work.kind == WorkKind::wait || work.kind == WorkKind::host) continue;
    const LoggedOperation& operation = step.operations[work.operation];
    const Call& call = report.calls[operation.call];
    const Place place = report.place(operation.site, operation.call, true);
    if (work.kind == WorkKind::synchronisation) {
      synchronisations.add(place.line, {.line = place.line, .operation = place.operation}, played.idle);
      continue;
    }
    StreamSpan span{report.place(operation.site, operation.call, false), operation.phase, work.stream,
                    played.start, played.end.value_or(played.start)};
    span.allocated = operation.allocated;
    if (work.kind == WorkKind::transfer) {
      span.place.operation = work.title;
      span.part = work.exposed;
      priced.collectives += work.sent;
    } else {
      if (!call.writes.empty()) span.shapes = call.writes.front().text;
      if (!place.module.empty()) modules.add(place.module, {place.module}, span.end - span.start);
      if (!call.modelled) unmodelled.add(call.name, {.operation = call.name}, span.end - span.start);
    }
    priced.spans.push_back(std::move(span));
  }
  priced.modules = modules.slowest_first();
  priced.unmodelled = unmodelled.slowest_first();
  priced.synchronisations = synchronisations.slowest_first();
  return priced;
}

}  // namespace meshplan
