meshplan_library(model FOLDERS ". arch readers/families readers" "data" "schedules training ops lowering protocol"
                 PUBLIC meshplan::base PRIVATE nlohmann_json::nlohmann_json)
meshplan_optimise_lightly(meshplan_model ". arch readers/families readers")
meshplan_embed(meshplan_model model_profiles "${CMAKE_CURRENT_SOURCE_DIR}/profiles")

# The script that the user's Python runs is compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/helper.py)
file(READ data/helper.py helper)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/data_helper.inc" CONTENT "R\"embedded(@helper@)embedded\"\n" @ONLY)
