// Lookups in a recommender's embedding tables. A bag is the rows of one table that one sample adds up.
#include <ATen/ops/arange.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/full.h>
#include <ATen/ops/repeat_interleave.h>
#include <ATen/ops/unique_consecutive.h>

#include "exec/worker/modules/modules.hpp"
#include "exec/worker/runtime/table_rows.hpp"

namespace meshplan::worker {
namespace {

struct Bags {
  Tensor rows;  // They lie bag after bag.
  Tensor sizes;
};

Tensor sums(const Tensor& source, const Bags& bags) {
  if (bags.rows.numel() == 0) return at::zeros({bags.sizes.numel(), source.size(1)}, source.options());
  return std::get<0>(at::embedding_bag(source, bags.rows, bags.sizes.cumsum(0) - bags.sizes));
}

// Each of `rows` once, and the sum of the gradients of its reads. Read i's is row `reads[i]` of `source`.
std::pair<Tensor, Tensor> by_row(const Tensor& rows, const Tensor& source, const Tensor& reads) {
  const auto [sorted, permutation] = rows.sort(/*stable=*/std::optional(true), 0);
  const auto [distinct, unused, sizes] = at::unique_consecutive(sorted, false, /*return_counts=*/true);
  return {distinct, sums(source, {reads.index_select(0, permutation), sizes})};
}

// Appends each table's vector to the sample's own, if it has one.
class Lookups final : public Module {
 public:
  Lookups(const Builder& builder, const Tables& tables)
      : rank_(builder.rank),
        world_(rank_.groups[Axis::world]),
        weight_(*builder.find("tables", Role::matrix)),
        tables_(tables),
        sharding_(rank_.workload.layout.tables),
        samples_(rank_.workload.layout.micro_batch),
        tables_of_(world_.size()) {
    const TableMap map(tables, sharding_, world_.size());
    for (const Count owner : map.owners) ++tables_of_[owner];
    by_owner_ = rank_.indices(map.owners).argsort(/*stable=*/true, 0);
    rows_ = rank_.indices(map.rows).view({-1, 1, 1});
    starts_ = rank_.indices(map.starts).view({-1, 1, 1});
  }

  Tensor forward(Tensor x, Tape& tape) override {
    const Bags bags =
        bags_of(rank_.indices(tape.lookups).view({samples_, -1, tables_.lookups}).transpose(0, 1));
    tape.save(bags.rows, bags.sizes);
    std::vector<Tensor> vectors = to_samples(sums(weight_.value, bags)).to(rank_.activations()).unbind();
    if (x.is_floating_point()) vectors.insert(vectors.begin(), x);
    return at::cat(vectors, 1);
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [rows, sizes] = tape.take<2>();
    const Count own = dy.size(1) - by_owner_.numel() * tables_.dim;
    Tensor dx = own > 0 ? dy.narrow(1, 0, own).clone() : Tensor();
    dy = dy.narrow(1, own, dy.size(1) - own).unflatten(1, {-1, tables_.dim}).transpose(0, 1);
    dy = to_owners(dy.to(weight_.gradient.scalar_type()).contiguous());
    auto [touched, gradient] =
        by_row(rows, dy, at::repeat_interleave(sizes, /*output_size=*/std::optional(rows.numel())));
    dy = Tensor();
    if (sharding_ == TableSharding::replicated) {
      weight_.gradient.index_add_(0, touched, gradient);
      return dx;
    }
    if (weight_.touched.numel() > 0) {
      // Gradients wait for the end of the step, so that the update does not depend on the micro-batches.
      touched = at::cat({std::exchange(weight_.touched, {}), touched});
      gradient = at::cat({std::exchange(weight_.gradient, {}), gradient});
      std::tie(touched, gradient) = by_row(touched, gradient, at::arange(touched.numel(), touched.options()));
    }
    weight_.touched = touched;
    weight_.gradient = gradient;
    return dx;
  }

 private:
  // Goes from [tables, samples, lookups] of this rank's samples, to the bags of all ranks' that it has rows
  // for.
  [[nodiscard]] Bags bags_of(const Tensor& wanted) const {
    if (sharding_ == TableSharding::row) return split_bags(wanted);
    Tensor rows = wanted + starts_;
    if (sharding_ == TableSharding::table) {
      // A rehearsal hands back rows that are meant for other ranks' tables.
      rows = all_to_all(rows.index_select(0, by_owner_), own_tables_for_each(), tables_of_)
                 .remainder_(weight_.value.size(0));
    }
    return {rows.flatten(), at::full({rows.numel() / tables_.lookups}, tables_.lookups, rows.options())};
  }

  // Every rank gets a part of every bag, which may be empty.
  [[nodiscard]] Bags split_bags(const Tensor& wanted) const {
    const Count bags = wanted.size(0) * samples_;
    const Tensor parts =
        (wanted.floor_divide(rows_) * bags + at::arange(bags, wanted.options()).view({-1, samples_, 1}))
            .flatten();
    const Tensor sent = parts.bincount({}, world_.size() * bags).view({-1, bags});
    const std::vector<Count> one_each(world_.size(), 1);
    const Tensor received = all_to_all(sent, one_each, one_each);
    const Tensor rows = (wanted.remainder(rows_) + starts_).flatten().index_select(0, parts.argsort(true, 0));
    return {all_to_all(rows, as_counts(received.sum(1)), as_counts(sent.sum(1))), received.flatten()};
  }

  // Goes from a row for each of those bags to [tables, samples, dim].
  [[nodiscard]] Tensor to_samples(Tensor pooled) const {
    pooled = pooled.unflatten(0, {pooled.size(0) / samples_, samples_});
    if (sharding_ == TableSharding::table) {
      pooled = all_to_all(pooled, tables_of_, own_tables_for_each());
      return pooled.index_select(0, by_owner_.argsort());
    }
    if (sharding_ == TableSharding::replicated) return pooled;
    rank_.stopwatch.exposed(Axis::world, [&] { world_.reduce_scatter(pooled); });
    return world_.shard_of(pooled);
  }

  // This is the reverse of to_samples, for gradients.
  [[nodiscard]] Tensor to_owners(Tensor dy) const {
    if (sharding_ == TableSharding::table) {
      dy = dy.index_select(0, by_owner_);
      dy = all_to_all(dy, own_tables_for_each(), tables_of_);
    } else if (sharding_ == TableSharding::row) {
      const Tensor whole = at::empty({world_.size() * dy.size(0), samples_, tables_.dim}, dy.options());
      world_.shard_of(whole).copy_(dy);
      dy = whole;
      rank_.stopwatch.exposed(Axis::world, [&] { world_.all_gather(whole); });
    }
    return dy.flatten(0, 1);
  }

  [[nodiscard]] std::vector<Count> own_tables_for_each() const {
    std::vector<Count> counts(world_.size(), tables_of_[world_.index()]);
    return counts;
  }

  [[nodiscard]] Tensor all_to_all(const Tensor& sent, const std::vector<Count>& incoming,
                                  const std::vector<Count>& outgoing) const {
    return all_to_all_rows(rank_, Axis::world, sent, incoming, outgoing);
  }

  const Rank& rank_;
  const Communicator& world_;
  Weight& weight_;
  const Tables& tables_;
  TableSharding sharding_;
  Count samples_;
  std::vector<Count> tables_of_;  // Each rank holds this many tables whole.
  Tensor by_owner_;
  Tensor rows_;
  Tensor starts_;
};

}  // namespace

ModulePtr make_tables(const Builder& builder, const Tables& tables) {
  return std::make_unique<Lookups>(builder, tables);
}

}  // namespace meshplan::worker
