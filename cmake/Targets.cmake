# Settings that every target of ours shares.

# Adds the sources of the subfolders that are named after FOLDERS, or else of the calling folder, with our warnings.
# A subfolder may include only those named before it; tools/check_includes.py reads the order from these calls.
#
# Library headers cost the compiler and clang-tidy far more than our code does, so the presets build the subfolders of
# one quoted argument as one unity source. Names that are private to a file must therefore differ among them.
function(meshplan_sources target)
  cmake_parse_arguments(arg "" "" "FOLDERS" ${ARGN})
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS .)
  endif()
  foreach(together IN LISTS arg_FOLDERS)
    string(REPLACE " " ";" patterns "${together}")
    list(TRANSFORM patterns REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0/*.cpp")
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    list(TRANSFORM sources REPLACE "/\\./" "/")
    string(MAKE_C_IDENTIFIER "${together}" group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # Designated initialisers leave members at their defaults on purpose. Containers are indexed by Count.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wfloat-conversion
                                           -Wno-missing-field-initializers)
  # GCC 12 raises the first two inside std::string, wrongly, and the third in any unity source.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-restrict -Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${MESHPLAN_WERROR} UNITY_BUILD_MODE GROUP)
endfunction()

# One library for the calling folder.
function(meshplan_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  add_library(meshplan_${name} STATIC)
  add_library(meshplan::${name} ALIAS meshplan_${name})
  meshplan_sources(meshplan_${name} FOLDERS ${arg_FOLDERS})
  set_target_properties(meshplan_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(meshplan_${name} PUBLIC cxx_std_20)
  target_include_directories(meshplan_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  # Those that are headers alone are not needed by whoever links the installed library.
  list(TRANSFORM arg_PRIVATE REPLACE "^(nlohmann_json|Eigen3)::.*" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(meshplan_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} ${MESHPLAN_FMT})
endfunction()

# Little time is spent in these groups of a library's folders, so optimising them fully would only slow the build.
function(meshplan_optimise_lightly target)
  foreach(together IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${together}" group)
    set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx"
                                PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
