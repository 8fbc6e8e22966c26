// Recommenders' embedding tables, as TorchRec holds them, and what is made of their vectors.
#include "model/ops/tables.hpp"

#include <algorithm>
#include <numeric>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// Assumed: a row is a short read from a random place, which gets half of the memory's streaming rate.
constexpr double kRandomAccess = 2;
// Assumed: the launches of a pooled lookup and of its backward, which sorts the indices first.
constexpr Count kPoolingLaunches = 3;
constexpr Count kPoolingBackwardLaunches = 10;
// Assumed, in tensors of indices: regrouping them by rank, and the traffic and scratch of sorting them.
constexpr KernelCount kRegroupIndices{.accesses = 4, .launches = 10};
constexpr double kSortAccesses = 8;
constexpr double kSortScratch = 3;
constexpr double kPooledGradients = 2;  // Backward holds them before and after they are unpooled.
constexpr Bytes kBagLength{4};          // It is an int32.
// The bags' lengths and their indices travel apart, and are taken as equal in size.
constexpr Count kIndexMessages = 2;

// Assumed: DLRM stacks its vectors, and picks out the upper triangle of their products, which is a copy each
// way.
constexpr Elementwise kStackVectors{.forward = {.accesses = 2, .launches = 4},
                                    .backward = {.accesses = 3, .launches = 7},
                                    .backward_scratch = 3};
// Assumed: a dot product and its loss, over one tower's vectors. It saves a logit and a label for each
// sample.
constexpr Elementwise kSimilarityLoss{.forward = {.accesses = 4, .launches = 6},
                                      .backward = {.accesses = 4, .launches = 8}};
constexpr Bytes kLogitAndLabel = 2 * kFp32;

// The most that any rank holds.
struct TableShard {
  Count rows = 0;
  Count tables = 0;
};

TableShard largest_shard(const Tables& tables, TableSharding sharding, Count ranks) {
  if (sharding == TableSharding::table) {
    const std::vector<Count> owners = place_tables(tables, ranks);
    std::vector<TableShard> shards(std::min(ranks, std::ssize(owners)));
    for (std::size_t i = 0; i < owners.size(); ++i) {
      shards[owners[i]].rows += tables.rows[i];
      ++shards[owners[i]].tables;
    }
    return {std::ranges::max(shards, {}, &TableShard::rows).rows,
            std::ranges::max(shards, {}, &TableShard::tables).tables};
  }
  TableShard shard{.tables = std::ssize(tables.rows)};
  for (const Count rows : tables.rows)
    shard.rows += ceil_div(rows, sharding == TableSharding::row ? ranks : 1);
  return shard;
}

// The tables are ordinary parameters, so each backward makes a whole gradient, which is reduced and updated
// with the rest.
Operation replicated(const OpContext& context, const Tables& tables, const Parameter& all) {
  const double bags = context.tokens * real(std::ssize(tables.rows));
  const Bytes pooled = bags * real(tables.dim) * context.storage.gathered;
  const Bytes read = kRandomAccess * real(tables.lookups) * pooled;
  const Bytes zeroed = context.accumulates_in_place ? Bytes() : all.elements() * context.storage.gradient;
  return {.parameters = {all},
          .forward = {Pointwise{read + pooled, kPoolingLaunches}},
          .backward = {Pointwise{zeroed + kUnary.accesses * read + pooled, kPoolingBackwardLaunches}},
          .saved = bags * real(tables.lookups + 1) * kIndexElement,
          .forward_scratch = pooled,
          .backward_scratch = kPooledGradients * pooled};
}

