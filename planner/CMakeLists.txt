find_path(MESHPLAN_MUSTACHE kainjow/mustache.hpp REQUIRED)

meshplan_library(planner FOLDERS "job forecast targets search" "capacity calibration export" "import" PUBLIC meshplan::sim)
target_include_directories(meshplan_planner SYSTEM PRIVATE "${MESHPLAN_MUSTACHE}")
meshplan_embed(meshplan_planner export_tables "${CMAKE_CURRENT_SOURCE_DIR}/export")
meshplan_embed(meshplan_planner import_tables "${CMAKE_CURRENT_SOURCE_DIR}/import")
meshplan_embed(meshplan_planner published_runs "${CMAKE_CURRENT_SOURCE_DIR}/calibration")
