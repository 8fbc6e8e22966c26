// Sizes of images, and of the grids that layers see them as.
#pragma once

#include "base/units.hpp"

namespace meshplan {

struct Value;

inline constexpr Count kColours = 3;

struct ImageSize {
  Count height = 0;
  Count width = 0;
  bool operator==(const ImageSize&) const = default;
};

// Reads `224`, `800x1344` or a list of two.
ImageSize read_image_size(const Value& value);

struct Grid {
  Count stride = 1;  // Two positions are this many pixels apart.
  Count extra = 0;   // Class tokens add this many positions.

  [[nodiscard]] Count positions(ImageSize image) const {
    return ceil_div(image.height, stride) * ceil_div(image.width, stride) + extra;
  }
  bool operator==(const Grid&) const = default;
};

}  // namespace meshplan
