// The nodes, GPUs and links of a plan.
#pragma once

#include <cstdint>

#include "report/charts/drawing.hpp"
#include "sim/prediction.hpp"

namespace meshplan {

enum class Grouping : std::uint8_t { tp, pp, dp };
constexpr auto enum_names(Grouping /*tag*/) { return names("tp", "pp", "dp"); }

// GPUs of one colour talk to each other along that axis. The link that the step waits for most is marked.
chart::Drawing draw_cluster(const Prediction& prediction, Grouping grouping, const chart::Canvas& canvas);

}  // namespace meshplan
