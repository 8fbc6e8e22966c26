// The charts of a plan, for the HTML report, notebooks and the desktop app.
#pragma once

#include "planner/capacity/capacity.hpp"
#include "planner/capacity/scaling.hpp"
#include "report/charts/chart.hpp"
#include "report/format/table.hpp"

namespace meshplan {

// A part looks the same in every chart. Waits are warm colours or grey, and work cool ones.
chart::LegendEntry look_of(TimePart part);

chart::Bars memory_chart(const Prediction& prediction);
chart::Bars host_memory_chart(const Prediction& prediction);

// Its top is what the GPU must have, since the allocator's waste and the context lie under the tensors.
chart::Plot memory_over_step_chart(const Prediction& prediction, const Recording& recording, Count stage);
std::vector<Row> peak_rows(const StageMemory& memory);

// A bar for each family that fits.
chart::Bars step_chart(const Plan& plan);

// A mark's id is its index in `points`.
chart::Plot scaling_chart(const Scaling& scaling, Count chosen_nodes);
chart::Plot cost_chart(const Scaling& scaling, Count chosen_nodes);

// The frontier's plans, then the best with each GPU that are not on it. A mark's id is its index here.
std::vector<ClusterPlan> charted_plans(const Capacity& capacity);
chart::Plot frontier_chart(const Capacity& capacity);

}  // namespace meshplan
