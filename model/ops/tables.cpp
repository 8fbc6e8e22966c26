// Recommenders' embedding tables, as TorchRec holds them, and what is made of their vectors.
#include "model/ops/tables.hpp"

#include <algorithm>
#include <numeric>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

constexpr Bytes kIndex{8};
// A row is a short read from a random place, which gets about half of the memory's streaming rate. An
// estimate.
constexpr double kRandomAccess = 2;

// Of the fullest rank.
struct Share {
  Count rows = 0;
  Count tables = 0;
};

Share share_of(const Tables& tables, TableSharding sharding, Count ranks) {
  if (sharding == TableSharding::table) {
    const std::vector<Count> places = place_tables(tables, ranks);
    std::vector<Share> shares(std::min(ranks, std::ssize(places)));
    for (std::size_t i = 0; i < places.size(); ++i) {
      shares[places[i]].rows += tables.rows[i];
      ++shares[places[i]].tables;
    }
    return {std::ranges::max(shares, {}, &Share::rows).rows,
            std::ranges::max(shares, {}, &Share::tables).tables};
  }
  Share share{.tables = std::ssize(tables.rows)};
  for (const Count rows : tables.rows)
    share.rows += ceil_div(rows, sharding == TableSharding::row ? ranks : 1);
  return share;
}

// Ordinary parameters: each backward makes a whole gradient, which is reduced and updated with the rest.
Operation replicated(const OpContext& context, const Tables& tables, const Parameter& all) {
  const double bags = context.tokens * real(std::ssize(tables.rows));
  const Bytes pooled = bags * real(tables.dim) * context.storage.gathered;
  const Bytes read = kRandomAccess * real(tables.lookups) * pooled;
  const Bytes zeroed = context.accumulates_in_place ? Bytes() : all.elements() * context.storage.gradient;
  return {.parameters = {all},
          .forward = {Pointwise{read + pooled, 3}},
          .backward = {Pointwise{zeroed + 2 * read + pooled, 10}},
          .saved = bags * real(tables.lookups + 1) * kIndex,
          .forward_scratch = pooled,
          .backward_scratch = 2 * pooled};
}

// Indices go to the tables' ranks and pooled vectors come back. Backward updates the rows that it touched, so
// no gradient of a table ever exists.
Operation sharded(const OpContext& context, const Tables& tables, const Share& share, Parameter mine) {
  const bool by_row = context.layout.tables == TableSharding::row;
  const Count ranks = context.layout.table_ranks;
  const Storage& storage = context.storage;
  const double bags = context.tokens * real(ranks * share.tables);
  const double lookups = bags * real(tables.lookups) / real(by_row ? ranks : 1);
  const Bytes indices = (lookups + bags / 2) * kIndex;
  const Bytes pooled = bags * real(tables.dim) * storage.table;
  const Bytes received = context.tokens * real(std::ssize(tables.rows) * tables.dim) * storage.table;
  const Bytes row = real(tables.dim) * storage.table;
  mine.sparse = true;

  Operation operation{.parameters = {mine},
                      .saved = indices,
                      .forward_scratch = indices + pooled + received,
                      .backward_scratch = 3 * indices + pooled + received};
  StreamOps& forward = operation.forward;
  if (ranks > 1) {
    // The sizes travel first, and the host needs them.
    add_comm(forward, {Collective::all_to_all, Axis::world, real(ranks) * kIndex}, ranks);
    append(forward, {HostSync{}, Pointwise{4 * indices, 10}});
    add_comm(forward, {Collective::all_to_all, Axis::world, indices / 2, 2}, ranks);
  }
  forward.emplace_back(Pointwise{kRandomAccess * lookups * row + pooled, 3});
  add_comm(forward, {by_row ? Collective::reduce_scatter : Collective::all_to_all, Axis::world, pooled},
           ranks);
  add_comm(operation.backward,
           {by_row ? Collective::all_gather : Collective::all_to_all, Axis::world, pooled}, ranks);
  const Bytes updated = 2 * (row + table_state(context.optimizer, storage, tables.dim));
  operation.backward.emplace_back(Pointwise{kRandomAccess * lookups * (row + updated) + 8 * indices, 10});
  return operation;
}

}  // namespace

std::vector<Count> place_tables(const Tables& tables, Count ranks) {
  std::vector<std::size_t> order(tables.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t table) { return tables.rows[table]; });
  std::vector<Count> held(std::min(ranks, std::ssize(order)));
  std::vector<Count> places(order.size());
  for (const std::size_t table : order) {
    places[table] = std::ranges::min_element(held) - held.begin();
    held[places[table]] += tables.rows[table];
  }
  return places;
}

void add_part(Operations& operations, const OpContext& context, const Tables& tables) {
  const Share share = share_of(tables, context.layout.tables, context.layout.table_ranks);
  const Parameter mine{.module = "tables", .rows = share.rows, .columns = tables.dim};
  operations.push_back(context.layout.tables == TableSharding::replicated
                           ? replicated(context, tables, mine)
                           : sharded(context, tables, share, mine));
  operations.back().name = "tables";
}

void add_part(Operations& operations, const OpContext& context, const Interaction& interaction) {
  const Bytes activation = context.storage.activation;
  const Dtype dtype = working_dtype(context.precision);
  const double count = real(interaction.vectors);
  const double dim = real(interaction.dim);
  const Bytes vectors = context.tokens * count * dim * activation;
  const Bytes pairs = context.tokens * count * count * activation;
  const Gemm gradient{count, dim, count, dtype, activation, context.tokens};
  operations.push_back({.name = "interaction",
                        .forward = {Gemm{count, count, dim, dtype, activation, context.tokens},
                                    Pointwise{2 * vectors + 2 * pairs, 5}},
                        .backward = {gradient, gradient, Pointwise{3 * vectors + 2 * pairs, 8}},
                        .saved = vectors,
                        .forward_scratch = pairs,
                        .backward_scratch = 3 * vectors + pairs});
}

void add_part(Operations& operations, const OpContext& context, const Similarity& similarity) {
  const Bytes vectors = context.tokens * real(similarity.dim) * context.storage.activation;
  operations.push_back({.name = "loss",
                        .kind = OperationKind::loss,
                        .forward = {Pointwise{4 * vectors, 6}},
                        .backward = {Pointwise{4 * vectors, 8}},
                        .saved = 2 * context.tokens * kFp32,
                        .forward_scratch = vectors,
                        .backward_scratch = 2 * vectors});
}

}  // namespace meshplan
