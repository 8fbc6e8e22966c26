find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_executable(meshplan-tests)
meshplan_sources(meshplan-tests FOLDERS "support base base/* hwprofiles model/* sim sim/cost sim/engine planner/* fuzz")
target_link_libraries(meshplan-tests PRIVATE meshplan::exec ${MESHPLAN_FMT} GTest::gmock_main rapidcheck)
# Unoptimised, the tests compile in half the time, and what they spend is in the libraries.
target_compile_options(meshplan-tests PRIVATE -O0)

target_compile_definitions(meshplan-tests PRIVATE MESHPLAN_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
gtest_discover_tests(meshplan-tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225 max_success=1000;HF_HUB_OFFLINE=1")
add_subdirectory(fuzz/driver)
add_subdirectory(sim/replay)

if(MESHPLAN_GUI)
  add_subdirectory(gui)
endif()

# Tests that use the programs from outside, as users and their scripts do.
find_program(MESHPLAN_PYTHON python3 HINTS "${PROJECT_SOURCE_DIR}/.deps/tests/bin" REQUIRED)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
list(FILTER scripts EXCLUDE REGEX "^integrations/")  # make test-integrations
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND "${MESHPLAN_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider ${script}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${script} PROPERTIES ENVIRONMENT "MESHPLAN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
