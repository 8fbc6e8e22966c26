meshplan_library(report FOLDERS "format charts commands" PUBLIC meshplan::planner PRIVATE nlohmann_json::nlohmann_json)
