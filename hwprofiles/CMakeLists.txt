meshplan_library(hwprofiles PUBLIC meshplan::model)
meshplan_embed(meshplan_hwprofiles hardware_profiles "${CMAKE_CURRENT_SOURCE_DIR}/data")
