// The short texts that tables and charts are made of.
#pragma once

#include <optional>

#include "base/messages/common.hpp"
#include "base/messages/report.hpp"
#include "model/lowering/timeline.hpp"
#include "model/ops/memory_parts.hpp"
#include "planner/calibration/calibration.hpp"

namespace meshplan {

Message label_of(TimePart part);
Message label_of(MemoryPart part);
Message label_of(Evidence kind);

// The lane without an axis is the compute stream.
Message label_of(std::optional<Axis> lane);

// "a · b · c", where `separator` is msg::dotted. Empty messages are left out.
Message separated(const MessageKindOf<2>& separator, std::initializer_list<Message> parts);

// "1.50", for a figure that needs more or fewer digits than its type would show.
std::string with_decimals(double figure, int decimals);

}  // namespace meshplan
