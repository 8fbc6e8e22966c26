find_package(Threads REQUIRED)
meshplan_library(base FOLDERS ". documents" PRIVATE nlohmann_json::nlohmann_json ${MESHPLAN_YAML} ${CMAKE_DL_LIBS}
                 Threads::Threads)
meshplan_messages(meshplan_base)
# Its header only: base/http.cpp loads the library when it is needed.
find_package(CURL REQUIRED)
target_include_directories(meshplan_base SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
find_path(MESHPLAN_TOML toml++/toml.h REQUIRED)
target_include_directories(meshplan_base SYSTEM PRIVATE "${MESHPLAN_TOML}")
