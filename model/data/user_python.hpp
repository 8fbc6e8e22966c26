// The user's own `tokenizers` and `pyarrow`, through helper.py.
#pragma once

#include <nlohmann/json.hpp>
#include <variant>

#include "base/message.hpp"

namespace meshplan {

// Why there is no answer: what is missing, or else how the library failed.
struct PythonFailure {
  Message reason;
  bool is_missing = false;
};

// It runs MESHPLAN_PYTHON, or else the python3 beside this program or on the PATH.
std::variant<nlohmann::json, PythonFailure> ask_python(nlohmann::json request);

}  // namespace meshplan
