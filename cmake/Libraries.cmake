# The libraries that several folders use.

find_package(fmt 9 QUIET)
find_package(nlohmann_json 3.11 QUIET)
find_package(yaml-cpp 0.7 QUIET)
find_package(CLI11 2.1 QUIET)
if(NOT (fmt_FOUND AND nlohmann_json_FOUND AND yaml-cpp_FOUND AND CLI11_FOUND))
  message(FATAL_ERROR "meshplan needs fmt 9, nlohmann-json 3.11, yaml-cpp 0.7, CLI11 2.1, Eigen, toml++, Mustache, "
    "RE2, RapidJSON, zlib and libcurl. On Debian:\n  apt-get install libfmt-dev nlohmann-json3-dev libyaml-cpp-dev libcli11-dev libeigen3-dev "
    "libtomlplusplus-dev libkainjow-mustache-dev libre2-dev rapidjson-dev zlib1g-dev libcurl4-openssl-dev")
endif()

set(MESHPLAN_FMT fmt::fmt)
set(MESHPLAN_YAML yaml-cpp::yaml-cpp)
if(NOT TARGET yaml-cpp::yaml-cpp)
  set(MESHPLAN_YAML yaml-cpp)
endif()
if(MESHPLAN_STATIC)
  set(MESHPLAN_FMT "$<BUILD_INTERFACE:fmt::fmt-header-only>")
  find_library(MESHPLAN_YAML_ARCHIVE libyaml-cpp.a)
  if(MESHPLAN_YAML_ARCHIVE)
    set(MESHPLAN_YAML "${MESHPLAN_YAML_ARCHIVE}")
  endif()
endif()
