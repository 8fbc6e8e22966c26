// The embedding, over a vocabulary that tensor-parallel ranks share out.
#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

class Lookup final : public Module {
 public:
  explicit Lookup(const Builder& builder)
      : rank_(builder.rank),
        table_(*builder.embedding()),
        positions_(builder.find("positions", Role::matrix)) {
    if (positions_ == nullptr) return;
    const Layout& layout = rank_.workload.layout;
    position_ids_ = rank_.indices(positions_of(rank_.workload, rank_.groups[Axis::context].index()))
                        .repeat({layout.micro_batch});
    if (layout.sequence_parallel) position_ids_ = rank_.groups[Axis::tensor].shard_of(position_ids_);
  }

  Tensor forward(Tensor tokens, Tape& tape) override {
    const auto [rows, here] = slice_of(tokens, rank_.groups[Axis::tensor], table_.value.size(0));
    tape.save(rows, here);
    Tensor x = table_.value.index_select(0, rows);
    if (is_split()) x = reduce_stream(rank_, x.mul_(here));
    return positions_ != nullptr ? x.add_(positions_->value.index_select(0, position_ids_)) : x;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [rows, here] = tape.take<2>();
    if (!table_.trainable()) return {};
    const at::ScalarType dtype = table_.gradient.scalar_type();
    if (positions_ != nullptr) positions_->gradient.index_add_(0, position_ids_, dy.to(dtype));
    if (is_split()) dy = gather_stream(rank_, std::move(dy)) * here;
    table_.gradient.index_add_(0, rows, dy.to(dtype));
    return {};
  }

 private:
  [[nodiscard]] bool is_split() const { return rank_.workload.layout.tp > 1; }

  const Rank& rank_;
  Weight& table_;
  Weight* positions_;
  Tensor position_ids_;
};

}  // namespace

ModulePtr make_embedding(const Builder& builder) { return std::make_unique<Lookup>(builder); }

Slice slice_of(const Tensor& tokens, const Communicator& group, Count rows) {
  const Tensor local = tokens - group.index() * rows;
  const Tensor here = local.ge(0).logical_and(local.lt(rows));
  return {local * here, here.unsqueeze(1)};
}

}  // namespace meshplan::worker
