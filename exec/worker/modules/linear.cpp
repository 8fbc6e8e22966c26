#include <ATen/ops/addmm.h>
#include <ATen/ops/mm.h>

#include <algorithm>

#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// LoRA's alpha is twice its rank.
constexpr double kAdapterScale = 2;

// Where a CPU cannot add a 16-bit product into fp32, it goes through a temporary of this many rows.
constexpr Count kRowsAtOnce = 128;

struct Adapter {
  Weight* down;
  Weight* up;
  Count first;  // It adds to the product's outputs from this column on.

  [[nodiscard]] Tensor outputs(const Tensor& y) const { return y.narrow(1, first, up->spec().local_rows()); }
};

class Linear final : public Module {
 public:
  Linear(const Builder& builder, Weight& matrix, std::string_view name, bool raw = false)
      : rank_(builder.rank),
        matrix_(matrix),
        bias_(builder.find(name, Role::bias)),
        split_(matrix.spec().split),
        raw_(raw) {
    Count first = 0;
    for (const Parameter& member : matrix.members) {
      if (Weight* down = builder.find(member.module, Role::lora_a)) {
        adapters_.push_back({down, builder.find(member.module, Role::lora_b), first});
      }
      first += member.local_rows();
    }
  }

  Tensor forward(Tensor x, Tape& tape) override {
    if (split_ == Split::rows) x = gather_stream(rank_, std::move(x));
    std::vector<Tensor> narrowed;
    narrowed.reserve(adapters_.size());
    for (const Adapter& adapter : adapters_) tape.save(narrowed.emplace_back(x.mm(adapter.down->value.t())));
    if (needs_input()) tape.save(x);
    return tape.remember(tape.keeps_next_product(), [&] {
      Tensor y = x.mm(matrix_.value.t());
      for (std::size_t i = 0; i < adapters_.size(); ++i) {
        adapters_[i].outputs(y).addmm_(narrowed[i], adapters_[i].up->value.t(), 1, kAdapterScale);
      }
      if (split_ == Split::columns) y = reduce_stream(rank_, std::move(y));
      if (bias_ != nullptr) y.add_(bias_->value);
      return std::vector{y};
    })[0];
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    Tensor x = needs_input() ? tape.take<1>()[0] : Tensor();
    if (bias_ != nullptr && bias_->trainable()) bias_->gradient.add_(dy.sum(0));
    if (split_ == Split::columns) dy = gather_stream(rank_, std::move(dy));
    Tensor dx = raw_ ? Tensor() : dy.mm(matrix_.value);
    if (matrix_.trainable()) tape.for_weight([this, dy, x] { accumulate(matrix_.gradient, dy, x); });
    for (std::size_t i = adapters_.size(); i-- > 0;) {
      const Adapter& adapter = adapters_[i];
      const Tensor dnarrowed = adapter.outputs(dy).mm(adapter.up->value);
      accumulate(adapter.up->gradient, adapter.outputs(dy), tape.take<1>()[0], kAdapterScale);
      accumulate(adapter.down->gradient, dnarrowed, x, kAdapterScale);
      dx.addmm_(dnarrowed, adapter.down->value, 1, kAdapterScale);
    }
    x = dy = Tensor();
    return split_ == Split::rows ? reduce_stream(rank_, std::move(dx)) : dx;
  }

 private:
  [[nodiscard]] bool needs_input() const { return matrix_.trainable() || !adapters_.empty(); }

  const Rank& rank_;
  Weight& matrix_;
  Weight* bias_;
  Split split_;
  bool raw_;
  std::vector<Adapter> adapters_;
};

// One matrix for each local expert, on rows that are sorted by expert.
class StackedLinear final : public Module {
 public:
  StackedLinear(Weight& matrices, Weight* biases) : matrices_(matrices), biases_(biases) {}

