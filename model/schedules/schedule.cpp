#include "model/schedules/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace meshplan {
namespace {

// A pipeline is full after this many periods.
constexpr Count kPeriodsToFill = 2;

Count count_in_flight(const Pipeline& pipeline, Count stage) {
  Count held = 0;
  Count most = 0;
  for (const ScheduleAction& action : pipeline.schedule->order(pipeline, stage)) {
    if (action.gradients != Gradients::weight) held += action.pass == Pass::forward ? 1 : -1;
    most = std::max(most, held);
  }
  return most;
}

// Each period after the pipeline is full adds the same number, so a long step need not be listed.
Count extrapolate_in_flight(const Pipeline& pipeline, Count stage) {
  const Pipeline full = pipeline.with_periods(kPeriodsToFill);
  if (!pipeline.schedule->flushes) return count_in_flight(full, stage);
  const Count further = (pipeline.micro_batches - full.micro_batches) / pipeline.period();
  if (further <= 1) return count_in_flight(pipeline, stage);
  const Count held = count_in_flight(full, stage);
  return held + further * (count_in_flight(pipeline.with_periods(kPeriodsToFill + 1), stage) - held);
}

}  // namespace

std::optional<Direction> Pipeline::direction_from(Pass pass, Count chunk) const {
  const bool is_forward = pass == Pass::forward;
  const Count to = is_forward ? chunk + 1 : chunk - 1;
  if (to < 0 || to == chunks() || stage_of(to) == stage_of(chunk)) return std::nullopt;
  return is_forward != goes_back(chunk / stages) ? Direction::next : Direction::previous;
}

std::vector<StageOrder> Pipeline::orders() const {
  std::vector<StageOrder> all;
  all.reserve(stages);
  for (Count stage = 0; stage < stages; ++stage) all.push_back(schedule->order(*this, stage));
  return all;
}

// A search asks for the same few answers for every layout that it bounds, so the latest are kept.
Count Pipeline::in_flight(Count stage) const {
  struct Answer {
    Pipeline pipeline;
    Count stage = 0;
    Count in_flight = 0;
  };
  constexpr Count kSlots = 1021;  // A prime, which spreads sizes that are powers of two.
  constexpr Count kRadix = 131;   // Another, above the usual numbers of stages and chunks.
  thread_local std::vector<Answer> answers(kSlots);
  Answer& answer =
      answers[(((micro_batches * kRadix + virtual_stages) * kRadix + stages) * 2 + stage) % kSlots];
  if (answer.pipeline != *this || answer.stage != stage)
    answer = {*this, stage, extrapolate_in_flight(*this, stage)};
  return answer.in_flight;
}

StageOrder alternate_after(Count warm_up, const Pipeline& pipeline, Count stage) {
  const Count passes = pipeline.micro_batches * pipeline.virtual_stages;
  warm_up = std::min(warm_up, passes);
  StageOrder order(2 * passes);
  Count done = 0;
  for (Count first = 0, end = 0; first < pipeline.micro_batches; first = end) {
    const bool is_last = pipeline.micro_batches - first < 2 * pipeline.period();
    end = is_last ? pipeline.micro_batches : first + pipeline.period();
    for (Count index = 0; index < pipeline.virtual_stages; ++index) {
      const auto forward_chunk = static_cast<int>(pipeline.chunk_at(stage, index));
      const auto backward_chunk =
          static_cast<int>(pipeline.chunk_at(stage, pipeline.virtual_stages - 1 - index));
      for (auto micro_batch = static_cast<int>(first); micro_batch < end; ++micro_batch, ++done) {
        order[done + std::max<Count>(0, done + 1 - warm_up)] = {Pass::forward, forward_chunk, micro_batch};
        order[done + std::min(passes, done + warm_up)] = {Pass::backward, backward_chunk, micro_batch};
      }
    }
  }
  return order;
}

Count warm_up_of_last_stage(const Pipeline& pipeline) {
  const Count longest_round = std::min(pipeline.micro_batches, pipeline.with_periods(1).micro_batches);
  return (pipeline.virtual_stages - 1) * longest_round + 1;
}

void OrderWriter::input_gradient(Count index) {
  waiting_.emplace_back(index, inputs_.at(index));
  add(Pass::backward, index, inputs_.at(index)++, Gradients::input);
}

void OrderWriter::pair(Count forward_index) {
  const std::size_t first = order_.size();
  forward(forward_index);
  backward(1 - forward_index);
  if (order_.size() == first + 2) order_[first].paired = true;
}

void OrderWriter::weight_gradient(std::optional<Count> index) {
  const auto oldest = std::ranges::find_if(
      waiting_, [&](const auto& each) { return each.first == index.value_or(each.first); });
  if (oldest == waiting_.end()) return;
  add(Pass::backward, oldest->first, oldest->second, Gradients::weight);
  waiting_.erase(oldest);
}

StageOrder OrderWriter::finish() {
  while (!waiting_.empty()) weight_gradient();
  return std::move(order_);
}

void OrderWriter::add(Pass pass, Count index, Count micro_batch, Gradients gradients) {
  if (micro_batch >= pipeline_.micro_batches) return;
  order_.push_back(
      {pass, static_cast<int>(pipeline_.chunk_at(stage_, index)), static_cast<int>(micro_batch), gradients});
}

void throw_stuck(Count stage, const ScheduleAction& action) {
  throw std::logic_error(
      fmt::format("the schedule is stuck: stage {} waits for {} of chunk {}, micro-batch {}", stage,
                  name_of(action.pass), action.chunk, action.micro_batch));
}

}  // namespace meshplan
