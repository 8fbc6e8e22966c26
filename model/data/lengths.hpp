// How long a data set's samples are, in tokens, before any is cut off.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enums.hpp"
#include "base/message.hpp"

namespace meshplan {

struct SampleLength {
  double tokens = 0;
  double other = 0;   // This is the second sequence of a pair, or 0.
  double weight = 1;  // It stands for this many rows.
};

// What a task takes from each row of a file.
enum class RowUse : std::uint8_t { sample, pair, prompt };

// Where a file's lengths came from.
enum class Counting : std::uint8_t { stated, token_ids, tokenizer, estimate };
constexpr auto enum_names(Counting /*tag*/) { return names("stated", "token-ids", "tokenizer", "estimate"); }

struct DataFile {
  std::string path;
  Count rows = 0;  // It is an estimate where only parts of the file were read.
  Count measured = 0;
  Counting counting = Counting::stated;
  std::vector<std::string> columns;
  std::string tokenizer;
  Messages notes;
};

struct Lengths {
  std::vector<SampleLength> samples;
  double mean = 0;  // This and the spread are a sequence's.
  double spread = 0;
  std::optional<DataFile> file;

  [[nodiscard]] bool has_pairs() const { return samples.front().other > 0; }
};

// Lengths are positive and have a long tail, so a mean and a standard deviation stand for a log-normal.
Lengths log_normal_lengths(double mean, double spread);

// There is at least one sample.
Lengths measured_lengths(std::vector<SampleLength> samples);

// The samples, and after them the longer ones that the rows which were passed over are likely to hold.
std::vector<SampleLength> with_unseen_tail(std::vector<SampleLength> samples);

// Null where there are no lengths, or they come from no file.
inline const DataFile* file_of(const Lengths* lengths) {
  return lengths != nullptr && lengths->file ? &*lengths->file : nullptr;
}

}  // namespace meshplan
