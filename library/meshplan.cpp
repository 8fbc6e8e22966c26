#include "meshplan/meshplan.hpp"

#include "exec/machine/machine.hpp"
#include "planner/job/job_file.hpp"
#include "report/commands/capacity.hpp"
#include "report/commands/json.hpp"
#include "report/commands/text.hpp"

namespace meshplan::api {
namespace {

template <class Work>
Answer answer(std::string_view job, const std::filesystem::path& folder, Work work) {
  try {
    return work(with_plain_keys(parse_yaml(job, (folder / "job").string())));
  } catch (const InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

Answer plan(std::string_view job, const std::filesystem::path& folder) {
  return answer(job, folder, [](const Value& document) {
    const Capacity result = plan_capacity(read_cluster_space(document, user_catalogue()));
    return Answer{result.is_answered(), to_json(result), to_text(result, " JOB", Colour::off)};
  });
}

Answer estimate(std::string_view job, const std::filesystem::path& folder) {
  return answer(job, folder, [](const Value& document) {
    const Job read = read_job(document, user_catalogue());
    const Estimate result = meshplan::estimate(read);
    return Answer{result.forecast.prediction.fits(), to_json(read, result),
                  to_text(read, result, Colour::off)};
  });
}

std::string version() { return MESHPLAN_VERSION; }

}  // namespace meshplan::api
