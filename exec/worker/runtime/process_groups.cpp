#include "exec/worker/runtime/process_groups.hpp"

#include <thread>
#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>

namespace meshplan::worker {

namespace {

using WorkPtr = c10::intrusive_ptr<c10d::Work>;

// Both are assumed. The first only bounds a wait that should be short.
constexpr std::chrono::milliseconds kLongestRelease{100};
constexpr std::chrono::microseconds kReleasePoll{20};

// A rehearsal receives random activations up to this size, which is assumed.
constexpr double kStandInActivation = 0.01;

// Gloo's thread lets go of a collective, and so of its tensors, a moment after waking its caller. Waiting for
// that frees them where the program says, not at some later time.
void finish(const WorkPtr& work, Transport transport) {
  work->wait();
  const auto deadline = std::chrono::steady_clock::now() + kLongestRelease;
  while (transport == Transport::gloo && work.use_count() > 1 &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kReleasePoll);
  }
}

}  // namespace

// `call` starts the collective on an output and an input, which may be one tensor.
template <class Call>
void Communicator::run(const Tensor& output, const Tensor& input, Call call) const {
  TORCH_CHECK(output.is_contiguous() && input.is_contiguous(),
              "a collective on a strided view gives wrong numbers");
  // Ranks that share a GPU go through the host, because Gloo takes few collectives on CUDA tensors.
  const bool staged = transport_ == Transport::gloo && output.is_cuda();
  Tensor in = staged ? input.cpu() : input;
  Tensor out = output.is_same(input) ? in : (staged ? output.cpu() : output);
  try {
    call(out, in);
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const c10::AcceleratorError&) {
    throw;  // A fault of this rank's own GPU shows at whatever call comes next.
  } catch (const std::exception& error) {
    throw CommunicationError(error.what());
  }
  if (staged) output.copy_(out);
}

void Communicator::all_reduce(const Tensor& tensor) const {
  if (backend_ == nullptr) return;
  run(tensor, tensor, [&](Tensor& out, Tensor& /*in*/) {
    std::vector<Tensor> tensors{out};
    finish(backend_->allreduce(tensors), transport_);
  });
}

void Communicator::all_gather(const Tensor& whole) const {
  if (backend_ == nullptr) {
    for (Count other = 0; other < size_; ++other) {
      if (other != index_) piece(whole, other, size_).copy_(shard_of(whole));
    }
    return;
  }
  run(whole, whole, [&](Tensor& out, Tensor& /*in*/) {
    if (transport_ == Transport::nccl) {
      Tensor own = shard_of(out);
      finish(backend_->_allgather_base(out, own), transport_);
      return;
    }
    // Gloo's own all-gather goes through a temporary as large as the result.
    std::vector<WorkPtr> works;
    for (Count root = 0; root < size_; ++root) {
      std::vector<Tensor> tensors{piece(out, root, size_)};
      works.push_back(backend_->broadcast(tensors, {.rootRank = root}));
    }
    for (const auto& work : works) finish(work, transport_);
  });
}

void Communicator::reduce_scatter(const Tensor& whole) const {
  // Gloo's own is an all-reduce of a copy.
  if (backend_ == nullptr || transport_ == Transport::gloo) {
    all_reduce(whole);
    return;
  }
  run(whole, whole, [&](Tensor& out, Tensor& in) {
    Tensor own = shard_of(out);
    finish(backend_->_reduce_scatter_base(own, in), transport_);
  });
}

void Communicator::broadcast(const Tensor& tensor, Count root) const {
  if (backend_ == nullptr) return;
  run(tensor, tensor, [&](Tensor& out, Tensor& /*in*/) {
    std::vector<Tensor> tensors{out};
    finish(backend_->broadcast(tensors, {.rootRank = root}), transport_);
  });
}

void Communicator::all_to_all(const Tensor& received, const Tensor& sent, std::vector<Count> received_rows,
                              std::vector<Count> sent_rows) const {
  if (backend_ == nullptr) {
    // What is sent comes back, cut short or repeated to fit.
    const Count rows = sent.size(0);
    if (rows == 0) received.zero_();
    for (Count row = 0; rows > 0 && row < received.size(0); row += rows) {
      const Count count = std::min(rows, received.size(0) - row);
      received.narrow(0, row, count).copy_(sent.narrow(0, 0, count));
    }
    return;
  }
  run(received, sent, [&](Tensor& out, Tensor& in) {
    finish(backend_->alltoall_base(out, in, received_rows, sent_rows), transport_);
  });
}

