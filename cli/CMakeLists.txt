add_executable(meshplan)
meshplan_sources(meshplan)
target_link_libraries(meshplan PRIVATE meshplan::report meshplan::exec CLI11::CLI11 ${MESHPLAN_FMT})
target_link_options(meshplan PRIVATE $<$<BOOL:${MESHPLAN_STATIC}>:-static-libstdc++ -static-libgcc>)
add_dependencies(meshplan meshplan-virtual-gpu)
# Little time is spent here, so optimising it fully would only slow the build.
target_compile_options(meshplan PRIVATE $<$<CONFIG:Release>:-O1>)
