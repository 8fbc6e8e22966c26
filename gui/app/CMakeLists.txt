add_executable(meshplan-gui)
add_dependencies(meshplan-gui meshplan-virtual-gpu)
meshplan_sources(meshplan-gui)
target_link_libraries(meshplan-gui PRIVATE meshplan::gui)
