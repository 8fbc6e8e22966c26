# meshplan_embed(TARGET FUNCTION FOLDER) compiles FOLDER/*/*.yaml and *.jsonl into TARGET, behind
# `EmbeddedFiles FUNCTION()`. The same file runs as a script to write that source.

if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB files "${FOLDER}/*/*.yaml" "${FOLDER}/*/*.jsonl")
  set(source "#include \"base/files.hpp\"\nnamespace meshplan {\nEmbeddedFiles ${FUNCTION}() {\n")
  string(APPEND source "  using namespace std::literals;\n  static constexpr EmbeddedFile kFiles[] = {\n")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    cmake_path(GET file PARENT_PATH parent)
    cmake_path(GET parent FILENAME kind)
    file(READ "${file}" text)
    string(APPEND source "{\"${kind}\", \"${name}\", R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "${source}};\n  return kFiles;\n}\n}\n")
  return()
endif()

function(meshplan_embed target function folder)
  file(GLOB files CONFIGURE_DEPENDS "${folder}/*/*.yaml" "${folder}/*/*.jsonl")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  # Rewritten only when it changes, so that removing a profile rebuilds too.
  file(CONFIGURE OUTPUT "${output}.list" CONTENT "${files}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DFUNCTION=${function}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${files} "${output}.list" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  # Without a target of its own, the command would wait for every library that TARGET links, and leave cores idle.
  add_custom_target(meshplan_${function} DEPENDS "${output}")
  add_dependencies(${target} meshplan_${function})
  target_sources(${target} PRIVATE "${output}")
endfunction()