void Communicator::shift(const Tensor& received, const Tensor& sent) const {
  std::vector<Count> from(size_);
  std::vector<Count> to(size_);
  from[(index_ + size_ - 1) % size_] = to[(index_ + 1) % size_] = sent.size(0);
  all_to_all(received, sent, from, to);
}

void Communicator::send_recv(const Tensor& tensor) const {
  if (backend_ == nullptr) {
    // Unlike real activations, constants would draw less power, and route every token to one expert.
    if (index_ == 1) tensor.uniform_(-kStandInActivation, kStandInActivation);
    return;
  }
  run(tensor, tensor, [&](Tensor& out, Tensor& /*in*/) {
    std::vector<Tensor> tensors{out};
    finish(index_ == 0 ? backend_->send(tensors, 1, 0) : backend_->recv(tensors, 0, 0), transport_);
  });
}

Communicator Connector::connect(const std::string& name, Count index, Count size) const {
  if (size == 1 || transport_ == Transport::rehearsal) return {nullptr, transport_, index, size};
  const StorePtr own = c10::make_intrusive<c10d::PrefixStore>(name, store_);
  const auto at = static_cast<int>(index);
  const auto of = static_cast<int>(size);
  try {
    BackendPtr backend = transport_ == Transport::nccl ? nccl_backend(own, at, of, timeout_)
                                                       : gloo_backend(own, at, of, timeout_, loopback_);
    return {backend.release(), transport_, index, size};
  } catch (const std::exception& error) {
    throw CommunicationError(error.what());
  }
}

namespace {

std::vector<Axis> axes_in_use(const Workload& workload) {
  std::vector<Axis> axes{Axis::world, Axis::tensor, Axis::context, Axis::data, Axis::replica};
  if (workload.model().find<Experts>() != nullptr) axes.insert(axes.end(), {Axis::expert, Axis::expert_data});
  return axes;
}

}  // namespace

// NCCL connects on first use and blocks the host until all have. So every rank makes and uses its
// communicators here, in one order.
ProcessGroups make_process_groups(const WorkerRequest& request, const RankConfig& config,
                                  const StorePtr& store, c10::Device device) {
  const Connector connector(request.transport, request.timeout, config, store);
  const Mesh mesh = request.workload.mesh();
  const Tensor token = at::zeros({1}, device);
  ProcessGroups groups;
  for (const Axis axis : axes_in_use(request.workload)) {
    const Group group = mesh.group(axis);
    groups.axes[axis] = connector.connect(c10::str(name_of(axis), "/", group.first(config.rank)),
                                          group.index_of(config.rank), group.size);
    groups[axis].all_reduce(token);
  }
  const Group pipeline = mesh.pipeline();
  if (pipeline.size == 1) return groups;
  const Count stage = pipeline.index_of(config.rank);
  const Count column = pipeline.first(config.rank);
  const bool loops = has_ends_apart(request.workload.layout);
  if (loops && request.workload.model().is_tied() && (stage == 0 || stage == pipeline.size - 1)) {
    groups.axes[Axis::tied] = connector.connect(c10::str("tied/", column), stage == 0 ? 0 : 1, 2);
    groups[Axis::tied].all_reduce(token);
  }
  const Count edges = loops && request.workload.layout.virtual_stages > 1 ? pipeline.size : pipeline.size - 1;
  for (const Direction direction : all_of<Direction>()) {
    for (Count edge = 0; edge < edges; ++edge) {
      if (stage != edge && stage != (edge + 1) % pipeline.size) continue;
      const bool sends = (stage == edge) == (direction == Direction::next);
      Communicator& pair = (sends ? groups.outgoing : groups.incoming)[direction];
      pair = connector.connect(c10::str(name_of(direction), "/", column, "/", edge), sends ? 0 : 1, 2);
      pair.send_recv(token);
    }
  }
  return groups;
}

}  // namespace meshplan::worker
