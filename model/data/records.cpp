#include "model/data/records.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <optional>
#include <random>
#include <system_error>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

// A file up to this size is searched whole, which takes a slow disk about two seconds, unless it has so many
// records that their spans would take more than 50 MB.
constexpr Count kMostSearchedBytes = Count{512} << 20;
constexpr Count kMostSpans = 2'000'000;
// A larger one is searched in windows of one size, one in each of this many equal parts.
constexpr Count kWindows = 1024;
constexpr Count kWindowBytes = 64 << 10;
constexpr Count kPieceBytes = 64 << 10;

constexpr Count kFewestChosen = 64;
constexpr std::size_t kLargestChosen = 32;

using RecordSpans = std::vector<RecordSpan>;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

// It is fed a file piece by piece, from the start of a record.
class Splitter {
 public:
  Splitter(const Framing& framing, Count offset, int line, RecordSpans& spans)
      : framing_(framing), at_(offset), line_(line), spans_(spans) {}

  [[nodiscard]] Count at() const { return at_; }
  [[nodiscard]] bool has_open_record_before(Count offset) const { return open_ && open_->offset < offset; }

  void feed(std::string_view piece) {
    if (framing_.kind == Framing::Kind::lines) return feed_lines(piece);
    for (const char c : piece) {
      framing_.kind == Framing::Kind::csv ? feed_csv(c) : feed_object(c);
      if (c == '\n' && line_ > 0) ++line_;
      ++at_;
    }
  }

  void close(Count end) {
    if (open_) spans_.push_back({open_->offset, end - open_->offset, open_->line});
    open_.reset();
  }

 private:
  void open() {
    if (!open_) open_ = {at_, 0, line_};
  }

  void feed_lines(std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view line = piece.substr(0, piece.find('\n'));
      if (!std::ranges::all_of(line, is_blank)) open();
      at_ += std::ssize(line);
      if (line.size() == piece.size()) return;
      close(at_++);
      if (line_ > 0) ++line_;
      piece.remove_prefix(line.size() + 1);
    }
  }

  // A quote in the middle of a plain cell is only a character, and one right after a closing quote reopens.
  void feed_csv(char c) {
    if (!quoted_ && (c == '\n' || c == '\r')) {
      close(at_);
      may_quote_ = true;
      return;
    }
    open();
    if (c == '"' && (quoted_ || may_quote_)) {
      quoted_ = !quoted_;
      may_quote_ = true;
    } else if (c != ' ') {
      may_quote_ = c == framing_.separator;
    }
  }

  void feed_object(char c) {
    if (quoted_) {
      quoted_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (c == '"') {
      quoted_ = true;
    } else if (c == '{') {
      ++depth_;
      open();
    } else if (c == '}' && --depth_ == 0) {
      close(at_ + 1);
    }
  }

  Framing framing_;
  Count at_;
  int line_;
  RecordSpans& spans_;
  std::optional<RecordSpan> open_;
  bool quoted_ = false;
  bool may_quote_ = true;
  bool escaped_ = false;
  Count depth_ = 0;
};

// Adds the records that start in [from, to), and says whether there was room for them.
bool search(TextFile& file, const Framing& framing, Count from, Count to, int line, RecordSpans& spans) {
  Splitter splitter(framing, from, line, spans);
  while (splitter.at() < to || (splitter.has_open_record_before(to) && splitter.at() < to + kLargestRecord)) {
    const std::string piece =
        file.read(splitter.at(), std::clamp(to - splitter.at(), kPieceBytes / 16, kPieceBytes));
    if (piece.empty()) break;
    splitter.feed(piece);
    if (std::ssize(spans) > kMostSpans) return false;
  }
  if (splitter.at() >= file.size()) splitter.close(file.size());
  while (!spans.empty() && spans.back().offset >= to) spans.pop_back();
  return true;
}

// Whether a piece from the middle of a CSV file begins inside a quoted cell. A quote with a cell's edge on
// one side and text on the other shows which way it goes, and the quotes before it are counted back.
bool begins_quoted(std::string_view piece, char separator) {
  const auto is_edge = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  bool flipped = false;
  for (std::size_t at = piece.find('"'); at != std::string_view::npos; at = piece.find('"', at)) {
    const std::size_t end = piece.find_first_not_of('"', at);
    if (end == std::string_view::npos) break;
    if ((end - at) % 2 == 1) {
      if (at > 0 && is_edge(piece[at - 1]) != is_edge(piece[end])) return is_edge(piece[end]) != flipped;
      flipped = !flipped;
    }
    at = end;
  }
  return false;
}

