// Stages meet only in messages and at the gradient norm, so each runs ahead on its own clock until it needs a
// message whose arrival is not yet known. When all are blocked, the earliest transfer is safe to end.
#include "sim/engine/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace meshplan {
namespace {

class Engine {
 public:
  Engine(const StepProgram& program, const ModelWork& work, const ModelCosts& blocks, const StepCosts& costs,
         Detail detail)
      : work_(work), blocks_(blocks), costs_(costs), detail_(detail), sent_(program.messages.size()) {
    if (costs.scenario.workload.schedule().splits_backward) {
      for (const BlockCost& block : blocks) input_halves_.push_back(input_half(block[Pass::backward]));
    }
    ranks_.reserve(program.stages.size());
    for (const StageProgram& stage : program.stages) {
      ranks_.push_back({&stage, std::ssize(ranks_), Device(detail == Detail::spans),
                        std::vector<Device::Ticket>(stage.transfers.size())});
      // A transfer comes with at least three other actions.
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
    CommOp comm;
    CommCost cost;
  };

  struct Rank {
    const StageProgram* stage;
    Count index;
    Device device;
    std::vector<Device::Ticket> tickets;  // Each is a transfer's first collective, as it was last started.
    std::size_t next = 0;
    EnumMap<Axis, std::array<Priced, 2>> recent;  // Most transfers repeat the last one or two on their axis.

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
    const int kind = work_.blocks[compute.block];
    const PassCost& pass =
        compute.gradients == Gradients::input ? input_halves_[kind] : blocks_[kind][compute.pass];
    if (compute.gradients == Gradients::weight) {
      rank.device.run(pass.weights_device, pass.weights_host, TimePart::backward);
    } else {
      (detail_ == Detail::spans ? run_segments : run_pass)(rank.device, pass);
    }
    return true;
  }

  bool perform(Rank& rank, const Start& start) {
    const Transfer& transfer = rank.stage->transfers[start.transfer];
    std::optional<Device::Ticket> last;
    for (const CommOp& comm : transfer.comms) {
      rank.device.run({}, comm_launch(costs_.scenario), TimePart::host);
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
    for (int i = 0; i < std::ssize(transfer.comms); ++i) rank.device.wait(rank.tickets[wait.transfer] + i);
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
    rank.device.run(costs_.on_device(overhead), costs_.on_host(overhead), TimePart::copies);
    return true;
  }

  bool perform(Rank& rank, const Update& update) const {
    rank.device.run(costs_.duration(update), {}, update.on_host ? TimePart::offload : TimePart::optimizer);
    return true;
  }

  bool perform(Rank& /*rank*/, const GradientNorm& /*norm*/) const { return norm_taken_; }
  static bool perform(Rank& /*rank*/, const Allocate& /*allocate*/) { return true; }
  static bool perform(Rank& /*rank*/, const Free& /*free*/) { return true; }

  const CommCost& cost_of(Rank& rank, const CommOp& comm) const {
    auto& [newer, older] = rank.recent[comm.axis];
    if (newer.comm != comm) std::swap(newer, older);
    if (newer.comm != comm) newer = {comm, costs_.interconnect.cost(comm, rank.index)};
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
      rank.device.idle_until(all_there + costs_.gradient_norm(), TimePart::data_parallel);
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

  const ModelWork& work_;
  const ModelCosts& blocks_;
  std::vector<PassCost> input_halves_;
  const StepCosts& costs_;
  Detail detail_;
  std::vector<Rank> ranks_;
  std::vector<Sent> sent_;
  bool norm_taken_ = false;
};

}  // namespace

Timeline simulate(const StepProgram& program, const ModelWork& work, const ModelCosts& blocks,
                  const StepCosts& costs, Detail detail) {
  return Engine(program, work, blocks, costs, detail).run();
}

}  // namespace meshplan
