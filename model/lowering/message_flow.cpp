#include "model/lowering/message_flow.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace meshplan {

SendRecvPlan::SendRecvPlan(const Pipeline& pipeline, const std::vector<StageOrder>& orders)
    : steps(pipeline.stages), inboxes(pipeline.stages) {
  // Backward has twice the products of forward. The ticks only order the messages, so that is close enough.
  const auto ticks = [](const ScheduleAction& action) {
    return action.pass == Pass::backward && action.gradients == Gradients::both ? 2 : 1;
  };
  struct Hop {
    Step* from;
    Step* to;
    Count from_stage;
    Count to_stage;
    ScheduleAction action;
  };
  std::vector<Hop> hops;
  std::vector<std::pair<Step*, Count>> latest(pipeline.micro_batches);
  for (Count stage = 0; stage < pipeline.stages; ++stage) steps[stage].reserve(orders[stage].size());
  walk(pipeline, orders, [&](Count stage, const ScheduleAction& action) {
    const Count free = steps[stage].empty() ? 0 : steps[stage].back().finish;
    Step* const partner =
        !steps[stage].empty() && steps[stage].back().paired ? &steps[stage].back() : nullptr;
    Step& step = steps[stage].emplace_back(Step{free, free + ticks(action), action.paired});
    if (action.gradients == Gradients::weight) return;
    const auto [from, from_stage] = latest[action.micro_batch];
    if (from != nullptr && from->finish > free)
      step = {from->finish, from->finish + ticks(action), action.paired};
    if (partner != nullptr) partner->finish = step.finish;
    if (from != nullptr && from_stage != stage) hops.push_back({from, &step, from_stage, stage, action});
    latest[action.micro_batch] = {&step, stage};
  });
  std::ranges::sort(hops, {},
                    [](const Hop& hop) { return std::tuple(hop.from->finish, hop.from_stage, hop.from); });
  for (const Hop& hop : hops) {
    const auto message = static_cast<int>(messages.size());
    hop.from->output = hop.to->input = message;
    inboxes[hop.to_stage].push_back(message);
    messages.push_back(hop.action);
    directions.push_back(
        pipeline.direction_into(hop.action.pass, hop.action.chunk).value_or(Direction::next));
    sent_at.push_back(hop.from->finish);
  }
}

MessageFlow::MessageFlow(const StageWriter& out, const SendRecvPlan& plan, Count stage)
    : out_(out), plan_(plan), inbox_(plan.inboxes[stage]), step_(plan.steps[stage].data()) {
  if (plan.messages.empty()) return;
  for (const Pass pass : all_of<Pass>()) {
    bytes_[pass] = stream_bytes(out.workload, pass);
    for (const Direction direction : all_of<Direction>())
      comms_[pass][direction] = send_comms(out.workload, pass, direction);
  }
}

void MessageFlow::before() {
  for (; next_ < inbox_.size() && plan_.sent_at[inbox_[next_]] <= step_->start; ++next_) {
    receiving_.push_back(post(Purpose::receive, inbox_[next_], {}));
  }
  const bool overlap = out_.workload.stack.overlap;
  const std::size_t may_linger = overlap ? just_sent_ : 0;
  for (; sending_.size() > may_linger; sending_.pop_front()) await(sending_.front());
  const std::optional<int> input = step_->input;
  if (input) {
    const auto posted = std::ranges::find(receiving_, *input, &Posted::message);
    await(*posted);
    receiving_.erase(posted);
  }
  // A blocking send or receive synchronises the host.
  if (!overlap && (input || just_sent_ > 0)) out_.add(Overhead{.synchronises = true});
}

void MessageFlow::after() {
  const SendRecvPlan::Step& step = *step_++;
  just_sent_ = 0;
  if (step.paired) {
    held_back_ = step.output;
    return;
  }
  send(std::exchange(held_back_, std::nullopt));
  send(step.output);
}

void MessageFlow::send(std::optional<int> output) {
  if (!output) return;
  // A device may run NCCL's calls one at a time, so both ends have to launch their messages in one order.
  for (; next_ < inbox_.size() && inbox_[next_] < *output; ++next_)
    receiving_.push_back(post(Purpose::receive, inbox_[next_], {}));
  sending_.push_back(
      post(Purpose::send, *output, comms_[plan_.messages[*output].pass][plan_.directions[*output]]));
  ++just_sent_;
}

void MessageFlow::end_backward() {
  for (; !sending_.empty(); sending_.pop_front()) await(sending_.front());
}

Buffer MessageFlow::buffer(int message) const {
  return {BufferKind::message, message, bytes_[plan_.messages[message].pass]};
}

MessageFlow::Posted MessageFlow::post(Purpose purpose, int message, const CommSequence& comms) {
  const Posted posted{message, out_.define({purpose, message, comms})};
  out_.add(Allocate{buffer(message)});
  out_.add(Start{posted.transfer});
  return posted;
}

void MessageFlow::await(const Posted& posted) {
  out_.add(Wait{posted.transfer});
  out_.add(Free{buffer(posted.message)});
}

}  // namespace meshplan
