#include "hwprofiles/gpu_names.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"

namespace meshplan {
namespace {

// Drivers report up to this share less memory than the label on the box.
constexpr double kLabelSlack = 0.1;

bool remove_word(std::string& text, std::string_view word) {
  const std::size_t at = text.find(word);
  if (at != std::string::npos) text.erase(at, word.size());
  return at != std::string::npos;
}

// Whether the name is made of pieces of the profile's name, and perhaps the size of its memory.
bool is_called(const Gpu& gpu, const std::string& name) {
  std::string rest = fold(name);
  for (const std::string_view maker : {"nvidia", "tesla", "geforce", "amd", "instinct"})
    remove_word(rest, maker);
  bool names_chip = false;
  for (const std::string& piece : split(gpu.name, '-')) {
    const bool is_chip = piece.find_first_of("0123456789") != std::string::npos && !piece.ends_with("gb");
    if (!piece.ends_with("gb") && remove_word(rest, piece)) names_chip |= is_chip;
  }
  const auto is_memory = [&](std::string size) {
    if (!remove_word(size, "gb") && !remove_word(size, "gib") && !remove_word(size, "g")) return false;
    return std::abs(parse_number(size).value_or(0) * kGiB / gpu.memory - 1) < kLabelSlack;
  };
  // SXM4 and SXM5 are generations of the socket.
  const bool has_socket = fold(name).find("sxm") != std::string::npos && gpu.board && !rest.empty() &&
                          rest[0] >= '2' && rest[0] <= '6';
  return names_chip &&
         (rest.empty() || is_memory(rest) || (has_socket && (rest.size() == 1 || is_memory(rest.substr(1)))));
}

}  // namespace

bool is_device(const Gpu& gpu, const std::string& name) {
  return std::ranges::any_of(gpu.device_names, [&](const std::string& known) {
    return fold(known) == fold(name) || fold(known) == fold("NVIDIA" + name);
  });
}

std::vector<Gpu> gpus_called(const std::string& name, std::vector<Gpu> known) {
  std::erase_if(known, [&](const Gpu& gpu) { return !is_called(gpu, name) && !is_device(gpu, name); });
  const auto on_board = [](const Gpu& gpu) { return gpu.board.has_value(); };
  if (std::ranges::any_of(known, on_board)) std::erase_if(known, std::not_fn(on_board));
  return known;
}

std::optional<CountedGpu> split_count(const std::string& text) {
  const std::string plain(trim(as_typed(text)));
  constexpr std::string_view kDigits = "0123456789 ";
  const auto is_sign = [&](std::size_t at, std::string_view signs) {
    return at > 0 && at < plain.size() && at + 1 < plain.size() &&
           signs.find(plain[at]) != std::string_view::npos;
  };
  // The X of RTX 4090 belongs to its name.
  const auto ends_word = [&](std::size_t at) {
    const std::string before = fold(plain.substr(0, at + 1));
    return plain[at] != '*' && plain[at] != ':' && (before.ends_with("rtx") || before.ends_with("gtx"));
  };
  if (const std::size_t at = plain.find_first_not_of(kDigits); is_sign(at, "xX*"))
    return CountedGpu{plain.substr(0, at), std::string(trim(plain.substr(at + 1)))};
  if (const std::size_t at = plain.find_last_not_of(kDigits); is_sign(at, "xX*:") && !ends_word(at))
    return CountedGpu{plain.substr(at + 1), std::string(trim(plain.substr(0, at)))};
  return std::nullopt;
}

}  // namespace meshplan
