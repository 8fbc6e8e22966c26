// Stages meet only in messages and at the gradient norm, so each runs ahead on its own clock until it needs a
// message whose arrival is not yet known. When all are blocked, the earliest transfer in flight is safe to
// end.
#include "sim/engine/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

class Engine {
 public:
  Engine(const Scenario& scenario, const StepProgram& program, const ModelCosts& costs,
         const Interconnect& interconnect, Detail detail)
      : scenario_(scenario),
        costs_(costs),
        interconnect_(interconnect),
        detail_(detail),
        sent_(program.messages.size()),
        byte_time_(kernel_time(Pointwise{kByte, 0}, scenario.cluster->node.gpu)) {
    ranks_.reserve(program.stages.size());
    for (const StageProgram& stage : program.stages) {
      ranks_.push_back({&stage, std::ssize(ranks_), Device(detail == Detail::spans),
                        std::vector<Device::Ticket>(stage.transfers.size())});
      ranks_.back().device.reserve(stage.actions.size() / 4);
    }
  }

  Timeline run() {
    while (!std::ranges::all_of(ranks_, &Rank::is_finished)) {
      bool moved = false;
      for (Rank& rank : ranks_) moved = run_until_blocked(rank) || moved;
      if (!moved && !end_earliest_transfer() && !take_gradient_norm()) throw std::logic_error(deadlock());
    }
    Timeline timeline{latest()};
    for (Rank& rank : ranks_) {
      rank.device.idle_until(timeline.step, TimePart::pipeline_bubble);
      timeline.stages.push_back(rank.device.timeline());
    }
    return timeline;
  }

 private:
  struct Priced {
    CommOp exchange;
    CommCost cost;
  };

  struct Rank {
    const StageProgram* stage;
    Count index;
    Device device;
    std::vector<Device::Ticket> tickets;  // of each transfer's first leg, when it was last started
    std::size_t next = 0;
    EnumMap<Axis, std::array<Priced, 2>> recent;  // most transfers repeat the last one or two on their axis

    [[nodiscard]] bool is_finished() const { return next == stage->actions.size(); }
  };

  struct Sent {
    const Device* sender = nullptr;
    Device::Ticket first = 0;
    Device::Ticket last = 0;
  };

  bool run_until_blocked(Rank& rank) {
    const std::size_t from = rank.next;
    for (; !rank.is_finished(); ++rank.next) {
      rank.device.begin_action(static_cast<int>(rank.next));
      if (!std::visit([&](const auto& action) { return perform(rank, action); },
                      rank.stage->actions[rank.next])) {
        break;
      }
      rank.device.end_action();
    }
    return rank.next != from;
  }

  // Each returns false if the rank has to wait for another.
  bool perform(Rank& rank, const Compute& compute) const {
    const PassCost& pass = costs_[scenario_.workload.model().blocks[compute.block]][compute.pass];
    (detail_ == Detail::spans ? run_segments : run_pass)(rank.device, pass);
    return true;
  }

  bool perform(Rank& rank, const Start& start) {
    const Transfer& transfer = rank.stage->transfers[start.transfer];
    std::optional<Device::Ticket> last;
    for (const CommOp& comm : transfer.comms) {
      rank.device.run({}, comm_launch(scenario_), TimePart::host);
      const Device::Ticket ticket = rank.device.start(cost_of(rank, comm), comm.axis, last);
      if (!last) rank.tickets[start.transfer] = ticket;
      last = ticket;
    }
    if (transfer.purpose == Purpose::send && last) {
      sent_[transfer.subject] = {&rank.device, rank.tickets[start.transfer], *last};
    }
    return true;
  }

