#include "model/lowering/message_flow.hpp"

#include <algorithm>

#include "model/lowering/buckets.hpp"

namespace meshplan {
namespace {

P2PMessage following(const TimedAction& turn) {
  return {turn.pass, turn.chunk + (turn.pass == Pass::forward ? 1 : -1), turn.micro_batch};
}

}  // namespace

SendRecvPlan::SendRecvPlan(const Layout& layout, const std::vector<std::vector<TimedAction>>& turns,
                           Count micro_batches)
    : chunks_(layout.chunks()),
      micro_batches_(micro_batches),
      by_slot_(2 * (chunks_ - 1) * micro_batches),
      inboxes_(layout.pp) {
  std::vector<std::pair<const TimedAction*, Count>> senders;
  for (const std::vector<TimedAction>& stage : turns) {
    for (const TimedAction& turn : stage) {
      if (const std::optional<Count> place = slot(following(turn))) senders.emplace_back(&turn, *place);
    }
  }
  std::ranges::stable_sort(senders, {}, [](const auto& sender) { return sender.first->finish; });
  for (const auto& [turn, place] : senders) {
    by_slot_[place] = static_cast<int>(messages_.size());
    inboxes_[following(*turn).chunk % layout.pp].push_back(by_slot_[place]);
    messages_.push_back(following(*turn));
    ticks_.push_back(turn->finish);
  }
}

std::optional<Count> SendRecvPlan::slot(const P2PMessage& message) const {
  const bool forward = message.pass == Pass::forward;
  const Count boundary = forward ? message.chunk - 1 : message.chunk;
  if (boundary < 0 || boundary >= chunks_ - 1) return std::nullopt;
  return 2 * (boundary * micro_batches_ + message.micro_batch) + (forward ? 0 : 1);
}

std::optional<int> SendRecvPlan::input_of(const TimedAction& turn) const {
  const std::optional<Count> place = slot({turn.pass, turn.chunk, turn.micro_batch});
  return place ? std::optional(by_slot_[*place]) : std::nullopt;
}

std::optional<int> SendRecvPlan::output_of(const TimedAction& turn) const {
  return input_of({turn.pass, following(turn).chunk, turn.micro_batch});
}

MessageFlow::MessageFlow(const StageWriter& out, const SendRecvPlan& post, Count stage)
    : out_(out),
      post_(post),
      inbox_(post.inbox(stage)),
      bytes_(stream_bytes(out.workload)),
      comms_{{send_comms(out.workload, Pass::forward), send_comms(out.workload, Pass::backward)}} {}

void MessageFlow::before(const TimedAction& turn) {
  for (; next_ < inbox_.size() && post_.sent_at(inbox_[next_]) <= turn.start; ++next_) {
    receiving_.push_back(post(Purpose::receive, inbox_[next_], {}));
  }
  const bool overlap = out_.workload.stack.overlap;
  const std::size_t may_linger = overlap && just_sent_ ? 1 : 0;
  for (; sending_.size() > may_linger; sending_.pop_front()) await(sending_.front());
  const std::optional<int> input = post_.input_of(turn);
  if (input) {
    const auto posted = std::ranges::find(receiving_, *input, &Posted::message);
    await(*posted);
    receiving_.erase(posted);
  }
  // A blocking exchange synchronises the host.
  if (!overlap && (input || just_sent_)) out_.add(Overhead{.synchronises = true});
}

void MessageFlow::after(const TimedAction& turn) {
  const std::optional<int> output = post_.output_of(turn);
  just_sent_ = output.has_value();
  if (output) sending_.push_back(post(Purpose::send, *output, comms_[turn.pass]));
}

void MessageFlow::end_backward() {
  for (; !sending_.empty(); sending_.pop_front()) await(sending_.front());
}

MessageFlow::Posted MessageFlow::post(Purpose purpose, int message, const CommSequence& comms) {
  const Posted posted{message, out_.define({purpose, message, comms})};
  out_.add(Allocate{{BufferKind::message, message, bytes_}});
  out_.add(Start{posted.transfer});
  return posted;
}

void MessageFlow::await(const Posted& posted) {
  out_.add(Wait{posted.transfer});
  out_.add(Free{{BufferKind::message, posted.message, bytes_}});
}

}  // namespace meshplan
