meshplan_library(exec FOLDERS "machine driver tracking virtual dry_run" PUBLIC meshplan::report PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(virtual)
if(MESHPLAN_WORKER)
  add_subdirectory(worker)
endif()
# The driver mostly waits for workers, so optimising it fully would only slow the build.
target_compile_options(meshplan_exec PRIVATE $<$<CONFIG:Release>:-O1>)
