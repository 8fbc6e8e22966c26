add_executable(meshplan-allocator-replay)
meshplan_sources(meshplan-allocator-replay)
target_link_libraries(meshplan-allocator-replay PRIVATE meshplan::sim ${MESHPLAN_FMT})