  Tensor forward(Tensor x, Tape& tape) override {
    if (matrices_.trainable()) tape.save(x);
    return tape.remember(tape.keeps_next_product(), [&] {
      const Tensor y = at::empty({x.size(0), matrices_.value.size(1)}, x.options());
      const std::vector<Tensor> in = x.split_with_sizes(tape.expert_rows);
      std::vector<Tensor> out = y.split_with_sizes(tape.expert_rows);
      for (Count expert = 0; expert < std::ssize(in); ++expert) {
        at::mm_out(out[expert], in[expert], matrices_.value[expert].t());
        if (biases_ != nullptr) out[expert].add_(biases_->value[expert]);
      }
      return std::vector{y};
    })[0];
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const bool trains = matrices_.trainable();
    const std::vector<Tensor> in =
        trains ? tape.take<1>()[0].split_with_sizes(tape.expert_rows) : std::vector<Tensor>();
    Tensor dx = at::empty({dy.size(0), matrices_.value.size(2)}, dy.options());
    const std::vector<Tensor> dout = dy.split_with_sizes(tape.expert_rows);
    std::vector<Tensor> din = dx.split_with_sizes(tape.expert_rows);
    for (Count expert = 0; expert < std::ssize(dout); ++expert) {
      at::mm_out(din[expert], dout[expert], matrices_.value[expert]);
      if (trains) {
        tape.for_weight([this, expert, out = dout[expert], x = in[expert]] {
          accumulate(matrices_.gradient[expert], out, x);
        });
      }
      if (trains && biases_ != nullptr) biases_->gradient[expert].add_(dout[expert].sum(0));
    }
    return dx;
  }

 private:
  Weight& matrices_;
  Weight* biases_;
};

}  // namespace

void accumulate(Tensor gradient, const Tensor& dy, const Tensor& x, double scale) {
  if (x.size(0) == 0) return;
  if (gradient.scalar_type() == x.scalar_type()) {
    gradient.addmm_(dy.t(), x, 1, scale);
  } else if (x.is_cuda() && gradient.scalar_type() == at::kFloat) {
    at::addmm_out(gradient, gradient, dy.t(), x, at::kFloat, 1, scale);
  } else {
    for (Count row = 0; row < gradient.size(0); row += kRowsAtOnce) {
      const Count rows = std::min(kRowsAtOnce, gradient.size(0) - row);
      gradient.narrow(0, row, rows).add_(dy.narrow(1, row, rows).t().mm(x), scale);
    }
  }
}

Tensor gather_stream(const Rank& rank, Tensor stream) {
  const Communicator& group = rank.groups[Axis::tensor];
  if (group.size() == 1 || !rank.workload.layout.sequence_parallel) return stream;
  Tensor whole = at::empty({stream.size(0) * group.size(), stream.size(1)}, stream.options());
  group.shard_of(whole).copy_(std::exchange(stream, {}));
  rank.stopwatch.exposed(Axis::tensor, [&] { group.all_gather(whole); });
  return whole;
}

Tensor reduce_stream(const Rank& rank, Tensor partial) {
  const Communicator& group = rank.groups[Axis::tensor];
  if (group.size() == 1) return partial;
  if (!rank.workload.layout.sequence_parallel) {
    rank.stopwatch.exposed(Axis::tensor, [&] { group.all_reduce(partial); });
    return partial;
  }
  rank.stopwatch.exposed(Axis::tensor, [&] { group.reduce_scatter(partial); });
  return group.shard_of(partial).clone();
}

ModulePtr make_linear(const Builder& builder, std::string_view name, ParameterGroup group) {
  Weight* matrix = builder.find(name, Role::matrix, group);
  if (group == ParameterGroup::expert)
    return std::make_unique<StackedLinear>(*matrix, builder.find(name, Role::bias, group));
  return std::make_unique<Linear>(builder, matrix != nullptr ? *matrix : *builder.embedding(), name);
}

ModulePtr make_first_linear(const Builder& builder, std::string_view name) {
  return std::make_unique<Linear>(builder, *builder.find(name, Role::matrix), name, true);
}

}  // namespace meshplan::worker
