#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/messages/common.hpp"

namespace meshplan {
namespace {

// A hint lists every known name up to this many. Of more, it gives a few examples.
constexpr std::size_t kLongestListedChoice = 40;
constexpr std::size_t kExampleChoices = 3;

// A name is taken for a misspelling if one letter in this many is wrong. Only its start is compared, since
// the edit distance takes quadratic time.
constexpr std::size_t kLettersPerTypo = 3;
constexpr std::size_t kLongestComparedName = 100;

// With three significant figures, this rounds to 1, as 9.995 does to 10 and 99.95 to 100.
constexpr double kRoundsToOne = 0.9995;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;  // It is zero where the text is not UTF-8.
};

// Decodes UTF-8, refusing overlong forms and surrogates as RFC 3629 does.
Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes > std::min<std::size_t>(4, text.size())) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if ((next & 0xc0U) != 0x80) return {};
    code = code << 6U | (next & 0x3fU);
  }
  constexpr std::array<char32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  const bool is_valid = code >= kLeast.at(bytes) && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return is_valid ? Character{code, bytes} : Character{};
}

// What a keyboard has for a character that an input method or a word processor put in its place, or 0.
char typed_as(char32_t code) {
  constexpr char32_t kFullWidth = U'！' - U'!';
  if (code >= U'！' && code <= U'～') return static_cast<char>(code - kFullWidth);
  if (std::u32string_view(U"\u00a0\u2009\u202f\u3000").find(code) != std::u32string_view::npos) return ' ';
  if (std::u32string_view(U"\u2010\u2011\u2013\u2212").find(code) != std::u32string_view::npos) return '-';
  return code == U'×' ? 'x' : '\0';
}

// Insertions, deletions, substitutions and swaps of neighbours, each counting one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older = std::exchange(old, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::vector<std::string> nearest(std::string_view name, std::span<const std::string> known) {
  const std::string typed = fold(name.substr(0, kLongestComparedName));
  std::vector<std::string> same;
  std::vector<std::string> containing;
  std::vector<std::string> closest;
  std::size_t least = std::max<std::size_t>(1, typed.size() / kLettersPerTypo);
  for (const std::string& candidate : known) {
    const std::string folded = fold(candidate);
    if (folded == typed) same.push_back(candidate);
    if (typed.size() > 1 && folded.find(typed) != std::string::npos) containing.push_back(candidate);
    const std::size_t distance = edit_distance(typed, folded);
    if (distance < least) closest.clear();
    least = std::min(least, distance);
    if (distance == least) closest.push_back(candidate);
  }
  if (!same.empty()) return same;
  return containing.empty() ? closest : containing;
}

// Drops separators only where they group thousands: "1,5" may be a decimal comma, and stays unreadable.
std::string without_grouping(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool after_digit = i > 0 && is_digit(text[i - 1]) && plain != "0";
    if ((text[i] == ',' || text[i] == '_' || text[i] == ' ') && after_digit &&
        plain.find('.') == std::string::npos) {
      const std::string_view rest = text.substr(i + 1);
      if (std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3) continue;
    }
    plain += text[i];
  }
  return plain;
}

struct NumberWithUnit {
  double number = 0;
  std::string unit;
};

std::optional<NumberWithUnit> split_unit(std::string_view text) {
  const std::string plain = without_grouping(trim(as_typed(text)));
  double number = 0;
  const auto [rest, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  const std::string_view unit = trim(std::string_view(rest, plain.data() + plain.size()));
  if (unit.find_first_of("-_") != std::string_view::npos) return std::nullopt;
  return NumberWithUnit{number, fold(unit)};
}

}  // namespace

std::string as_typed(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    const char typed = bytes > 1 ? typed_as(code) : '\0';
    plain += typed != '\0' ? typed : text.front();
    text.remove_prefix(typed != '\0' ? bytes : 1);
  }
  return plain;
}

std::string_view trim(std::string_view text) {
  for (std::size_t before = std::string_view::npos; text.size() < before;) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0", "\u3000"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string fold(std::string_view name) {
  std::string folded = lower_case(as_typed(name));
  std::erase_if(folded, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return folded;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    safe += is_control ? "?" : text.substr(0, bytes);
    text.remove_prefix(std::max<std::size_t>(1, bytes));
  }
  return safe;
}

std::string join(std::span<const std::string> words, std::string_view last_word) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? fmt::format(" {} ", last_word) : ", ";
    text += words[i];
  }
  return text;
}

Message suggest(std::string_view name, std::span<const std::string> known) {
  const std::vector<std::string> near = nearest(name, known);
  if (!near.empty()) return msg::did_you_mean(joined(near, msg::list_or));
  if (known.size() <= kLongestListedChoice) return msg::use(joined(known, msg::list_or));
  return msg::use_one_of_known(known.size(), joined(known.first(kExampleChoices), msg::list_or));
}

std::optional<double> parse_number(std::string_view text, double thousand) {
  const auto parsed = split_unit(text);
  if (!parsed) return std::nullopt;
  const std::array<std::pair<std::string_view, double>, 5> scales{
      {{"", 1}, {"k", thousand}, {"m", thousand * thousand}, {"b", 1e9}, {"t", 1e12}}};
  for (const auto& [unit, scale] : scales) {
    if (parsed->unit == unit) return parsed->number * scale;
  }
  return std::nullopt;
}

std::optional<Seconds> parse_duration(std::string_view text) {
  const auto parsed = split_unit(text);
  if (!parsed || parsed->unit.empty()) return std::nullopt;
  const std::array<std::pair<std::string_view, Seconds>, 5> units{
      {{"seconds", kSecond}, {"minutes", kMinute}, {"hours", kHour}, {"days", kDay}, {"weeks", 7 * kDay}}};
  for (const auto& [word, unit] : units) {
    if (word.starts_with(parsed->unit)) return parsed->number * unit;
  }
  return std::nullopt;
}

std::string format_number(double number) {
  const double size = std::abs(number);
  if (size < kRoundsToOne) return fmt::format("{:.3g}", number);
  if (size < 9.995) return fmt::format("{:.2f}", number);
  if (size < 99.95) return fmt::format("{:.1f}", number);
  std::string digits = fmt::format("{:.0f}", size);
  for (std::size_t i = digits.size(); i > 3; i -= 3) digits.insert(i - 3, ",");
  return number < 0 ? "-" + digits : digits;
}

std::string format_count(double count) {
  const std::array<std::pair<double, std::string_view>, 3> scales{{{1e12, "T"}, {1e9, "B"}, {1e6, "M"}}};
  for (const auto& [scale, unit] : scales) {
    if (count >= kRoundsToOne * scale) return fmt::format("{:.3g}{}", count / scale, unit);
  }
  return count < 100 ? fmt::format("{:.0f}", count) : format_number(count);
}

std::string format_duration(Seconds time) {
  if (time < kRoundsToOne * kSecond) return format_number(time / kMillisecond) + " ms";
  if (time < 10 * kMinute) return format_number(time / kSecond) + " s";
  if (time < kHour) return format_number(time / kMinute) + " min";
  if (time < 4 * kDay) return format_number(time / kHour) + " h";
  return format_number(time / kDay) + " days";
}

std::string format_bytes(Bytes bytes) {
  return bytes < kGiB ? format_number(bytes / kMiB) + " MiB" : format_number(bytes / kGiB) + " GiB";
}

std::string format_usd(Usd cost) {
  return cost < Usd(100) ? fmt::format("${:.2f}", cost.value()) : "$" + format_number(cost.value());
}

}  // namespace meshplan