// Where the first record starts after the first byte of a piece. An object is known by how the file's first
// one opens, since no string can hold that unescaped.
std::size_t first_start(std::string_view piece, const Framing& framing, std::string_view opening) {
  if (framing.kind == Framing::Kind::objects) return piece.find(opening, 1);
  const bool has_quotes = framing.kind == Framing::Kind::csv;
  bool quoted = has_quotes && begins_quoted(piece, framing.separator);
  for (std::size_t at = 0; at < piece.size(); ++at) {
    if (has_quotes && piece[at] == '"') quoted = !quoted;
    if (piece[at] == '\n' && !quoted) return at + 1;
  }
  return std::string_view::npos;
}

// Every record is as likely as any other to start in a window, whatever its size and the file's order.
RecordSpans search_windows(TextFile& file, const Framing& framing, Count window) {
  std::string opening = file.read(framing.start, kPieceBytes);
  opening.erase(0, opening.find('{'));
  opening.resize(std::min(opening.size(), opening.find(':')));
  const Count part = (file.size() - framing.start) / kWindows;
  window = std::clamp<Count>(window, 1, part);
  std::mt19937_64 random;  // The seed is fixed, so that a file always gives the same answer.
  RecordSpans spans;
  for (Count index = 0; index < kWindows; ++index) {
    const Count from = framing.start + index * part + static_cast<Count>(random() % (part - window + 1));
    const std::size_t start = first_start(file.read(from, window + kPieceBytes), framing, opening);
    if (start != std::string_view::npos && static_cast<Count>(start) <= window)
      search(file, framing, from + static_cast<Count>(start), from + window + 1, 0, spans);
  }
  for (RecordSpan& span : spans) span.weight = static_cast<float>(real(part) / real(window));
  return spans;
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
  if (!stream_) {
    throw InputError({path.string()}, {.reason = msg::file_unreadable(std::generic_category().message(errno)),
                                       .hint = msg::file_check_path});
  }
  size_ = static_cast<Count>(std::filesystem::file_size(path));
  const std::string head = read(0, kPieceBytes);
  const std::size_t line_end = head.find_first_of("\r\n");
  const bool ends_lines_with_cr =
      line_end < head.size() - 1 && head[line_end] == '\r' && head[line_end + 1] != '\n';
  if (head.find('\0') != std::string::npos || ends_lines_with_cr) {
    converted_ = read_text(path);
    size_ = std::ssize(converted_);
  } else if (constexpr std::string_view kMark = "\xEF\xBB\xBF"; head.starts_with(kMark)) {
    start_ = std::ssize(kMark);
  }
}

std::string TextFile::read(Count offset, Count bytes) {
  if (offset >= size_) return {};
  if (!converted_.empty()) return converted_.substr(offset, bytes);
  std::string text(std::min(bytes, size_ - offset), '\0');
  stream_.clear();
  // A seek empties the stream's buffer, which small records that follow each other share.
  constexpr Count kNear = 4096;
  if (const Count gap = offset - position_; gap >= 0 && gap < kNear) {
    stream_.ignore(gap);
  } else {
    stream_.seekg(offset);
  }
  stream_.read(text.data(), std::ssize(text));
  text.resize(stream_.gcount());
  position_ = offset + std::ssize(text);
  return text;
}

RecordSample find_records(TextFile& file, const Framing& framing) {
  RecordSpans spans;
  search(file, framing, framing.start, framing.start + kPieceBytes, framing.line, spans);
  const Count typical = spans.empty() ? kLargestRecord : kPieceBytes / std::ssize(spans);
  spans.clear();
  const bool saw_all = file.size() <= kMostSearchedBytes &&
                       search(file, framing, framing.start, file.size(), framing.line, spans);
  if (!saw_all)
    spans = search_windows(file, framing, std::min(kWindowBytes, typical * (kMostSpans / 4 / kWindows)));
  return {std::move(spans), saw_all};
}

// A record's size says much about its tokens, so few records at even quantiles of size give a close mean.
RecordSpans thinned(RecordSpans spans, Bytes budget) {
  double bytes = 0;
  for (const RecordSpan& span : spans) bytes += real(span.bytes);
  const Count rest = std::ssize(spans) - static_cast<Count>(kLargestChosen);
  const Count wanted = std::max(kFewestChosen, static_cast<Count>(real(rest) * (budget / Bytes(bytes))));
  if (wanted >= rest) return spans;
  std::ranges::sort(spans, {}, [](const RecordSpan& span) { return std::pair(span.bytes, span.offset); });
  RecordSpans chosen(spans.begin() + rest, spans.end());
  std::mt19937_64 random;
  for (Count index = 0; index < wanted; ++index) {
    const Count from = index * rest / wanted;
    const Count count = (index + 1) * rest / wanted - from;
    chosen.push_back(spans[from + static_cast<Count>(random() % count)]);
    chosen.back().weight *= static_cast<float>(count);
  }
  std::ranges::sort(chosen, {}, &RecordSpan::offset);
  return chosen;
}

}  // namespace meshplan
