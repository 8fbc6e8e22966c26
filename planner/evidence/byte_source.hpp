// A file or standard input, gzipped or not, a buffer at a time.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "base/error.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): it is zlib's.

namespace meshplan {

class ByteSource {
 public:
  explicit ByteSource(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }

  // The next bytes, which stay until they are skipped. It is empty only at the end.
  std::string_view ahead() {
    if (ahead_.empty()) fill();
    return ahead_;
  }
  void skip(std::size_t count) { ahead_.remove_prefix(count); }
  [[nodiscard]] Count position() const { return filled_ - std::ssize(ahead_); }

  void mark_cut_short() { is_cut_short_ = true; }
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }
  [[noreturn]] void refuse(const Message& reason) const;

 private:
  void fill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::string_view ahead_;
  Count filled_ = 0;
  bool is_cut_short_ = false;
};

}  // namespace meshplan
