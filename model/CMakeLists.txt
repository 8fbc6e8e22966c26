meshplan_library(model FOLDERS ". arch readers/families readers" "schedules training ops lowering protocol"
                 PUBLIC meshplan::base PRIVATE nlohmann_json::nlohmann_json)
meshplan_embed(meshplan_model model_profiles "${CMAKE_CURRENT_SOURCE_DIR}/profiles")
