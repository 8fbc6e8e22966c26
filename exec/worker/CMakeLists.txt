include(${PROJECT_SOURCE_DIR}/cmake/LibTorch.cmake)

add_executable(meshplan-worker)
meshplan_sources(meshplan-worker FOLDERS "runtime modules .")
target_link_libraries(meshplan-worker PRIVATE meshplan::model meshplan_libtorch)

# LibTorch's headers are read twice in all, once for each core, however the rest is built.
set_target_properties(meshplan-worker PROPERTIES UNITY_BUILD ON)
set_source_files_properties(runtime/cpu.cpp runtime/cuda.cpp runtime/gloo.cpp runtime/process_groups.cpp
                            runtime/watchdog.cpp PROPERTIES UNITY_GROUP backends)

# An installed worker is started by this script, which finds the user's torch.
file(RELATIVE_PATH libexec "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}")
configure_file(start.sh.in meshplan-worker @ONLY)
