// The micro-batches that shuffled samples make: the mean one, which sets the time, and the worst one, which
// sets the memory. An item is what a batch size counts: a sample, a pair, or a packed row.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "model/data/batching.hpp"
#include "model/data/distribution.hpp"
#include "model/data/lengths.hpp"

namespace meshplan {

struct Collation {
  Batching batching = Batching::padded;
  Count cut_off = 1;
  Count sequences = 1;  // A sample has this many.
  // At this length attention takes as long as the rest of a layer. It only weighs one rank's batch against
  // another's.
  double attention_parity = 1;
  Count multiple = 1;  // A padded micro-batch is rounded up to a multiple of this.
};

// Any thread may ask.
class Batches {
 public:
  Batches(std::shared_ptr<const Lengths> lengths, const Collation& collation);

  // The same samples, packed.
  [[nodiscard]] std::shared_ptr<const Batches> packed() const;

  // These are an item's. Its real tokens are neither padding nor cut off.
  [[nodiscard]] double real_tokens() const { return real_tokens_; }
  [[nodiscard]] double samples() const { return samples_; }

  // The shares of the data's tokens that are cut off, and of its sequences that lose any.
  [[nodiscard]] double truncated_tokens() const { return truncated_tokens_; }
  [[nodiscard]] double truncated_sequences() const { return truncated_sequences_; }

  // The share of a micro-batch's tokens that is padding.
  [[nodiscard]] double padding(Count items) const;

  [[nodiscard]] BatchLengths mean(Count items) const;

  // A run over `run_items` in all meets a micro-batch at least this large with the given chance.
  [[nodiscard]] BatchLengths worst(Count items, double run_items, double chance = 0.5) const;

  // How much longer the slowest of some ranks takes than their mean, if they meet after `micro_batches` each.
  [[nodiscard]] double wait(Count items, Count micro_batches, Count ranks) const;

 private:
  // The sums of draws that have been asked for, by their number.
  struct Sums {
    int bins = 0;
    std::map<Count, Distribution> kept;

    const Distribution& of(Count draws);
  };

  // What is known of a padded micro-batch of some size.
  struct Padded {
    Distribution longest;
    BatchLengths mean;
    Sums work;
  };

  void pack(const Distribution& sequence);
  [[nodiscard]] double work_of(double tokens) const;
  [[nodiscard]] Padded& padded(Count items) const;

  std::shared_ptr<const Lengths> lengths_;
  Collation collation_;
  Count draws_;           // An item takes this many of `lengths_`, which is 2 for a pair of lone lengths.
  Distribution longest_;  // Of one draw's sequences.
  double real_tokens_ = 0;
  double samples_ = 1;
  double attended_ = 0;
  double token_variance_ = 0;
  double truncated_tokens_ = 0;
  double truncated_sequences_ = 0;

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Batches> packed_;
  mutable Sums tokens_;
  mutable Sums work_;  // It is of draws, or of packed rows.
  mutable std::map<Count, Padded> padded_;
  mutable std::map<std::tuple<Count, double, double>, double> worst_;
  mutable std::map<std::tuple<Count, Count, Count>, double> waits_;
};

}  // namespace meshplan
