// Embedding tables whose rows the ranks share out. They are in no bucket: each row has one owner, and a
// gradient only in the steps that read it.
#pragma once

#include "exec/worker/runtime/weights.hpp"

namespace meshplan::worker {

// A rank lays the rows that it holds end to end, in the order of the tables.
struct TableMap {
  TableMap(const Tables& tables, TableSharding sharding, Count ranks);

  // For each table:
  std::vector<Count> owners;  // its rank, where tables are sharded whole
  std::vector<Count> rows;    // that a rank with any of them holds
  std::vector<Count> starts;  // where they lie on that rank
};

class TableState {
 public:
  // Gives `weight` this rank's rows.
  TableState(const Rank& rank, Weight& weight);

  // AdamW on the rows that the step read. The others neither decay nor move with their momentum.
  void update(const Tensor& steps, const Tensor& scale) const;

  [[nodiscard]] const Tensor& gradient() const { return weight_.gradient; }
  void clear_gradient() const;

 private:
  const Rank& rank_;
  Weight& weight_;
  Tensor first_moment_;
  Tensor second_moment_;
};

}  // namespace meshplan::worker
