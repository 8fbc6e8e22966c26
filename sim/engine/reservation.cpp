#include "sim/engine/reservation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/training/micro_batches.hpp"
#include "sim/engine/allocator.hpp"

namespace meshplan {
namespace {

// Smaller tensors have a pool of their own, whose waste is a few MiB in all.
constexpr Bytes kSmallestReplayed = kMiB;

// One request is cut into at most this many tensors, which limits the time of a replay.
constexpr double kMostPieces = 16;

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
        micro_batches_(workload.pipeline().in_flight(0) + 1) {}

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
    compute.pass == Pass::forward ? forward(operations, saved_[slot]) : backward(operations, saved_[slot]);
  }

  void operator()(const Allocate& allocate) {
    const Buffer& buffer = allocate.buffer;
    add(buffers_[{buffer.kind, buffer.subject}], buffer.bytes, piece_of(buffer), 0, stream_of(buffer.kind));
  }

  void operator()(const Free& free) { drop(buffers_[{free.buffer.kind, free.buffer.subject}]); }

  // torch.optim makes its state in the first update, out of the blocks that activations have left free.
  void operator()(const Update& /*update*/) {
    if (!state_.empty()) return;
    const double blocks = real(std::ssize(work_.blocks));
    const Bytes each = lazy_state() / blocks;
    for (Count i = 0; i < std::ssize(work_.blocks); ++i) add(state_, each, each / kMostPieces);
  }

  void operator()(const auto& /*action*/) {}

 private:
  [[nodiscard]] Bytes lazy_state() const {
    return workload_.stack.master == MasterWeights::copy ? Bytes()
                                                         : stage_.persistent.device[MemoryPart::optimizer];
  }

  // A buffer that stands for many tensors is cut into equal ones.
  [[nodiscard]] Bytes piece_of(const Buffer& buffer) const {
    switch (buffer.kind) {
      case BufferKind::block_gradients:
      case BufferKind::whole_gradients: {
        const auto& parameters = work_.block(buffer.subject).parameters;
        const auto matrices = std::ranges::count_if(
            parameters, [](const Parameter& each) { return each.trainable && each.columns > 1; });
        return buffer.bytes / real(std::max<Count>(1, matrices));
      }
      case BufferKind::update_scratch:
        if (workload_.stack.master == MasterWeights::copy) return {};
        [[fallthrough]];
      case BufferKind::cast_weights: return buffer.bytes / (kMostPieces * real(std::ssize(work_.blocks)));
      case BufferKind::held_inputs: return buffer.bytes / 2;
      default: return {};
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
  Count micro_batches_;  // Later ones only repeat what these do.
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
