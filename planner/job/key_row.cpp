#include "planner/job/key_row.hpp"

#include <fmt/core.h>

namespace meshplan {

std::vector<std::string> JobKey::choices_in(const Catalogue& catalogue) const {
  if (choices == nullptr) return {};
  std::vector<std::string> all = choices(catalogue);
  if (!default_word.empty()) all.emplace(all.begin(), default_word);
  return all;
}

double in_unit(double base_units, double unit) {
  return std::stod(fmt::format("{:.15g}", base_units / unit));
}

namespace key_rows {

std::string duration_text(Seconds time) { return fmt::format("{}s", time / kSecond); }

namespace {

template <class T>
T Stack::* switch_named(std::string_view path) {
  T Stack::* found = nullptr;
  visit_switches([&](auto member, const Switch& row) {
    if constexpr (std::is_same_v<decltype(member), T Stack::*>) {
      if (row.name == path.substr(path.find('.') + 1)) found = member;
    }
  });
  return found;
}

template <class T>
JobKey switch_key(const Switch& about, KeyOptions options) {
  options.range = about.range;
  if (std::is_same_v<T, Seconds>) options.unit = about.unit.value();
  JobKey row{options, about.name, about.help};
  KeyCodec<T>::describe(row);
  row.set = [](const JobKey& self, const Value& value, Job& job) {
    job.stack.set(switch_named<T>(self.path), KeyCodec<T>::read(self, value));
  };
  row.get = [](const JobKey& self, const Job& job, const Workload& workload) {
    const auto member = switch_named<T>(self.path);
    const bool is_shown = self.is_written != nullptr || job.stack[member].has_value();
    return is_shown ? KeyCodec<T>::write(self, workload.stack.*member) : JobEdit::Typed();
  };
  return row;
}

}  // namespace

std::vector<JobKey> switch_keys(std::string_view section, KeyOptions (*options_of)(std::string_view name)) {
  std::vector<JobKey> keys;
  visit_switches([&]<class T>(T Stack::* /*member*/, const Switch& row) {
    if (row.help != nullptr && row.section == section)
      keys.push_back(switch_key<T>(row, options_of(row.name)));
  });
  return keys;
}

}  // namespace key_rows
}  // namespace meshplan
