#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error.hpp"
#include "base/inputs.hpp"
#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

// The largest real input is a config.json with a table of labels, about 1 MiB.
constexpr Bytes kLargestText = 4 * kMiB;

[[noreturn]] void refuse(const std::filesystem::path& path, const Message& reason, const Message& hint) {
  throw InputError({path.string()}, {.reason = reason, .hint = hint});
}

std::string to_utf8(std::string bytes, const std::filesystem::path& path) {
  const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  // Two bytes of UTF-16 become at most three of UTF-8.
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", utf16 ? "UTF-16" : "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0 || text.find('\0') != std::string::npos)
    refuse(path, msg::file_not_text, msg::file_save_as_utf8);
  // yaml-cpp does not end a line at a lone CR, so a comment would swallow the rest of the file.
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

// Returns errno, or 0.
int write_and_close(int file, std::string_view contents) {
  int error = 0;
  while (!contents.empty() && error == 0) {
    const ssize_t written = ::write(file, contents.data(), contents.size());
    if (written >= 0) {
      contents.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (error == 0 && ::fsync(file) != 0 && errno != EINVAL) error = errno;
  if (::close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  note_input(path);
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    refuse(path, msg::file_is_a_folder, msg::file_name_one_in_folder);
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(path, msg::file_unreadable(std::generic_category().message(errno)), msg::file_check_path);
  std::string bytes;
  std::array<char, 16384> piece{};
  while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
    bytes.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    if (real(std::ssize(bytes)) * kByte > kLargestText)
      refuse(path, msg::file_too_large(kLargestText / kMiB), msg::file_check_it_is_right);
  }
  return to_utf8(std::move(bytes), path);
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  // Renaming would replace a device or a pipe instead of writing to it, and a link instead of its target.
  const bool special = fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
  const fs::path target = !special && fs::is_symlink(path, ignored) ? fs::weakly_canonical(path) : path;
  const std::string draft = special ? target.string() : fmt::format("{}.{}.tmp", target.string(), ::getpid());
  const int file = ::open(draft.c_str(), O_WRONLY | O_CLOEXEC | (special ? 0 : O_CREAT | O_EXCL), 0666);
  int error = file < 0 ? errno : write_and_close(file, contents);
  if (!special && file >= 0) {
    if (error == 0 && ::rename(draft.c_str(), target.c_str()) != 0) error = errno;
    if (error != 0) ::unlink(draft.c_str());
  }
  if (error != 0) throw Error(msg::file_unwritable(path.string(), std::generic_category().message(error)));
}

}  // namespace meshplan
