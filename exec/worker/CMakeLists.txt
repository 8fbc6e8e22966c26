include(${PROJECT_SOURCE_DIR}/cmake/LibTorch.cmake)

add_executable(meshplan-worker)
meshplan_sources(meshplan-worker FOLDERS "runtime kernels modules .")
target_link_libraries(meshplan-worker PRIVATE meshplan::model meshplan_libtorch)

# LibTorch's headers are read twice in all, once for each core, however the rest is built.
set_target_properties(meshplan-worker PROPERTIES UNITY_BUILD ON)
set_source_files_properties(runtime/cpu.cpp runtime/cuda.cpp runtime/gloo.cpp runtime/process_groups.cpp
                            runtime/watchdog.cpp runtime/virtual_gpu.cpp kernels/gpu_launch.cpp PROPERTIES UNITY_GROUP backends)

# NVRTC compiles the kernels from their text. On a CPU the compiler has to vectorise them.
set(texts kernels/arithmetic.hpp kernels/gpu_block.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${texts})
foreach(file IN LISTS texts)
  file(READ ${file} text)
  string(APPEND source "R\"source(${text})source\"\n")
endforeach()
file(CONFIGURE OUTPUT kernel_source.inc CONTENT "@source@" @ONLY)
target_include_directories(meshplan-worker SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
set_source_files_properties(kernels/cpu_block.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-O3;-fno-trapping-math;-fno-strict-aliasing")

# An installed worker is started by this script, which finds the user's torch.
file(RELATIVE_PATH libexec "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}")
configure_file(start.sh.in meshplan-worker @ONLY)
