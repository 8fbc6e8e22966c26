meshplan_library(report FOLDERS "format charts commands" PUBLIC meshplan::planner PRIVATE nlohmann_json::nlohmann_json)
# Formatting is a small part of any command, so optimising it fully would only slow the build.
target_compile_options(meshplan_report PRIVATE $<$<CONFIG:Release>:-O1>)
