#pragma once

#include <vector>

#include "base/message.hpp"

namespace meshplan {

// They are in rising order.
std::vector<Count> divisors(Count number);

// These give the two divisors of `number`, or multiples of `step`, on either side of `wanted`, as "2 or 4".
Message nearest_divisors(Count number, Count wanted);
Message nearest_multiples(Count step, Count wanted);

}  // namespace meshplan
