// A stage's parameters. Each bucket is one flat tensor, and a Weight is a view into it while the program
// holds it.
#pragma once

#include <deque>

#include "exec/worker/runtime/process_groups.hpp"
#include "exec/worker/runtime/stopwatch.hpp"

namespace meshplan::worker {

// A parameter, or several that one product uses side by side: [stack,] rows, [columns].
struct Weight {
  int block = 0;
  int first = 0;  // This is its index in the block's parameters.
  std::vector<Parameter> members;
  Tensor value;
  Tensor gradient;
  Tensor touched;        // For sharded tables, `gradient` covers only these rows.
  bool partial = false;  // Each tensor-parallel rank has only a part of its gradient.

  [[nodiscard]] const Parameter& spec() const { return members.front(); }
  [[nodiscard]] bool trainable() const { return spec().trainable; }
  [[nodiscard]] std::vector<Count> shape() const;
  [[nodiscard]] Count elements() const;
};

// What every part of the worker is given.
struct Rank {
  const WorkerRequest& request;
  const Workload& workload;
  const StageProgram& stage;
  ModelWork work;
  StateRules rules;
  Device& device;
  Watchdog& watchdog;
  Stopwatch& stopwatch;
  ProcessGroups groups;

  [[nodiscard]] at::TensorOptions options(Bytes size) const {
    return at::TensorOptions(device.id()).dtype(dtype_of(size));
  }
  [[nodiscard]] at::TensorOptions activations() const { return options(rules.storage().activation); }
  [[nodiscard]] Tensor indices(const std::vector<Count>& values) const;
};

// A part of a whole parameter, in coordinates that no layout changes.
struct Rectangle {
  std::string parameter;
  Count expert = 0;
  Count row = 0;
  Count column = 0;
  Count rows = 0;
  Count columns = 0;
  Count offset = 0;           // It starts here in its flat tensor.
  bool is_first_copy = true;  // No tensor-parallel rank before this one has it.
};

enum class StateKind : std::uint8_t { weight, first_moment, second_moment };
constexpr auto enum_names(StateKind /*tag*/) { return names("weight", "exp_avg", "exp_avg_sq"); }

struct HeldState {
  Rectangle place;
  EnumMap<StateKind, Tensor> tensors;
  bool saves = false;  // Of the ranks that hold it, this one writes it.
};

// Weights laid end to end, padded so that `ranks` can share them out.
class FlatParameter {
 public:
  FlatParameter() = default;
  FlatParameter(std::vector<Weight*> weights, Count ranks);

  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] const std::vector<Weight*>& weights() const { return weights_; }

  // Points a member of each weight into `flat`, or at nothing if that is undefined.
  void bind(Tensor Weight::* member, const Tensor& flat) const;

  // Fills `part`, which is elements [first, first + part.numel()) of the whole, with their initial values.
  void initialise(const Tensor& part, Count first, const Rank& rank) const;

  // Where elements [first, end) lie in their parameters. Padding lies nowhere.
  [[nodiscard]] std::vector<Rectangle> rectangles(Count first, Count end, const Rank& rank) const;

 private:
  // Calls `visit(weight, member, expert, offset, count)` for each matrix, in the order in which they are
  // laid.
  template <class Visit>
  void each_matrix(Visit visit) const;

  std::vector<Weight*> weights_;
  Count size_ = 0;
};

// The weights of a stage's blocks, in the order of their parameters.
std::deque<Weight> weights_of(const Rank& rank, const std::vector<int>& blocks);

}  // namespace meshplan::worker
