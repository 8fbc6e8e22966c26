// The lengths of the samples in a data file.
#pragma once

#include <filesystem>
#include <memory>

#include "model/data/lengths.hpp"

namespace meshplan {

// `tokenizer` is a tokenizer.json, or empty if none is at hand. Throws InputError.
//
// What took long to find is kept in the user's cache folder, until either file changes.
std::shared_ptr<const Lengths> read_data_file(const std::filesystem::path& path, RowUse use,
                                              const std::filesystem::path& tokenizer);

}  // namespace meshplan
