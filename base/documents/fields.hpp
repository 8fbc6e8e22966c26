// Typed reading of a document. Every refusal names the file, line, key, value and hint.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/documents/document.hpp"
#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

// The values that a number may take, ends included.
struct Range {
  double least = 0;
  double most = 0;
  double thousand = 1000;  // The suffix `k` stands for this.
};

inline constexpr Range kPositive{1e-9, 1e18};
inline constexpr Range kNotNegative{0, 1e18};
inline constexpr Range kShare{0.001, 1};

std::string read_string(const Value& value);
bool read_flag(const Value& value);
double read_number(const Value& value, Range range);
Count read_count(const Value& value, Range range);
Seconds read_duration(const Value& value);

// The index of a value among `choices`, whatever its letter case and hyphens.
std::size_t read_choice(const Value& value, std::span<const std::string_view> choices);

// The items of a list; a lone value is a list of one.
std::span<const Value> read_list(const Value& value);

template <NamedEnum E>
E read_enum(const Value& value) {
  return static_cast<E>(read_choice(value, kEnumNames<E>));
}

// The entries of a map. The plain getters require their key; the `maybe_` ones do not.
class Fields {
 public:
  // Takes any keys, since other people's formats hold some that mean nothing to us.
  explicit Fields(const Value& map);

  // Refuses any other key, as our own formats do.
  Fields(const Value& map, const std::vector<std::string_view>& keys);

  [[nodiscard]] const Value& map() const { return map_; }
  [[nodiscard]] const Value* find(std::string_view key) const { return map_.find(key); }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] const Value& at(std::string_view key) const;

  // A nested map, which reads as empty where it is absent.
  [[nodiscard]] Fields section(std::string_view key, const std::vector<std::string_view>& keys) const;

  // Refuses a map that has both keys.
  void exclusive(std::string_view one, std::string_view other) const;

  [[nodiscard]] std::string string(std::string_view key) const { return read_string(at(key)); }
  [[nodiscard]] bool flag(std::string_view key) const { return read_flag(at(key)); }
  [[nodiscard]] double number(std::string_view key, Range range) const { return read_number(at(key), range); }
  [[nodiscard]] Count count(std::string_view key, Range range) const { return read_count(at(key), range); }
  [[nodiscard]] std::optional<std::string> maybe_string(std::string_view key) const;
  [[nodiscard]] std::optional<bool> maybe_flag(std::string_view key) const;
  [[nodiscard]] std::optional<double> maybe_number(std::string_view key, Range range) const;
  [[nodiscard]] std::optional<Count> maybe_count(std::string_view key, Range range) const;
  [[nodiscard]] std::vector<std::string> strings(std::string_view key) const;

  template <NamedEnum E>
  [[nodiscard]] E choice(std::string_view key) const {
    return read_enum<E>(at(key));
  }

  template <NamedEnum E>
  [[nodiscard]] std::optional<E> maybe_choice(std::string_view key) const {
    return has(key) ? std::optional(choice<E>(key)) : std::nullopt;
  }

  // Which values of an enum a list names.
  template <NamedEnum E>
  [[nodiscard]] EnumMap<E, bool> choices(std::string_view key) const {
    EnumMap<E, bool> chosen;
    if (!has(key)) return chosen;
    for (const Value& item : read_list(at(key))) chosen[read_enum<E>(item)] = true;
    return chosen;
  }

 private:
  const Value& map_;
};

}  // namespace meshplan
