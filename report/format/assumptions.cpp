#include "report/format/assumptions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/job/job_file.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan {
namespace {

std::string title_of_key(const JobKey& key) {
  if (key.label != nullptr) return std::string(key.label->english);
  // The units that end some keys are part of their meaning, which stands beside the title.
  std::string words(key.path.substr(key.path.find('.') + 1));
  for (const std::string_view unit : {"_gb_s", "_gib", "_us", "_w"}) {
    if (words.ends_with(unit)) words.resize(words.size() - unit.size());
  }
  std::ranges::replace_if(words, [](char c) { return c == '_' || c == '.'; }, ' ');
  if (const std::size_t gpu = words.find("gpu"); gpu != std::string::npos) words.replace(gpu, 3, "GPU");
  words.front() = static_cast<char>(std::toupper(words.front()));
  return words;
}

Message value_in_words(const JobKey& key, const JobEdit::Typed& value) {
  const auto text = [&](const std::string& word) {
    const std::optional<double> seconds =
        word.ends_with('s') ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt;
    if (seconds) return msg::verbatim(Seconds(*seconds));
    return msg::verbatim(key.names_file ? std::filesystem::path(word).filename().string() : word);
  };
  return std::visit(Overloaded{[](std::monostate) { return Message(); },
                               [](bool flag) { return msg::verbatim(flag ? "yes" : "no"); },
                               [](Count count) { return msg::verbatim(format_count(real(count))); },
                               [](double number) { return msg::verbatim(format_number(number)); }, text,
                               []<class T>(const std::vector<T>& list) {
                                 return msg::verbatim(fmt::format("{}", fmt::join(list, ", ")));
                               }},
                    value);
}

// The word is a key's full path, or leaves out the section, as `lora.experts` and `seq_len` do.
const JobKey* key_named(const std::string& word) {
  if (word.find_first_of("._") == std::string::npos) return nullptr;
  for (const std::string section : {"", "training.", "layout.", "stack.", "cluster.", "run."}) {
    if (const JobKey* key = find_job_key(section + word)) return key;
  }
  return nullptr;
}

}  // namespace

std::vector<Row> assumption_rows(const Job& job, const Workload& workload) {
  std::vector<Row> rows;
  for (const JobEdit& setting : resolved_job(job, workload)) {
    const JobKey* key = find_job_key(setting.key);
    // The page has sentences for the model, the machines, the layout and the goal, and a histogram is no
    // reading matter.
    const auto is_in = [&](std::string_view section) { return setting.key.starts_with(section); };
    if (key == nullptr ||
        std::ranges::any_of(names("model", "cluster.", "layout.", "goal.", "training.lengths"), is_in))
      continue;
    rows.push_back({{title_of_key(*key)},
                    {value_in_words(*key, setting.value), Tone::strong},
                    {without_keys(Message(*key->help, {})), Tone::faint}});
  }
  return rows;
}

std::string without_keys(const Message& sentence) {
  std::vector<std::string> words = split(wording(sentence), ' ');
  for (std::string& word : words) {
    const std::size_t end = std::min(word.find('='), word.find_last_not_of(".,;:") + 1);
    const JobKey* key = key_named(word.substr(0, end));
    if (key == nullptr) continue;
    const bool has_value = end < word.size() && word[end] == '=';
    word = "“" + title_of_key(*key) + "”" + (has_value ? " to " + word.substr(end + 1) : word.substr(end));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace meshplan