  bool perform(Rank& rank, const Wait& wait) const {
    const Transfer& transfer = rank.stage->transfers[wait.transfer];
    for (int comm = 0; comm < std::ssize(transfer.comms); ++comm)
      rank.device.wait(rank.tickets[wait.transfer] + comm);
    if (transfer.purpose != Purpose::receive) return true;
    const Sent& sent = sent_[transfer.subject];
    const std::optional<Seconds> arrival =
        sent.sender != nullptr ? sent.sender->finish_of(sent.last) : std::nullopt;
    if (!arrival) return false;
    rank.device.idle_until(sent.sender->start_of(sent.first), TimePart::pipeline_bubble);
    rank.device.idle_until(*arrival, TimePart::pipeline_transfers);
    return true;
  }

  bool perform(Rank& rank, const Overhead& overhead) const {
    if (overhead.synchronises) rank.device.set_host_lead({});
    rank.device.run(byte_time_ * (overhead.traffic / kByte),
                    overhead.host * scenario_.cluster->node.host_slowdown, TimePart::copies);
    return true;
  }

  bool perform(Rank& rank, const Update& update) const {
    rank.device.run(update_time(update, *scenario_.cluster), {},
                    update.on_host ? TimePart::offload : TimePart::optimizer);
    return true;
  }

  bool perform(Rank& /*rank*/, const GradientNorm& /*norm*/) const { return norm_taken_; }
  static bool perform(Rank& /*rank*/, const Allocate& /*allocate*/) { return true; }
  static bool perform(Rank& /*rank*/, const Free& /*free*/) { return true; }

  const CommCost& cost_of(Rank& rank, const CommOp& exchange) const {
    auto& [newer, older] = rank.recent[exchange.axis];
    if (newer.exchange != exchange) std::swap(newer, older);
    if (newer.exchange != exchange) newer = {exchange, interconnect_.cost(exchange, rank.index)};
    return newer.cost;
  }

  bool end_earliest_transfer() {
    Rank* earliest = nullptr;
    Seconds when;
    for (Rank& rank : ranks_) {
      const std::optional<Seconds> next = rank.device.next_completion();
      if (next && (earliest == nullptr || *next < when)) {
        earliest = &rank;
        when = *next;
      }
    }
    if (earliest != nullptr) earliest->device.idle_until_next_completion(TimePart::pipeline_bubble);
    return earliest != nullptr;
  }

  bool take_gradient_norm() {
    const auto arrived = [](const Rank& rank) {
      return !rank.is_finished() && std::holds_alternative<GradientNorm>(rank.stage->actions[rank.next]);
    };
    if (!std::ranges::all_of(ranks_, arrived)) return false;
    const Seconds all_there = latest();
    for (Rank& rank : ranks_) {
      rank.device.idle_until(all_there, TimePart::pipeline_bubble);
      rank.device.idle_until(all_there + gradient_norm_time(interconnect_), TimePart::data_parallel);
      rank.device.set_host_lead({});
    }
    return norm_taken_ = true;
  }

  [[nodiscard]] Seconds latest() const {
    Seconds time;
    for (const Rank& rank : ranks_) time = std::max(time, rank.device.now());
    return time;
  }

  [[nodiscard]] std::string deadlock() const {
    std::string text = "the step program deadlocks";
    for (const Rank& rank : ranks_) {
      if (rank.is_finished()) continue;
      text += fmt::format("; stage {} is at '{}'", rank.index,
                          describe(rank.stage->actions[rank.next], *rank.stage));
    }
    return text;
  }

  const Scenario& scenario_;
  const ModelCosts& costs_;
  const Interconnect& interconnect_;
  Detail detail_;
  std::vector<Rank> ranks_;
  std::vector<Sent> sent_;
  Seconds byte_time_;  // of a copy
  bool norm_taken_ = false;
};

}  // namespace

Timeline simulate(const Scenario& scenario, const StepProgram& program, const ModelCosts& costs,
                  const Interconnect& interconnect, Detail detail) {
  return Engine(scenario, program, costs, interconnect, detail).run();
}

Seconds gradient_norm_time(const Interconnect& interconnect) {
  return interconnect.cost({Collective::all_reduce, Axis::world, kFp32}).duration;
}

}  // namespace meshplan
