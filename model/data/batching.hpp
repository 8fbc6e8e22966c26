#pragma once

#include <cstdint>

#include "base/enums.hpp"

namespace meshplan {

// How samples of unequal length become a micro-batch.
enum class Batching : std::uint8_t {
  padded,        // They are padded to the micro-batch's longest.
  packed,        // They fill rows of `seq_len`, which the batch sizes then count.
  max_length,    // They are padded to `seq_len`.
  padding_free,  // A micro-batch's samples are joined into one row.
};
constexpr auto enum_names(Batching /*tag*/) {
  return names("padded", "packed", "max-length", "padding-free");
}

// A micro-batch's lengths in tokens, padding included. With samples of one length, all three are that.
struct BatchLengths {
  double sequence = 1;  // The mean over its sequences, which most work follows.
  double attended = 1;  // The mean over its tokens of the span that attention stays inside.
  double row = 1;       // The same of the tensor's rows, all of which eager attention and a mask cover.

  static BatchLengths all(double length) { return {length, length, length}; }
  bool operator==(const BatchLengths&) const = default;
};

}  // namespace meshplan
