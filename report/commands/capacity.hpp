// What `meshplan plan` and `meshplan scale` show.
#pragma once

#include "planner/capacity/capacity.hpp"
#include "planner/capacity/scaling.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_json(const Capacity& capacity);

// `arguments` are those that named the job, quoted for a shell, for the commands that it suggests.
std::string to_text(const Capacity& capacity, const std::string& arguments, Colour colour);

std::string to_json(const Scaling& scaling);
std::string to_text(const Scaling& scaling, Colour colour);

// Each table starts with its heading.
std::vector<Row> cluster_plan_rows(const Capacity& capacity, const std::vector<ClusterPlan>& plans,
                                   std::string_view title);
std::vector<Row> scaling_rows(const Scaling& scaling, std::optional<Count> marked_nodes);

// What a search over clusters had found when it was interrupted.
std::string stopped_json(const ClusterPlan& best);
std::string stopped_text(const ClusterPlan& best, const std::string& arguments, Colour colour);

}  // namespace meshplan
