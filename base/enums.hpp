// An enum gets its spelling from a constexpr `enum_names(E)` beside it, which lists the names in order.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace meshplan {

template <class... Text>
constexpr auto names(Text... text) {
  return std::array<std::string_view, sizeof...(Text)>{text...};
}

template <class E>
concept NamedEnum = requires(E e) { enum_names(e); };

template <NamedEnum E>
inline constexpr auto kEnumNames = enum_names(E{});

template <NamedEnum E>
inline constexpr std::size_t kEnumSize = kEnumNames<E>.size();

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return kEnumNames<E>[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
constexpr std::array<E, kEnumSize<E>> all_of() {
  std::array<E, kEnumSize<E>> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<E>(i);
  return values;
}

// One T for each value of an enum.
template <NamedEnum E, class T>
struct EnumMap {
  std::array<T, kEnumSize<E>> values{};

  constexpr T& operator[](E key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const T& operator[](E key) const { return values[static_cast<std::size_t>(key)]; }

  [[nodiscard]] constexpr T total() const {
    T sum{};
    for (const T& value : values) sum += value;
    return sum;
  }

  constexpr EnumMap& operator+=(const EnumMap& other) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
    return *this;
  }
  friend constexpr bool operator==(const EnumMap&, const EnumMap&) = default;
  friend constexpr EnumMap operator+(EnumMap a, const EnumMap& b) { return a += b; }
  friend constexpr EnumMap operator-(const EnumMap& a, const EnumMap& b) { return a + b * -1.0; }
  friend constexpr EnumMap operator*(EnumMap a, double k) {
    for (T& value : a.values) value = value * k;
    return a;
  }
};

// This lets std::visit take one lambda for each alternative.
template <class... F>
struct Overloaded : F... {
  using F::operator()...;
};
template <class... F>
Overloaded(F...) -> Overloaded<F...>;

}  // namespace meshplan