// Indices go to the tables' ranks and pooled vectors come back. Backward updates the rows that it touched, so
// no gradient of a table ever exists.
Operation sharded(const OpContext& context, const Tables& tables, const TableShard& shard, Parameter local) {
  const bool by_row = context.layout.tables == TableSharding::row;
  const Count ranks = context.layout.table_ranks;
  const Storage& storage = context.storage;
  const double bags = context.tokens * real(ranks * shard.tables);
  const double lookups = bags * real(tables.lookups) / real(by_row ? ranks : 1);
  const Bytes indices = lookups * kIndexElement + bags * kBagLength;
  const Bytes pooled = bags * real(tables.dim) * storage.table;
  const Bytes received = context.tokens * real(std::ssize(tables.rows) * tables.dim) * storage.table;
  const Bytes row = real(tables.dim) * storage.table;
  local.sparse = true;

  Operation operation{.parameters = {std::move(local)},
                      .saved = indices,
                      .forward_scratch = indices + pooled + received,
                      .backward_scratch = kSortScratch * indices + pooled + received};
  StreamOps& forward = operation.forward;
  if (ranks > 1) {
    // The sizes travel first, and the host needs them.
    add_comm(forward, {Collective::all_to_all, Axis::world, real(ranks) * kIndexElement}, ranks);
    append(forward, {HostSync{}, kRegroupIndices.over(indices)});
    add_comm(forward, {Collective::all_to_all, Axis::world, indices / kIndexMessages, kIndexMessages}, ranks);
  }
  forward.emplace_back(Pointwise{kRandomAccess * lookups * row + pooled, kPoolingLaunches});
  add_comm(forward, {by_row ? Collective::reduce_scatter : Collective::all_to_all, Axis::world, pooled},
           ranks);
  add_comm(operation.backward,
           {by_row ? Collective::all_gather : Collective::all_to_all, Axis::world, pooled}, ranks);
  const Bytes updated = kUnary.accesses * (row + table_state(context.optimizer, storage, tables.dim));
  operation.backward.emplace_back(Pointwise{
      kRandomAccess * lookups * (row + updated) + kSortAccesses * indices, kPoolingBackwardLaunches});
  return operation;
}

}  // namespace

std::vector<Count> place_tables(const Tables& tables, Count ranks) {
  std::vector<std::size_t> by_size(tables.rows.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](std::size_t table) { return tables.rows[table]; });
  std::vector<Count> held(std::min(ranks, std::ssize(by_size)));
  std::vector<Count> owners(by_size.size());
  for (const std::size_t table : by_size) {
    owners[table] = std::ranges::min_element(held) - held.begin();
    held[owners[table]] += tables.rows[table];
  }
  return owners;
}

void add_part(Operations& operations, const OpContext& context, const Tables& tables) {
  const TableShard shard = largest_shard(tables, context.layout.tables, context.layout.table_ranks);
  const Parameter local{.module = "tables", .rows = shard.rows, .columns = tables.dim};
  operations.push_back(context.layout.tables == TableSharding::replicated
                           ? replicated(context, tables, local)
                           : sharded(context, tables, shard, local));
  operations.back().name = "tables";
}

void add_part(Operations& operations, const OpContext& context, const Interaction& interaction) {
  const Bytes activation = context.storage.activation;
  const Dtype dtype = working_dtype(context.precision);
  const double count = real(interaction.vectors);
  const double dim = real(interaction.dim);
  const Bytes vectors = context.activations(count * dim);
  const Bytes pairs = context.activations(count * count);
  const Gemm gradient{count, dim, count, dtype, activation, context.tokens};
  operations.push_back(
      {.name = "interaction",
       .forward = {Gemm{count, count, dim, dtype, activation, context.tokens},
                   kStackVectors.forward.over(vectors) + kUnary.over(pairs)},
       .backward = {gradient, gradient, kStackVectors.backward.over(vectors) + kUnary.over(pairs)},
       .saved = vectors,
       .forward_scratch = pairs,
       .backward_scratch = kStackVectors.backward_scratch * vectors + pairs});
}

void add_part(Operations& operations, const OpContext& context, const Similarity& similarity) {
  operations.push_back(kSimilarityLoss.over("loss", context.activations(real(similarity.dim))));
  operations.back().kind = OperationKind::loss;
  operations.back().saved = context.tokens * kLogitAndLabel;
}

}  // namespace meshplan
