// The rows that break a step or a GPU's memory down into its parts.
#pragma once

#include "report/format/labels.hpp"
#include "report/format/table.hpp"

namespace meshplan {

inline constexpr int kWideBar = 20;

// Parts smaller than this share are left to the JSON.
inline constexpr double kVisibleShare = 0.0005;

template <class Q>
Row part_row(const Message& name, Q part, Q whole) {
  return {{msg::indented(name)}, {part}, {bar(part / whole, kWideBar), Tone::faint}, {Percent{part / whole}}};
}

template <class E, class Q>
void add_parts(std::vector<Row>& rows, const EnumMap<E, Q>& parts, Q whole) {
  for (const E part : all_of<E>()) {
    if (parts[part] / whole >= kVisibleShare) rows.push_back(part_row(label_of(part), parts[part], whole));
  }
}

}  // namespace meshplan
