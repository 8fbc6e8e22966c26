// A sample of the rows of a JSON, CSV or Parquet file.
#pragma once

#include <filesystem>

#include "model/data/columns.hpp"

namespace meshplan {

struct RowSample {
  std::vector<SampleLength> counted;
  // These rows have text, in one sequence or in two that follow each other.
  std::vector<RowSequence> sequences;
  std::vector<SampleLength> uncounted;

  std::vector<std::string> columns;
  Counting counting = Counting::stated;
  double unusable = 0;       // About this many rows of the file hold nothing to count.
  bool has_longest = false;  // No row that was passed over is likely to be longer than these.
};

// There is at least one usable row. Throws InputError.
RowSample sample_rows(const std::filesystem::path& path, RowUse use);

}  // namespace meshplan
