#include "sim/engine/reservation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "model/training/micro_batches.hpp"
#include "sim/engine/allocator.hpp"

namespace meshplan {
namespace {

// Smaller tensors have a pool of their own, whose waste is a few MiB in all.
constexpr Bytes kSmallestReplayed = kMiB;

// One request is cut into at most this many tensors, which limits the time of a replay.
constexpr double kMostPieces = 16;

// The optimizer's state is replayed as Adam's: two tensors for each parameter.
constexpr int kMoments = 2;

// A replay ends after this many passes of a block. By then a long pipeline has been full for some time.
constexpr Count kMostPasses = 4096;

struct Tensor {
  CachingAllocator::Handle handle = 0;
  int operation = 0;
  Bytes size;
};
using Tensors = std::vector<Tensor>;

AllocatorStream stream_of(BufferKind kind) {
  if (kind == BufferKind::gathered_weights || kind == BufferKind::gather_output)
    return AllocatorStream::gather;
  return kind == BufferKind::gradient_shard ? AllocatorStream::reduce : AllocatorStream::compute;
}

class Replay {
 public:
  Replay(const Workload& workload, const ModelWork& work, const StageProgram& stage, Allocator kind,
         Bytes room)
      : workload_(workload),
        work_(work),
        stage_(stage),
        resting_(stage.persistent.device.total() - lazy_state()),
        allocator_(kind, room - resting_),
        micro_batches_(workload.pipeline().in_flight(0) + 1) {
    for (const Action& action : stage.actions) {
      const auto* compute = std::get_if<Compute>(&action);
      if (compute != nullptr && compute->pass == Pass::forward && compute->micro_batch == 0)
        blocks_.push_back(compute->block);
    }
  }

  // The first step has a batch of mean length, and the second the worst one.
  Bytes waste() {
    const Count items = workload_.layout.micro_batch;
    scale_ = mean_lengths(workload_.recipe, items).sequence /
             worst_lengths(workload_.recipe, items, workload_.recipe.run_items).sequence;
    step();
    scale_ = 1;
    step();
    return std::max(Bytes(), allocator_.peak_reserved() - peak_);
  }

  void operator()(const Compute& compute) {
    if (compute.micro_batch >= micro_batches_ || ++passes_ > kMostPasses) return;
    const std::vector<OperationMemory>& operations = work_.block(compute.block).footprint.operations;
    const auto slot = static_cast<std::size_t>(compute.micro_batch) * work_.blocks.size() + compute.block;
    if (slot >= saved_.size()) saved_.resize(slot + 1);
    if (compute.pass == Pass::forward) return forward(operations, saved_[slot]);
    if (compute.gradients == Gradients::weight) return drop(saved_[slot]);
    backward(operations, saved_[slot]);
    if (compute.gradients != Gradients::input) return;
    const Bytes left = scale_ * work_.block(compute.block).footprint.between_halves;
    add(saved_[slot], left, left / kMostPieces);
  }

  void operator()(const Allocate& allocate) {
    const Buffer& buffer = allocate.buffer;
    Tensors& tensors = buffers_[{buffer.kind, buffer.subject}];
    switch (buffer.kind) {
      case BufferKind::block_gradients:
      case BufferKind::whole_gradients: return add_by_parameter(tensors, buffer.bytes, {&buffer.subject, 1});
      case BufferKind::held_inputs: return add(tensors, buffer.bytes, buffer.bytes / 2);
      case BufferKind::update_scratch:
        if (workload_.stack.master == MasterWeights::copy) break;
        [[fallthrough]];
      case BufferKind::cast_weights: return add_by_parameter(tensors, buffer.bytes, blocks_);
      default: break;
    }
    add(tensors, buffer.bytes, {}, 0, stream_of(buffer.kind));
  }

  void operator()(const Free& free) { drop(buffers_[{free.buffer.kind, free.buffer.subject}]); }

  // torch.optim makes its state in the first update, out of the blocks that activations have left free.
  void operator()(const Update& /*update*/) {
    if (state_.empty()) add_by_parameter(state_, lazy_state(), blocks_, kMoments);
  }

