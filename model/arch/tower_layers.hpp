// Parts of the towers that take sound or pixels to a language model.
#pragma once

#include "base/units.hpp"

namespace meshplan {

// A convolution in any number of dimensions, then the stream's kind of norm and an activation.
struct ConvLayer {
  Count inputs = 0;
  Count outputs = 0;
  Count taps = 1;        // The window covers this many positions.
  double positions = 1;  // It writes this many for each position of the stream.
  Count shrink = 1;      // It reads this many for each that it writes.
  bool depthwise = false;
  bool bias = false;
  bool normed = false;
  bool activated = false;
  bool raw = false;  // Its input is the data, which needs no gradient.
  bool operator==(const ConvLayer&) const = default;
};

// Multi-query attention over a feature map, whose projections are convolutions (Qin et al., 2024).
struct MapAttention {
  Count heads = 0;
  Count head_dim = 0;
  Count key_stride = 1;  // Keys and values are taken this many positions apart.
  bool operator==(const MapAttention&) const = default;
};

// A conformer's attention with relative positions. Each block of `queries` sees a block of `keys`.
struct BlockAttention {
  Count heads = 0;
  Count queries = 0;
  Count keys = 0;
  bool operator==(const BlockAttention&) const = default;
};

// A learned factor for each channel of a branch's output.
struct LayerScale {
  Count width = 0;
  bool operator==(const LayerScale&) const = default;
};

// Rows as wide as the stream, which are looked up or added to it.
struct RowTable {
  Count count = 0;
  bool fixed = false;  // They are never trained.
  bool operator==(const RowTable&) const = default;
};

}  // namespace meshplan
