# meshplan_messages(TARGET) turns each catalogue base/messages/NAME.yaml into the header base/messages/NAME.hpp.
# A row `id: "words"` becomes the kind msg::id. YAML and C++ quote a string alike, so the words are copied as they are.
function(meshplan_messages target)
  file(GLOB catalogues CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/base/messages/*.yaml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogues})
  foreach(catalogue IN LISTS catalogues)
    cmake_path(GET catalogue STEM name)
    file(READ "${catalogue}" rows)
    string(REGEX REPLACE "\n#" "\n//" rows "\n${rows}")
    string(REGEX REPLACE "\n([a-z0-9_]+): (\"[^\n]*\")"
           "\ninline constexpr MessageKindOf<count_arguments(\\2)> \\1{{\"\\1\", \\2}};" rows "${rows}")
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/base/messages/${name}.hpp" @ONLY
         CONTENT "#pragma once\n#include \"base/message.hpp\"\nnamespace meshplan::msg {@rows@}\n")
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>")
endfunction()
