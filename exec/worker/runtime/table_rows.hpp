// Embedding tables whose rows the ranks share out. They are in no bucket: each row has one owner, and a
// gradient only in the steps that read it.
#pragma once

#include "exec/worker/runtime/weights.hpp"

namespace meshplan::worker {

// A rank lays the rows that it holds end to end, in the order of the tables.
struct TableMap {
  TableMap(const Tables& tables, TableSharding sharding, Count ranks);

  // Each of these has an entry for every table.
  std::vector<Count> owners;  // This rank has it, where tables are sharded whole.
  std::vector<Count> rows;    // A rank that has any of its rows has this many.
  std::vector<Count> starts;  // They start at this row of that rank.
};

class TableState {
 public:
  // Gives `weight` this rank's rows.
  TableState(const Rank& rank, Weight& weight);

  // Runs AdamW on the rows that the step read. The others neither decay nor move with their momentum.
  void update(const Tensor& steps, const Tensor& scale) const;

  [[nodiscard]] const Tensor& gradient() const { return weight_.gradient; }
  void clear_gradient() const;
  [[nodiscard]] std::vector<HeldState> held() const { return held_; }

 private:
  const Rank& rank_;
  Weight& weight_;
  Tensor first_moment_;
  Tensor second_moment_;
  std::vector<HeldState> held_;
};

}  // namespace meshplan::worker
