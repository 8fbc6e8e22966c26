#include "sim/cost/torus.hpp"

#include <numeric>

namespace meshplan {
namespace {

// A whole axis that wraps is a ring, and carries data both ways round. Anything else is a line. Groups whose
// chips lie `taken` apart share its links.
TorusPlace place_of(const Torus& torus, const Extents& taken, const Extents& extents) {
  TorusPlace place{extents};
  double all = 0;
  for (std::size_t i = 0; i < torus.size(); ++i) {
    const auto& [length, wraps] = torus.at(i);
    if (length > 1) all += wraps ? 2 : 1;
    if (extents.at(i) == 1) continue;
    const bool is_ring = wraps && taken.at(i) * extents.at(i) == length;
    const double links = (is_ring ? 2 : 1) / real(taken.at(i));
    place.links += links;
    place.share += links * real(taken.at(i));
    // Half of the chips send half of their buffers across the middle.
    place.all_to_all = std::max(place.all_to_all, real(extents.at(i)) / (4 * links));
    place.hops += taken.at(i) * (is_ring ? extents.at(i) / 2 : extents.at(i) - 1);
  }
  place.share = all > 0 ? place.share / all : 0;
  return place;
}

TorusPlace best_place(const Torus& torus, const Extents& taken, Count size) {
  Extents left;
  for (std::size_t i = 0; i < left.size(); ++i) left.at(i) = torus.at(i).length / taken.at(i);
  // A group that does not tile the slice is priced as the largest part of it that does.
  size = std::gcd(size, left[0] * left[1] * left[2]);
  TorusPlace best;
  std::pair<Count, double> least_cost{std::ssize(left) + 1, 0};
  for (Count x = 1; x <= left[0]; ++x) {
    for (Count y = 1; y <= left[1] && left[0] % x == 0; ++y) {
      if (left[1] % y != 0 || size % (x * y) != 0 || left[2] % (size / (x * y)) != 0) continue;
      const TorusPlace place = place_of(torus, taken, {x, y, size / (x * y)});
      const Count cut =
          std::transform_reduce(left.begin(), left.end(), place.extents.begin(), Count{0}, std::plus(),
                                [](Count whole, Count own) { return own > 1 && own < whole ? 1 : 0; });
      if (const std::pair cost{cut, -place.links}; cost < least_cost)
        std::tie(least_cost, best) = std::tie(cost, place);
    }
  }
  return best;
}

}  // namespace

TorusPlace place_on(const Torus& torus, Group group) {
  return best_place(torus, best_place(torus, {1, 1, 1}, group.stride).extents, group.size);
}

}  // namespace meshplan
