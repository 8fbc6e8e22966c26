#include "planner/evidence/byte_source.hpp"

#include <unistd.h>
#include <zlib.h>

#include "base/inputs.hpp"
#include "base/messages/explain.hpp"

namespace meshplan {
namespace {

constexpr unsigned kBufferBytes = 1U << 18U;
constexpr Bytes kMostEvidence = 16 * kGiB;

// Traces and logs shrink 10 to 50 times, and gzip can reach 1,000. A small file may expand as it likes.
constexpr Count kMostExpansion = 200;
constexpr Bytes kFreeExpansion = 64 * kMiB;

}  // namespace

ByteSource::ByteSource(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? gzdopen(::dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose),
      buffer_(kBufferBytes) {
  note_input(path);
  if (!file_) refuse(msg::evidence_unreadable(std::generic_category().message(errno)));
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  if (!unknown && Bytes(static_cast<double>(size)) > kMostEvidence)
    refuse(msg::evidence_too_large(kMostEvidence));
}

void ByteSource::fill() {
  const int count = gzread(file_.get(), buffer_.data(), kBufferBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse(msg::evidence_unreadable(std::generic_category().message(errno)));
  if (status != Z_OK) mark_cut_short();
  ahead_ = {buffer_.data(), static_cast<std::size_t>(std::max(count, 0))};
  filled_ += std::ssize(ahead_);
  if (Bytes(real(filled_)) > kMostEvidence) refuse(msg::evidence_too_large(kMostEvidence));
  const Count packed = gzdirect(file_.get()) == 0 ? gzoffset(file_.get()) : 0;
  if (packed > 0 && Bytes(real(filled_)) > kFreeExpansion && filled_ / packed > kMostExpansion)
    refuse(msg::evidence_expands(kMostExpansion));
}

void ByteSource::refuse(const Message& reason) const { throw InputError({name_}, {.reason = reason}); }

}  // namespace meshplan
