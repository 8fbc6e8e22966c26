// One rank in time: a compute stream, the host that feeds it, and transfers in the background.
//
// Transfers queue in order on their communicator. Those at the heads of the queues share links, and slow the
// compute that they overlap. Rates hold until the next completion.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <vector>

#include "model/lowering/timeline.hpp"
#include "sim/cost/collectives.hpp"

namespace meshplan {

class Device {
 public:
  using Ticket = int;

  explicit Device(bool records = false) : records_(records) {}

  [[nodiscard]] Seconds now() const { return now_; }
  [[nodiscard]] Seconds host_lead() const { return now_ - host_; }
  [[nodiscard]] bool is_quiet() const { return in_flight_ == 0; }
  [[nodiscard]] const StageTimeline& timeline() const { return timeline_; }

  // Spans from here on belong to this action.
  void begin_action(int action) { action_ = action; }
  void end_action() {
    if (records_) timeline_.action_ends.push_back(now_);
  }

  void reserve(std::size_t transfers) { flows_.reserve(transfers); }

  // Work that takes `device` on an idle GPU, and cannot end before the host has spent `host` issuing it.
  void run(Seconds device, Seconds host, TimePart part) {
    if (device > Seconds()) compute(device, part);
    host_ += host;
    if (host_ > now_) idle_until(host_, TimePart::host);
  }
  void set_host_lead(Seconds lead) { host_ = now_ - lead; }

  // Jumps over work whose timing is already known.
  void skip(const TimeParts& parts, Seconds duration, Seconds host);

  Ticket start(const CommCost& cost, Axis axis, std::optional<Ticket> after = std::nullopt);
  void wait(Ticket ticket);
  void idle_until(Seconds time, TimePart part);

  // Starts a transfer and waits for it. Alone on the links, it needs no ticket.
  void communicate(const CommCost& cost, Axis axis) {
    if (records_ || !is_quiet()) return wait(start(cost, axis));
    now_ += cost.duration;
    timeline_.parts[exposed_as(axis)] += cost.duration;
  }

  [[nodiscard]] std::optional<Seconds> finish_of(Ticket ticket) const;
  [[nodiscard]] Seconds start_of(Ticket ticket) const { return flows_[ticket].start; }

  // These two assume that nothing else is started before the next transfer ends.
  [[nodiscard]] std::optional<Seconds> next_completion() const;
  void idle_until_next_completion(TimePart part);

 private:
  static constexpr Ticket kNone = -1;
  static constexpr Seconds kNever{std::numeric_limits<double>::infinity()};

  struct Flow {
    EnumMap<Link, double> load;  // It fills this share of each link at full speed.
    double drag = 0;
    double speed = 1;
    Seconds left;  // It had this left, at full speed, when the rates last changed.
    Seconds start;
    std::optional<Seconds> finish;
    Axis axis = Axis::world;
    int action = 0;
    Ticket before = kNone;  // This one is ahead of it in its queue.
    Ticket after = kNone;   // It also waits for this one, on another queue.
    std::array<Ticket, 2> followers{kNone, kNone};
  };

  [[nodiscard]] bool is_done(Ticket ticket) const { return ticket == kNone || flows_[ticket].finish; }
  [[nodiscard]] Seconds until_next_completion() const { return std::max(Seconds(), next_end_ - now_); }
  void compute(Seconds device, TimePart part);
  void activate_if_ready(Ticket ticket);
  void catch_up();
  void share_links();
  void advance(Seconds time);
  void account(Seconds since, TimePart part);

  bool records_;
  int action_ = 0;
  Seconds now_;
  Seconds host_;
  Seconds changed_;  // The rates last changed then.
  Seconds next_end_ = kNever;
  Ticket ending_ = kNone;
  std::vector<Flow> flows_;
  std::vector<Ticket> active_;
  EnumMap<Axis, std::optional<Ticket>> last_;
  int in_flight_ = 0;
  double compute_speed_ = 1;
  StageTimeline timeline_;
};

}  // namespace meshplan
