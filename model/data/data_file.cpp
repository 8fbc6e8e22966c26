#include "model/data/data_file.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <fstream>
#include <map>
#include <mutex>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/messages/data.hpp"
#include "base/messages/documents.hpp"
#include "model/data/row_sample.hpp"
#include "model/data/user_python.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// SmolLM2's tokenizer gives 4.4 for English prose and 3.8 for Python.
constexpr double kBytesPerToken = 4;
// ChatML and Llama 3 put this many tokens around a message, for its role and its end.
constexpr double kTokensPerMessage = 5;
// A longer text is counted by its start. It is some 60,000 tokens.
constexpr std::size_t kMostTokenizedBytes = 256 << 10;

// Raise it with any change to what a file is read as.
constexpr int kCacheFormat = 1;
// A file that is read faster than this is not worth an entry.
constexpr std::chrono::milliseconds kSlowRead{10};

double text_bytes(const RowSequence& sequence) {
  std::size_t bytes = sequence.text.size();
  for (const nlohmann::json& message : sequence.messages)
    bytes += message["content"].get_ref<const std::string&>().size();
  return static_cast<double>(bytes);
}

// A trainer ends a text with one more token, and a template ends each message.
double with_framing(double text_tokens, const RowSequence& sequence, bool templated) {
  const double messages = templated ? 0 : kTokensPerMessage * real(std::ssize(sequence.messages));
  return sequence.tokens + std::round(text_tokens) + messages + (sequence.text.empty() ? 0 : 1);
}

std::variant<std::vector<double>, PythonFailure> tokenized(const std::vector<RowSequence>& sequences,
                                                           const fs::path& tokenizer) {
  nlohmann::json request{{"do", "tokens"}, {"tokenizer", tokenizer.string()}};
  for (const RowSequence& sequence : sequences)
    request["sequences"].push_back(
        nlohmann::json::array({sequence.text.substr(0, kMostTokenizedBytes), sequence.messages}));
  const auto answer = ask_python(std::move(request));
  if (const auto* failure = std::get_if<PythonFailure>(&answer)) return *failure;
  std::vector<double> counts;
  for (const RowSequence& sequence : sequences) {
    const nlohmann::json& count = std::get<nlohmann::json>(answer)["counts"][counts.size()];
    const auto unread =
        static_cast<double>(sequence.text.size() - std::min(sequence.text.size(), kMostTokenizedBytes));
    const double scale = unread > 0 ? text_bytes(sequence) / (text_bytes(sequence) - unread) : 1;
    counts.push_back(with_framing(count[0].get<double>() * scale, sequence, count[1]));
  }
  return counts;
}

