#include "model/data/user_python.hpp"

#include <fstream>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/process.hpp"

namespace meshplan {
namespace {

constexpr std::string_view kHelper =
#include "data_helper.inc"
    ;

// Nothing is written to it. It closes when Python ends.
constexpr int kEndDescriptor = 3;
constexpr std::size_t kLongestFailure = 200;

}  // namespace

std::variant<nlohmann::json, PythonFailure> ask_python(nlohmann::json request) {
  std::string python = environment("MESHPLAN_PYTHON");
  if (python.empty()) python = find_program("python3").value_or("python3");
  const Scratch scratch;
  request["answer"] = scratch.file("answer");
  write_file(scratch.file("request"), request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  // A script's own folder is searched for modules, and so the user's folder is not.
  write_file(scratch.file("meshplan_data.py"), kHelper);
  const Process process({python, scratch.file("meshplan_data.py"), scratch.file("request")}, kEndDescriptor,
                        "/dev/null");
  for (std::string ignored; process.read_into(ignored);) {
  }
  nlohmann::json answer = nlohmann::json::parse(std::ifstream(scratch.file("answer")), nullptr, false);
  if (!answer.is_object()) return PythonFailure{msg::data_python_did_not_run(python), true};
  if (answer.contains("missing"))
    return PythonFailure{msg::data_python_lacks(python, answer["missing"].get<std::string>()), true};
  if (answer.contains("failure"))
    return PythonFailure{msg::verbatim(answer["failure"].get<std::string>().substr(0, kLongestFailure))};
  return answer;
}

}  // namespace meshplan
