meshplan_library(exec FOLDERS "machine driver tracking" PUBLIC meshplan::report PRIVATE nlohmann_json::nlohmann_json)

if(MESHPLAN_WORKER)
  add_subdirectory(worker)
endif()
