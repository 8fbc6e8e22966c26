#include "exec/worker/trainer.hpp"

namespace meshplan::worker {
namespace {

std::vector<int> blocks_of(const Rank& rank, Count stage) {
  std::vector<int> blocks;
  const std::vector<Chunk>& chunks = rank.request.program.chunks;
  const Pipeline pipeline = rank.workload.pipeline();
  for (Count chunk = 0; chunk < std::ssize(chunks); ++chunk) {
    if (pipeline.stage_of(chunk) != stage) continue;
    for (int block = chunks[chunk].first; block < chunks[chunk].end; ++block) blocks.push_back(block);
  }
  return blocks;
}

TimePart wait_part(const Transfer& transfer) {
  if (transfer.purpose == Purpose::receive) return TimePart::pipeline_bubble;
  return transfer.comms.empty() ? TimePart::copies : exposed_as(transfer.comms.back().axis);
}

// All transfers of state share one stream, as they share communicators. Each of the four pairs has its own.
constexpr int kStateStream = -1;
int pair_stream(Purpose purpose, Direction direction) {
  return 2 * static_cast<int>(purpose) + static_cast<int>(direction);
}

}  // namespace

Trainer::Trainer(const Rank& rank, Count stage, const Data& data)
    : rank_(rank),
      data_(data),
      head_(static_cast<int>(rank.workload.model().blocks.size()) - 1),
      weights_(weights_of(rank, blocks_of(rank, stage))),
      state_(rank, weights_) {
  const Architecture& model = rank.workload.model();
  for (const int block : blocks_of(rank, stage)) {
    blocks_[block] = make_block(Builder(rank, weights_, block), model.kinds[model.blocks[block]]);
  }
}

StepResult Trainer::step(Count index, const std::function<void(const std::deque<Weight>&)>& before_update) {
  step_ = index;
  rank_.stopwatch.begin_action(0);
  rank_.stopwatch.switch_to(TimePart::copies);
  loss_ = at::zeros({1}, rank_.options(kFp32));
  state_.begin_step();
  const std::vector<Action>& actions = rank_.stage.actions;
  for (int i = 0; i < std::ssize(actions); ++i) {
    if (before_update && std::holds_alternative<Update>(actions[i])) before_update(weights_);
    rank_.stopwatch.begin_action(i);
    std::visit([&](const auto& action) { perform(action); }, actions[i]);
  }
  StageTimeline timeline = rank_.stopwatch.finish();
  return {loss_.item<double>(), norm_.item<double>(), std::move(timeline)};
}

void Trainer::perform(const Compute& compute) {
  if (compute.gradients == Gradients::weight) return weight_gradients(compute);
  const bool is_forward = compute.pass == Pass::forward;
  const bool starts = compute.block == (is_forward ? 0 : head_);
  Tensor input = starts ? Tensor() : take({compute.pass, compute.block, compute.micro_batch});
  Tensor output = is_forward ? forward(compute, std::move(input)) : backward(compute, std::move(input));
  if (output.defined()) {
    in_transit_[{compute.pass, compute.block + (is_forward ? 1 : -1), compute.micro_batch}] =
        std::move(output);
  }
}

Tensor Trainer::forward(const Compute& compute, Tensor x) {
  rank_.stopwatch.switch_to(TimePart::forward);
  SavedForward& saved = saved_[{compute.block, compute.micro_batch}];
  if (compute.block == 0) x = rank_.indices(data_.batch(step_, compute.micro_batch).inputs);
  if (compute.block == head_) {
    saved.tape.targets = data_.batch(step_, compute.micro_batch).targets;
    saved.tape.loss = loss_;
  }
  const Architecture& model = rank_.workload.model();
  if (const auto* tables = std::get_if<Tables>(&model.kinds[model.blocks[compute.block]].parts.front()))
    saved.tape.lookups = data_.lookups(step_, compute.micro_batch, *tables);
  if (reruns(compute.block)) {
    saved.input = x;
    saved.tape.set_mode(rank_.workload.layout.recompute == Recompute::full ? Tape::Mode::forgetting
                                                                           : Tape::Mode::keeping);
  }
  return blocks_.at(compute.block)->forward(std::move(x), saved.tape);
}

Tensor Trainer::backward(const Compute& compute, Tensor dy) {
  SavedForward saved = std::move(saved_.extract({compute.block, compute.micro_batch}).mapped());
  Module& block = *blocks_.at(compute.block);
  if (reruns(compute.block)) {
    rank_.stopwatch.switch_to(TimePart::recompute);
    saved.tape.set_mode(rank_.workload.layout.recompute == Recompute::full ? Tape::Mode::saving
                                                                           : Tape::Mode::replaying);
    block.forward(std::move(saved.input), saved.tape);
  }
  rank_.stopwatch.switch_to(TimePart::backward);
  saved.tape.splits_backward = compute.gradients == Gradients::input;
  Tensor dx = block.backward(std::move(dy), saved.tape);
  if (saved.tape.splits_backward)
    put_off_[{compute.block, compute.micro_batch}] = std::move(saved.tape.weight_gradients);
  return dx;
}

void Trainer::weight_gradients(const Compute& compute) {
  rank_.stopwatch.switch_to(TimePart::backward);
  auto entry = put_off_.extract({compute.block, compute.micro_batch});
  for (std::function<void()>& gradient : entry.mapped()) std::exchange(gradient, {})();
}

void Trainer::perform(const Start& start) {
  const Transfer& transfer = rank_.stage.transfers[start.transfer];
  rank_.stopwatch.switch_to(TimePart::copies);
  if (transfer.purpose != Purpose::send && transfer.purpose != Purpose::receive) {
    pending_[start.transfer] = side_stream(kStateStream).submit(state_.prepare(transfer));
    return;
  }
  const Entry entry = entry_of(transfer.subject);
  const P2PMessage& message = rank_.request.program.messages[transfer.subject];
  const Direction direction =
      rank_.workload.pipeline().direction_into(message.pass, message.chunk).value_or(Direction::next);
  Tensor tensor;
  if (transfer.purpose == Purpose::send) {
    tensor = take(entry).contiguous();
  } else {
    const Count hidden = rank_.workload.model().hidden;
    const auto elements = static_cast<Count>(stream_bytes(rank_.workload) / rank_.rules.storage().activation);
    in_transit_[entry] = tensor = at::empty({elements / hidden, hidden}, rank_.activations());
  }
  const Communicator pair =
      (transfer.purpose == Purpose::send ? rank_.groups.outgoing : rank_.groups.incoming)[direction];
  pending_[start.transfer] = side_stream(pair_stream(transfer.purpose, direction)).submit([pair, tensor] {
    pair.send_recv(tensor);
  });
}

void Trainer::perform(const Wait& wait) {
  rank_.stopwatch.switch_to(wait_part(rank_.stage.transfers[wait.transfer]));
  // A wait that is counted as offload may still be for other ranks.
  rank_.watchdog.tick(true);
  pending_.at(wait.transfer)();
  pending_.erase(wait.transfer);
}

void Trainer::perform(const Allocate& allocate) {
  if (allocate.buffer.kind == BufferKind::reduce_input) rank_.stopwatch.switch_to(TimePart::copies);
  state_.allocate(allocate.buffer);
}

void Trainer::perform(const Free& free) { state_.free(free.buffer); }

void Trainer::perform(const GradientNorm& /*norm*/) {
  rank_.stopwatch.switch_to(rank_.workload.layout.offload == Offload::none ? TimePart::optimizer
                                                                           : TimePart::offload);
  const Tensor sums = at::cat({state_.squared_norm(), loss_});
  if (rank_.workload.gpus > 1) {
    // In a pipeline, this is where the later stages wait for the first to finish.
    rank_.stopwatch.switch_to(rank_.workload.layout.pp > 1 ? TimePart::pipeline_bubble
                                                           : TimePart::data_parallel);
    rank_.groups[Axis::world].all_reduce(sums);
  }
  norm_ = sums[0].sqrt();
  loss_ = sums[1];
}

void Trainer::perform(const Update& update) {
  rank_.stopwatch.switch_to(update.on_host ? TimePart::offload : TimePart::optimizer);
  state_.update(norm_);
}

Tensor Trainer::take(const Entry& entry) {
  Tensor tensor = std::move(in_transit_.at(entry));
  in_transit_.erase(entry);
  return tensor;
}

Trainer::Entry Trainer::entry_of(int index) const {
  const P2PMessage& message = rank_.request.program.messages[index];
  const Chunk chunk = rank_.request.program.chunks[message.chunk];
  return {message.pass, message.pass == Pass::forward ? chunk.first : chunk.end - 1, message.micro_batch};
}

bool Trainer::reruns(int block) const {
  return traits_of(rank_.workload.layout.recompute).checkpoints_layers && block != 0 && block != head_;
}

SideStream& Trainer::side_stream(int key) {
  std::unique_ptr<SideStream>& stream = streams_[key];
  if (!stream) stream = rank_.device.side_stream();
  return *stream;
}

}  // namespace meshplan::worker
