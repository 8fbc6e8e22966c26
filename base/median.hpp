#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace meshplan {

// There must be at least one value.
template <class T>
T median(std::vector<T> values) {
  std::sort(values.begin(), values.end(), std::less<>());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace meshplan
