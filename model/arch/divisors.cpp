#include "model/arch/divisors.hpp"

#include <algorithm>

#include "base/messages/common.hpp"

namespace meshplan {

std::vector<Count> divisors(Count number) {
  std::vector<Count> found;
  for (Count d = 1; d * d <= number; ++d) {
    if (number % d != 0) continue;
    found.push_back(d);
    if (d * d != number) found.push_back(number / d);
  }
  std::ranges::sort(found);
  return found;
}

Message nearest_divisors(Count number, Count wanted) {
  const std::vector<Count> all = divisors(number);
  if (all.size() == 1) return msg::verbatim(1);
  const auto above = std::clamp(std::ranges::upper_bound(all, wanted), all.begin() + 1, all.end() - 1);
  return msg::list_or(*(above - 1), *above);
}

Message nearest_multiples(Count step, Count wanted) {
  const Count below = std::max<Count>(1, wanted / step) * step;
  return msg::list_or(below, below + step);
}

}  // namespace meshplan
