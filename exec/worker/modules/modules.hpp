// The layers of a model, each with its backward written out.
//
// There is no autograd graph. A module pushes what it saves on a tape and pops it in backward, so a tensor
// lives exactly as long as the block's table says, and gradients go straight into their bucket.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "exec/worker/runtime/data.hpp"
#include "exec/worker/runtime/weights.hpp"

namespace meshplan::worker {

// One micro-batch's way through one block.
class Tape {
 public:
  enum class Mode : std::uint8_t {
    saving,      // It saves all that backward needs.
    forgetting,  // It saves nothing, since the block will be run again.
    keeping,     // It keeps only the outputs that selective recomputation keeps.
    replaying,   // It saves all, and reuses the outputs that were kept.
  };

  void set_mode(Mode mode) {
    mode_ = mode;
    products_ = 0;
  }

  template <class... Tensors>
  void save(const Tensors&... tensors) {
    if (mode_ == Mode::saving || mode_ == Mode::replaying) (saved_.push_back(tensors), ...);
  }

  // The last `N` saved, in the order in which they were.
  template <std::size_t N>
  std::array<Tensor, N> take() {
    std::array<Tensor, N> tensors;
    std::move(saved_.end() - N, saved_.end(), tensors.begin());
    saved_.resize(saved_.size() - N);
    return tensors;
  }

  // Whether the next matrix product is one that selective recomputation keeps: every other one.
  bool keeps_next_product() { return products_++ % 2 == 0; }

  // Runs `make`, or hands back what it made the first time. The caller may write to the result.
  template <class Make>
  std::vector<Tensor> remember(bool keeps, Make make) {
    if (keeps && mode_ == Mode::replaying) {
      std::vector<Tensor> outputs = std::move(kept_.front());
      kept_.pop_front();
      return outputs;
    }
    std::vector<Tensor> outputs = make();
    if (keeps && mode_ == Mode::keeping) {
      std::vector<Tensor>& copies = kept_.emplace_back();
      for (const Tensor& output : outputs) copies.push_back(output.clone());
    }
    return outputs;
  }

  // A weight's gradient is computed at once, unless the backward is split. `compute` holds its tensors till
  // then.
  void for_weight(std::function<void()> compute) {
    if (splits_backward) return weight_gradients.push_back(std::move(compute));
    compute();
  }

  bool splits_backward = false;
  std::vector<std::function<void()>> weight_gradients;
  std::vector<Count> lookups;      // The tables read these rows.
  std::vector<Count> targets;      // The head scores these.
  Tensor loss;                     // The head adds to it.
  std::vector<Count> expert_rows;  // Each local expert has this many rows.

 private:
  Mode mode_ = Mode::saving;
  int products_ = 0;
  std::vector<Tensor> saved_;
  std::deque<std::vector<Tensor>> kept_;
};

// Tensors are passed by value and moved, so that each is freed at its last use. Backward does not write to
// its argument, which a residual connection shares.
class Module {
 public:
  virtual ~Module() = default;
  virtual Tensor forward(Tensor x, Tape& tape) = 0;
  virtual Tensor backward(Tensor dy, Tape& tape) = 0;
};

using ModulePtr = std::unique_ptr<Module>;

// Finds a block's weights by the names that its table gives them.
class Builder {
 public:
  Builder(const Rank& owner, std::deque<Weight>& weights, int block)
      : rank(owner), weights_(weights), block_(block) {}

  // Returns null if there is none.
  [[nodiscard]] Weight* find(std::string_view module, Role role,
                             ParameterGroup group = ParameterGroup::dense) const;

  [[nodiscard]] bool is_first() const { return block_ == 0; }

  // The table that a tied head borrows.
  [[nodiscard]] Weight* embedding() const { return &weights_.front(); }

  const Rank& rank;

 private:
  std::deque<Weight>& weights_;
  int block_;
};

ModulePtr make_block(const Builder& builder, const Block& block);

ModulePtr chain(std::vector<ModulePtr> modules);
ModulePtr residual(ModulePtr branch, ModulePtr shortcut = chain({}));

// The norm is of the model's usual kind, unless another is given.
ModulePtr make_norm(const Builder& builder, std::string_view name, const std::optional<Norm>& kind = {});

// It works in place.
ModulePtr make_relu();
ModulePtr make_gelu(Activation activation);

// gradient += scale x dy^T x
void accumulate(Tensor gradient, const Tensor& dy, const Tensor& x, double scale = 1);

// The product whose first projection is `name`, with its biases, adapters and tensor-parallel collectives.
ModulePtr make_linear(const Builder& builder, std::string_view name,
                      ParameterGroup group = ParameterGroup::dense);
// This one's input is the data, which needs no gradient.
ModulePtr make_first_linear(const Builder& builder, std::string_view name);
ModulePtr make_network(const Builder& builder, const Mlp& mlp, ParameterGroup group);

// It turns the packed q, k and v into the heads' outputs.
ModulePtr make_attention(const Builder& builder, const Attention& attention);
ModulePtr make_experts(const Builder& builder, const Experts& experts);
ModulePtr make_embedding(const Builder& builder);
ModulePtr make_stem(const Builder& builder);
ModulePtr make_unit(const Builder& builder, const ResidualUnit& unit);
ModulePtr make_mean_pool();

// Turns samples' keys into their images or features, each between -1 and 1.
Tensor features_of(const Rank& rank, const Tensor& keys);
ModulePtr make_features(const Builder& builder);
ModulePtr make_dense(const Builder& builder, const Dense& dense);
ModulePtr make_tables(const Builder& builder, const Tables& tables);
ModulePtr make_interaction(const Builder& builder, const Interaction& interaction);

// These end in the loss: forward returns nothing, and backward takes nothing.
ModulePtr make_head(const Builder& builder, const Head& head, const std::optional<Stream>& stream);
ModulePtr make_similarity(const Builder& builder);

template <class... Modules>
ModulePtr chain_of(Modules... modules) {
  std::vector<ModulePtr> all;
  (all.push_back(std::move(modules)), ...);
  return chain(std::move(all));
}

// Tokens as rows of a rank's slice of the vocabulary. Those of other ranks point at row 0 and are not `here`.
struct Slice {
  Tensor rows;
  Tensor here;
};
Slice slice_of(const Tensor& tokens, const Communicator& group, Count rows);

// An all-to-all that compute waits for, by the numbers of rows from and to each rank.
Tensor all_to_all_rows(const Rank& rank, Axis axis, const Tensor& sent, const std::vector<Count>& incoming,
                       const std::vector<Count>& outgoing);

// These go between the stream, which sequence parallelism shares out by rows, and what the tensor-parallel
// ranks compute.
Tensor gather_stream(const Rank& rank, Tensor stream);
Tensor reduce_stream(const Rank& rank, Tensor partial);

}  // namespace meshplan::worker
