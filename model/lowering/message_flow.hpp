// What a stage sends to its neighbours and receives from them.
//
// A receive is posted at the tick of the dry run at which its send is, and a stage posts all that is due
// before it waits for anything. So both ends agree on the order, and a send that blocks until it is received
// cannot deadlock.
#pragma once

#include <deque>

#include "model/lowering/schedule.hpp"
#include "model/lowering/stage_writer.hpp"

namespace meshplan {

// Numbers the messages in the order of the dry run.
class SendRecvPlan {
 public:
  SendRecvPlan(const Layout& layout, const std::vector<std::vector<TimedAction>>& turns, Count micro_batches);

  // The message that a turn takes, or gives. None at the ends of the model, or without a pipeline.
  [[nodiscard]] std::optional<int> input_of(const TimedAction& turn) const;
  [[nodiscard]] std::optional<int> output_of(const TimedAction& turn) const;

  [[nodiscard]] const std::vector<P2PMessage>& messages() const { return messages_; }
  [[nodiscard]] Count sent_at(int message) const { return ticks_[message]; }
  [[nodiscard]] const std::vector<int>& inbox(Count stage) const { return inboxes_[stage]; }

 private:
  [[nodiscard]] std::optional<Count> slot(const P2PMessage& message) const;

  Count chunks_;
  Count micro_batches_;
  std::vector<P2PMessage> messages_;
  std::vector<Count> ticks_;
  std::vector<int> by_slot_;
  std::vector<std::vector<int>> inboxes_;
};

class MessageFlow {
 public:
  MessageFlow(const StageWriter& out, const SendRecvPlan& post, Count stage);

  void before(const TimedAction& turn);
  void after(const TimedAction& turn);
  void end_backward();

 private:
  struct Posted {
    int message = 0;
    int transfer = 0;
  };

  Posted post(Purpose purpose, int message, const CommSequence& comms);
  void await(const Posted& posted);

  const StageWriter& out_;
  const SendRecvPlan& post_;
  const std::vector<int>& inbox_;
  Bytes bytes_;
  EnumMap<Pass, CommSequence> comms_;
  std::size_t next_ = 0;
  std::deque<Posted> receiving_;
  std::deque<Posted> sending_;
  bool just_sent_ = false;
};

}  // namespace meshplan
