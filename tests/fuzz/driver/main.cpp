// libFuzzer's entry. MESHPLAN_READER names the reader; tools/fuzz sets it.
#include "base/documents/fields.hpp"
#include "base/environment.hpp"
#include "tests/fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshplan;
  static const auto kReader = read_enum<Reader>(scalar(environment("MESHPLAN_READER"), {"MESHPLAN_READER"}));
  feed(kReader, std::string(data, data + size));
  return 0;
}
