// Initial weights and batches. Each number is a hash of the seed and its own position in the whole model or
// the whole batch, so it is the same under every layout, and a rank makes only its own.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/protocol/request.hpp"

namespace meshplan::worker {

// The constants are those of splitmix64.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t z = a + (b + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31U);
}

std::uint64_t hash_of(std::string_view bytes);

// How a matrix's values are drawn.
struct Initializer {
  std::uint64_t key = 0;
  double deviation = 0;
  std::vector<Count> sections;  // A rank holds this many rows of each part that is split on its own.
};

// Where one of a rank's rows lies in the whole matrix.
Count whole_row(Count local_row, const std::vector<Count>& sections, Count shard, Count shards);

// Fills in elements [first, first + size) of a parameter as a rank holds it. `shard` is the rank's index
// among those that split it, and `expert` which of the whole stack it is.
void initial_values(std::span<float> values, Count first, const Parameter& parameter,
                    const Initializer& initializer, Count shard, Count expert);

// The positions in a sequence of the tokens that a context-parallel rank holds. A ring gives each rank an
// early and a late piece, so that causal attention costs them all the same.
std::vector<Count> positions_of(const Workload& workload, Count context_index);

inline constexpr Count kUnscored = -1;

// A sample of images or features is made from a key below this, which a float holds exactly.
inline constexpr Count kSampleKeys = 1 << 24;

// How many of a whole sample's targets are not kUnscored.
Count scored_in_a_sample(const Workload& workload);

// There is one of each for every token that the rank holds or, without tokens, for every sample.
struct Batch {
  std::vector<Count> inputs;
  std::vector<Count> targets;
};

class Data {
 public:
  // Tokens are the bytes of `text`, or uniformly random if it is empty.
  Data(const WorkerRequest& request, Count rank, std::string text);

  [[nodiscard]] Batch batch(Count step, Count micro_batch) const;

  // The rows to read, by sample, table and lookup.
  [[nodiscard]] std::vector<Count> lookups(Count step, Count micro_batch, const Tables& tables) const;

 private:
  [[nodiscard]] std::vector<std::uint64_t> keys(Count step, Count micro_batch) const;
  void add_tokens(Batch& batch, std::uint64_t key, Count vocab) const;
  [[nodiscard]] Count label(std::uint64_t key) const;

  const WorkerRequest& request_;
  Head head_;
  Count batch_index_;
  std::vector<Count> positions_;
  std::string text_;
};

}  // namespace meshplan::worker
