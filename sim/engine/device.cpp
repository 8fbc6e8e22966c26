#include "sim/engine/device.hpp"

#include <algorithm>
#include <limits>

namespace meshplan {
namespace {

// However many transfers run, compute is assumed to keep this share of its speed.
constexpr double kSlowestCompute = 0.05;

}  // namespace

void Device::compute(Seconds device, TimePart part) {
  const Seconds since = now_;
  for (Seconds left = device; left > Seconds();) {
    const Seconds needed = left / compute_speed_;
    const Seconds time = std::min(needed, until_next_completion());
    left = time == needed ? Seconds() : left - time * compute_speed_;
    advance(time);
  }
  account(since, part);
}

void Device::skip(const TimeParts& parts, Seconds duration, Seconds host) {
  timeline_.parts += parts;
  now_ += duration;
  host_ += host;
}

Device::Ticket Device::start(const CommCost& cost, Axis axis, std::optional<Ticket> after) {
  const auto ticket = static_cast<Ticket>(flows_.size());
  Flow flow{.drag = cost.drag,
            .left = cost.duration,
            .axis = axis,
            .action = action_,
            .before = last_[axis].value_or(kNone),
            .after = after.value_or(kNone)};
  if (cost.duration > Seconds()) {
    for (const Link link : all_of<Link>()) flow.load[link] = cost.busy[link] / cost.duration;
  }
  if (flow.before != kNone) flows_[flow.before].followers[0] = ticket;
  if (flow.after != kNone && flow.after != flow.before) flows_[flow.after].followers[1] = ticket;
  flows_.push_back(flow);
  last_[axis] = ticket;
  ++in_flight_;
  catch_up();
  activate_if_ready(ticket);
  share_links();
  return ticket;
}

void Device::wait(Ticket ticket) {
  const Seconds since = now_;
  while (!is_done(ticket)) advance(until_next_completion());
  account(since, exposed_as(flows_[ticket].axis));
}

void Device::idle_until(Seconds time, TimePart part) {
  if (time <= now_) return;
  const Seconds since = now_;
  while (until_next_completion() <= time - now_) advance(until_next_completion());
  advance(std::max(Seconds(), time - now_));
  account(since, part);
}

std::optional<Seconds> Device::finish_of(Ticket ticket) const { return flows_[ticket].finish; }

std::optional<Seconds> Device::next_completion() const {
  return active_.empty() ? std::nullopt : std::optional(now_ + until_next_completion());
}

void Device::idle_until_next_completion(TimePart part) {
  const Seconds since = now_;
  advance(until_next_completion());
  account(since, part);
}

void Device::activate_if_ready(Ticket ticket) {
  if (ticket == kNone || !is_done(flows_[ticket].before) || !is_done(flows_[ticket].after)) return;
  flows_[ticket].start = now_;
  active_.push_back(ticket);
}

void Device::catch_up() {
  for (const Ticket ticket : active_) {
    Flow& flow = flows_[ticket];
    flow.left = std::max(Seconds(), flow.left - (now_ - changed_) * flow.speed);
  }
  changed_ = now_;
}

// A link asked for more than it has slows each of its transfers by the same factor.
void Device::share_links() {
  EnumMap<Link, double> demand;
  double drag = 0;
  for (const Ticket ticket : active_) {
    demand += flows_[ticket].load;
    drag += flows_[ticket].drag;
  }
  next_end_ = kNever;
  for (const Ticket ticket : active_) {
    double overload = 1;
    for (const Link link : all_of<Link>()) {
      if (flows_[ticket].load[link] > 0) overload = std::max(overload, demand[link]);
    }
    flows_[ticket].speed = 1 / overload;
    const Seconds end = now_ + flows_[ticket].left * overload;
    if (end < next_end_) ending_ = ticket;
    next_end_ = std::min(next_end_, end);
  }
  compute_speed_ = std::max(kSlowestCompute, 1 - drag);
}

// `time` never passes the next completion. At most one transfer ends; another that ties ends on the next
// call.
void Device::advance(Seconds time) {
  const bool ends = time >= until_next_completion();
  now_ += time;
  if (!ends) return;
  catch_up();
  const Ticket ended = ending_;
  Flow& flow = flows_[ended];
  flow.finish = now_;
  --in_flight_;
  std::erase(active_, ended);
  if (records_) timeline_.spans.push_back({flow.axis, exposed_as(flow.axis), flow.action, flow.start, now_});
  for (const Ticket follower : flow.followers) activate_if_ready(follower);
  share_links();
}

void Device::account(Seconds since, TimePart part) {
  timeline_.parts[part] += now_ - since;
  if (records_ && now_ > since) timeline_.spans.push_back({std::nullopt, part, action_, since, now_});
}

}  // namespace meshplan
