// Where the records of a text file lie, found without reading all of a large one.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace meshplan {

// A file of any size, as UTF-8.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path);

  [[nodiscard]] Count size() const { return size_; }

  // The text begins here, after any byte-order mark.
  [[nodiscard]] Count start() const { return start_; }

  // It is shorter at the end of the file.
  std::string read(Count offset, Count bytes);

 private:
  std::ifstream stream_;
  std::string converted_;  // A file in another encoding is held whole.
  Count size_ = 0;
  Count start_ = 0;
  Count position_ = 0;
};

struct Framing {
  enum class Kind : std::uint8_t {
    lines,
    csv,      // A quoted cell may hold line breaks.
    objects,  // They are JSON's, on any number of lines, in an array or not.
  };

  Kind kind = Kind::lines;
  char separator = ',';
  Count start = 0;  // The first record begins here, on this line.
  int line = 1;
};

struct RecordSpan {
  Count offset = 0;
  Count bytes = 0;
  int line = 0;      // It is 0 where the lines before it were not counted.
  float weight = 1;  // It stands for this many records.
};

struct RecordSample {
  std::vector<RecordSpan> spans;  // They are in the file's order.
  bool saw_all = false;           // The whole file was searched, so the spans include its largest records.
};

// A search gives up on a record past this many bytes, which are 16 million tokens of text.
inline constexpr Count kLargestRecord = 64 << 20;

// All of them, or in a large file those of windows all over it.
RecordSample find_records(TextFile& file, const Framing& framing);

// All if they take at most `budget`, or else about that much, chosen evenly over their sizes, and the
// largest.
std::vector<RecordSpan> thinned(std::vector<RecordSpan> spans, Bytes budget);

}  // namespace meshplan