// What was found in a file, as the cache holds it.
struct Reading {
  std::vector<std::array<double, 3>> samples;
  Count measured = 0;
  double unusable = 0;
  Counting counting = Counting::stated;
  std::vector<std::string> columns;
  bool has_longest = false;
  Message why_estimated;  // A reading is kept only if there was no tokenizer to fail.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, samples, measured, unusable, counting, columns, has_longest)

std::vector<double> count_text(const std::vector<RowSequence>& sequences, const fs::path& tokenizer,
                               Reading& reading) {
  if (!tokenizer.empty()) {
    auto counts = tokenized(sequences, tokenizer);
    reading.counting = Counting::tokenizer;
    if (auto* exact = std::get_if<std::vector<double>>(&counts)) return std::move(*exact);
    const auto& failure = std::get<PythonFailure>(counts);
    reading.why_estimated = failure.is_missing
                                ? msg::data_tokenizer_not_run(failure.reason, msg::data_install("tokenizers"))
                                : msg::data_tokenizer_failed(tokenizer.string(), failure.reason);
  }
  reading.counting = Counting::estimate;
  std::vector<double> counts;
  counts.reserve(sequences.size());
  for (const RowSequence& sequence : sequences)
    counts.push_back(with_framing(text_bytes(sequence) / kBytesPerToken, sequence, false));
  return counts;
}

Reading measure(const fs::path& path, RowUse use, const fs::path& tokenizer) {
  RowSample rows = sample_rows(path, use);
  Reading reading{.unusable = rows.unusable,
                  .counting = rows.counting,
                  .columns = rows.columns,
                  .has_longest = rows.has_longest};
  if (!rows.sequences.empty()) {
    const std::vector<double> counts = count_text(rows.sequences, tokenizer, reading);
    auto count = counts.begin();
    for (const SampleLength& row : rows.uncounted) {
      const double tokens = *count++;
      rows.counted.push_back(
          {std::max(1.0, tokens), row.other > 0 ? std::max(1.0, *count++) : 0, row.weight});
    }
  }
  reading.measured = std::ssize(rows.counted);
  // Among pairs, a row with one length has it twice.
  if (std::ranges::any_of(rows.counted, [](const SampleLength& row) { return row.other > 0; })) {
    for (SampleLength& row : rows.counted) row.other = row.other > 0 ? row.other : row.tokens;
  }
  if (!rows.has_longest) rows.counted = with_unseen_tail(std::move(rows.counted));
  for (const auto& [tokens, other, weight] : measured_lengths(std::move(rows.counted)).samples)
    reading.samples.push_back({tokens, other, weight});
  return reading;
}

// It changes whenever the file does.
std::string stamp_of(const fs::path& path) {
  std::error_code absent;
  return fmt::format("{} {} {};", path.string(), fs::file_size(path, absent),
                     fs::last_write_time(path, absent).time_since_epoch().count());
}

fs::path cache_entry(const std::string& name) {
  const std::string home = environment("HOME");
  fs::path folder = environment("XDG_CACHE_HOME");
  if (folder.empty() && home.empty()) return {};
  if (folder.empty()) folder = fs::path(home) / ".cache";
  return folder / "meshplan" / "lengths" / fmt::format("{:016x}.json", std::hash<std::string>()(name));
}

// A cache that cannot be read or written only costs time.
Reading cached_reading(const fs::path& path, RowUse use, const fs::path& tokenizer,
                       const std::string& stamp) {
  const fs::path entry =
      cache_entry(fmt::format("{} {} {}", path.string(), tokenizer.string(), static_cast<int>(use)));
  try {
    const nlohmann::json kept = nlohmann::json::parse(std::ifstream(entry));
    if (kept.at("stamp") == std::hash<std::string>()(stamp) && !kept.at("reading").at("samples").empty())
      return kept.at("reading");
  } catch (const nlohmann::json::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  const auto start = std::chrono::steady_clock::now();
  Reading reading = measure(path, use, tokenizer);
  if (entry.empty() || !reading.why_estimated.empty() || std::chrono::steady_clock::now() - start < kSlowRead)
    return reading;
  try {
    fs::create_directories(entry.parent_path());
    write_file(entry,
               nlohmann::json{{"stamp", std::hash<std::string>()(stamp)}, {"reading", reading}}.dump());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  return reading;
}

Lengths lengths_of(const Reading& reading, const fs::path& path, const fs::path& tokenizer) {
  std::vector<SampleLength> samples;
  double rows = 0;
  for (const auto& [tokens, other, weight] : reading.samples) {
    samples.push_back({tokens, other, weight});
    rows += weight;
  }
  DataFile file{path.string(), std::llround(rows), reading.measured, reading.counting, reading.columns};
  if (reading.counting == Counting::tokenizer) file.tokenizer = tokenizer.string();
  if (reading.counting == Counting::estimate) {
    file.notes.push_back(msg::note_lengths_estimated(kBytesPerToken, reading.why_estimated.empty()
                                                                         ? Message(msg::data_no_tokenizer)
                                                                         : reading.why_estimated));
  }
  if (!reading.has_longest) file.notes.push_back(msg::note_longest_unseen);
  if (reading.unusable > 0) file.notes.push_back(msg::note_rows_unusable(std::llround(reading.unusable)));
  Lengths lengths = measured_lengths(std::move(samples));
  lengths.file = std::move(file);
  return lengths;
}

}  // namespace

std::shared_ptr<const Lengths> read_data_file(const fs::path& path, RowUse use, const fs::path& tokenizer) {
  std::error_code absent;
  if (fs::is_directory(path, absent))
    throw InputError({path.string()}, {.reason = msg::file_is_a_folder, .hint = msg::data_name_one_shard});
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent))
    throw InputError({path.string()}, {.reason = msg::data_not_a_file, .hint = msg::data_save_to_file});
  const fs::path whole = fs::absolute(path).lexically_normal();
  std::string stamp = fmt::format("{} {} {}", kCacheFormat, static_cast<int>(use), stamp_of(whole));
  if (!tokenizer.empty()) {
    for (const fs::path& each :
         {tokenizer.filename(), fs::path("tokenizer_config.json"), fs::path("chat_template.jinja")})
      stamp += stamp_of(tokenizer.parent_path() / each);
  }
  // A job is read anew for every edit of it.
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Lengths>> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Lengths>& lengths = known[stamp];
  if (!lengths)
    lengths =
        std::make_shared<Lengths>(lengths_of(cached_reading(whole, use, tokenizer, stamp), whole, tokenizer));
  return lengths;
}

}  // namespace meshplan
