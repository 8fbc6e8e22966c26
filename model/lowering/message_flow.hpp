// What a stage sends to its neighbours and receives from them.
//
// A receive is posted at the tick of the dry run at which its send is, and a stage posts all that is due
// before it waits for anything. So both ends agree on the order, and a send that blocks until it is received
// cannot deadlock.
#pragma once

#include <deque>

#include "model/lowering/stage_writer.hpp"

namespace meshplan {

// Numbers the messages in the order of a dry run of the schedule.
struct SendRecvPlan {
  SendRecvPlan(const Pipeline& pipeline, const std::vector<StageOrder>& orders);

  // An action has no input or output at the ends of the model.
  struct Step {
    Count start = 0;
    Count finish = 0;
    bool paired = false;
    std::optional<int> input;
    std::optional<int> output;
  };

  std::vector<std::vector<Step>> steps;  // There is one for each action of each stage.
  std::vector<P2PMessage> messages;
  std::vector<Direction> directions;
  std::vector<Count> sent_at;
  std::vector<std::vector<int>> inboxes;
};

class MessageFlow {
 public:
  MessageFlow(const StageWriter& out, const SendRecvPlan& plan, Count stage);

  // These are called for each action of the stage in turn.
  void before();
  void after();
  void end_backward();

 private:
  struct Posted {
    int message = 0;
    int transfer = 0;
  };

  [[nodiscard]] Buffer buffer(int message) const;
  Posted post(Purpose purpose, int message, const CommSequence& comms);
  void send(std::optional<int> output);
  void await(const Posted& posted);

  const StageWriter& out_;
  const SendRecvPlan& plan_;
  const std::vector<int>& inbox_;
  const SendRecvPlan::Step* step_;
  EnumMap<Pass, Bytes> bytes_;
  EnumMap<Pass, EnumMap<Direction, CommSequence>> comms_;
  std::size_t next_ = 0;
  std::deque<Posted> receiving_;
  std::deque<Posted> sending_;
  std::optional<int> held_back_;
  std::size_t just_sent_ = 0;
};

}  // namespace meshplan
