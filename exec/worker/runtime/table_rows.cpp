#include "exec/worker/runtime/table_rows.hpp"

#include <numeric>

#include "exec/worker/runtime/adamw.hpp"
#include "model/ops/tables.hpp"
#include "model/protocol/checkpoint.hpp"

namespace meshplan::worker {
namespace {

// The update copies rows out and back. It takes this share of them at a time, so that the three copies stay
// smaller than their gradient.
constexpr Count kUpdatePieces = 4;

}  // namespace

TableMap::TableMap(const Tables& tables, TableSharding sharding, Count ranks)
    : owners(sharding == TableSharding::table ? place_tables(tables, ranks)
                                              : std::vector<Count>(tables.rows.size())) {
  std::vector<Count> held(ranks);
  for (std::size_t i = 0; i < owners.size(); ++i) {
    rows.push_back(ceil_div(tables.rows[i], sharding == TableSharding::row ? ranks : 1));
    starts.push_back(held[owners[i]]);
    held[owners[i]] += rows.back();
  }
}

TableState::TableState(const Rank& rank, Weight& weight) : rank_(rank), weight_(weight) {
  const Tables& tables = *rank.workload.model().find<Tables>();
  const Communicator& world = rank.groups[Axis::world];
  const bool by_row = rank.workload.layout.tables == TableSharding::row;
  const TableMap map(tables, rank.workload.layout.tables, world.size());
  const auto holds = [&](std::size_t table) { return by_row || map.owners[table] == world.index(); };
  Count held = 0;
  for (std::size_t i = 0; i < map.rows.size(); ++i) held += holds(i) ? map.rows[i] : 0;
  for (Tensor* tensor : {&weight.value, &first_moment_, &second_moment_})
    *tensor = at::zeros({held, tables.dim}, rank.options(rank.rules.storage().table));

  // Each row starts as it would in the replicated tables.
  Weight all{.block = weight.block, .members = weight.members};
  all.members.front().rows = std::reduce(tables.rows.begin(), tables.rows.end());
  const FlatParameter whole({&all}, 1);
  Count first = 0;
  for (std::size_t i = 0; i < map.rows.size(); first += tables.rows[i++]) {
    const Count skipped = by_row ? world.index() * map.rows[i] : 0;
    const Count count = std::min(map.rows[i], tables.rows[i] - skipped);
    if (!holds(i) || count <= 0) continue;
    whole.initialise(weight.value.narrow(0, map.starts[i], count).view(-1), (first + skipped) * tables.dim,
                     rank);
    const auto rows = [&](const Tensor& held_rows) { return held_rows.narrow(0, map.starts[i], count); };
    held_.push_back({{parameter_name(weight.block, weight.spec()), 0, first + skipped, 0, count, tables.dim},
                     {{rows(weight.value), rows(first_moment_), rows(second_moment_)}},
                     true});
  }
  clear_gradient();
}

void TableState::update(const Tensor& steps, const Tensor& scale) const {
  if (weight_.touched.numel() == 0) return;
  const std::vector<Tensor> rows = weight_.touched.chunk(kUpdatePieces);
  const std::vector<Tensor> gradients = weight_.gradient.chunk(kUpdatePieces);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const AdamState state{weight_.value.index_select(0, rows[i]), gradients[i],
                          first_moment_.index_select(0, rows[i]), second_moment_.index_select(0, rows[i])};
    adamw(state, steps.to(rank_.device.id()), scale.to(rank_.device.id()), rank_.request.learning_rate);
    weight_.value.index_copy_(0, rows[i], state.weights);
    first_moment_.index_copy_(0, rows[i], state.first_moment);
    second_moment_.index_copy_(0, rows[i], state.second_moment);
  }
}

void TableState::clear_gradient() const {
  weight_.touched = at::empty({0}, weight_.value.options().dtype(at::kLong));
  weight_.gradient = at::empty({0, weight_.value.size(1)}, weight_.value.options());
}

}  // namespace meshplan::worker
