#include "planner/job/job_edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/documents/writing.hpp"
#include "base/text.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {
namespace {

Value document_value(const JobEdit& edit) {
  const auto one = [](const auto& given) { return scalar(fmt::format("{}", given), {}); };
  const auto several = [&]<class T>(const std::vector<T>& items) {
    Value list{.kind = Value::Kind::list};
    std::ranges::transform(items, std::back_inserter(list.items), one);
    return list;
  };
  return std::visit(Overloaded{[](std::monostate) { return Value(); }, several, one}, edit.value);
}

}  // namespace

void apply_edits(Value& document, const JobEdits& edits) {
  for (const JobEdit& edit : edits) override_key(document, edit.key, document_value(edit));
}

Job edited(const Job& job, const JobEdits& edits) {
  Value document = job.document;
  apply_edits(document, edits);
  // A config is not read or fetched again. A shape is, because its position table follows the sequence.
  const bool keeps_model =
      !std::holds_alternative<Shape>(job.model.source) &&
      std::ranges::none_of(edits, [](const JobEdit& edit) { return edit.key.starts_with("model"); });
  return read_job(std::move(document), job.catalogue, keeps_model ? std::optional(job.model) : std::nullopt);
}

std::vector<std::string> as_settings(const JobEdits& edits) {
  std::vector<std::string> settings;
  for (const JobEdit& edit : edits) {
    const Value value = document_value(edit);
    settings.push_back(
        fmt::format("{}={}", edit.key, value.kind == Value::Kind::null ? "null" : trim(to_yaml(value))));
  }
  return settings;
}

}  // namespace meshplan
