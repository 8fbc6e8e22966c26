# It is loaded into the user's Python in place of NVIDIA's driver, so it exports nothing else and needs only libc.
add_library(meshplan-virtual-gpu MODULE)
meshplan_sources(meshplan-virtual-gpu)
set(folder "${PROJECT_BINARY_DIR}/lib/meshplan/virtual")
set_target_properties(meshplan-virtual-gpu PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${folder}"
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(meshplan-virtual-gpu PRIVATE cxx_std_20)
target_include_directories(meshplan-virtual-gpu PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(meshplan-virtual-gpu PRIVATE ${CMAKE_DL_LIBS})
target_link_options(meshplan-virtual-gpu PRIVATE -static-libstdc++ -static-libgcc LINKER:-soname,libcuda.so.1
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

file(MAKE_DIRECTORY "${folder}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/exec/virtual/python" "${folder}/python" SYMBOLIC)