  void operator()(const auto& /*action*/) {}

 private:
  [[nodiscard]] Bytes lazy_state() const {
    return workload_.stack.master == MasterWeights::copy ? Bytes()
                                                         : stage_.persistent.device[MemoryPart::optimizer];
  }

  // These bytes stand for some tensors for each trained parameter of the blocks, in proportion to its size.
  void add_by_parameter(Tensors& tensors, Bytes bytes, std::span<const int> blocks, int copies = 1) {
    double elements = 0;
    for (const int block : blocks) {
      for (const Parameter& each : work_.block(block).parameters) elements += each.trained_elements();
    }
    if (elements == 0) return;
    for (const int block : blocks) {
      for (const Parameter& each : work_.block(block).parameters) {
        const Bytes size = bytes * (each.trained_elements() / elements);
        add(tensors, size, size / copies);
      }
    }
  }

  void step() {
    passes_ = 0;
    for (const Action& action : stage_.actions) std::visit(*this, action);
    for (Tensors& tensors : saved_) drop(tensors);
  }

  void add(Tensors& tensors, Bytes bytes, Bytes piece, int operation = 0,
           AllocatorStream stream = AllocatorStream::compute) {
    if (bytes <= kSmallestReplayed) return;
    const double most = kMostPieces * real(std::ssize(work_.blocks));
    piece = piece > Bytes() ? std::max(piece, bytes / most) : bytes;
    for (; bytes > kSmallestReplayed; bytes -= piece) {
      const Bytes size = std::min(piece, bytes);
      tensors.push_back({allocator_.allocate(size, stream), operation, size});
      live_ += size;
    }
    peak_ = std::max(peak_, live_);
  }

  void add_activations(Tensors& tensors, Bytes bytes, const OperationMemory& of, int operation = 0) {
    const Bytes piece = of.tensor > Bytes() ? std::max(of.tensor, bytes / kMostPieces) : Bytes();
    add(tensors, scale_ * bytes, scale_ * piece, operation);
  }

  // Frees the tensors of this operation and of all later ones.
  void drop(Tensors& tensors, int from = 0) {
    for (; !tensors.empty() && tensors.back().operation >= from; tensors.pop_back()) {
      allocator_.free(tensors.back().handle);
      live_ -= tensors.back().size;
    }
  }

  void forward(const std::vector<OperationMemory>& operations, Tensors& saved) {
    for (int i = 0; i < std::ssize(operations); ++i) {
      const OperationMemory& operation = operations[i];
      add_activations(scratch_, operation.forward_scratch, operation);
      add_activations(scratch_, operation.restored, operation);
      add_activations(saved, operation.kept, operation, i);
      drop(scratch_);
    }
  }

  void backward(const std::vector<OperationMemory>& operations, Tensors& saved) {
    for (int i = 0; i < std::ssize(operations); ++i)
      add_activations(restored_, operations[i].restored, operations[i], i);
    for (auto i = static_cast<int>(operations.size()); i-- > 0;) {
      add_activations(scratch_, operations[i].backward_scratch, operations[i]);
      drop(scratch_);
      drop(restored_, i);
      drop(saved, i);
    }
  }

  const Workload& workload_;
  const ModelWork& work_;
  const StageProgram& stage_;
  Bytes resting_;  // This is allocated before the first step, with no gaps.
  CachingAllocator allocator_;
  Count micro_batches_;      // Later ones only repeat what these do.
  std::vector<int> blocks_;  // The stage holds these.
  double scale_ = 1;
  Count passes_ = 0;
  std::vector<Tensors> saved_;  // Each block has an entry for each micro-batch.
  std::map<std::pair<BufferKind, int>, Tensors> buffers_;
  Tensors state_;
  Tensors scratch_;
  Tensors restored_;
  Bytes live_;
  Bytes peak_;
};

}  // namespace

Bytes allocator_waste(const Workload& workload, const ModelWork& work, const StageProgram& stage,
                      Allocator kind, Bytes room) {
  return Replay(workload, work, stage, kind, room).waste();
}

}  // namespace meshplan
