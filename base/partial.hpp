#pragma once

#include <bitset>
#include <cstring>
#include <optional>
#include <type_traits>

namespace meshplan {

// Values for some members of a struct. It spares the struct a twin whose members are all optional.
template <class Whole>
  requires std::is_trivially_copyable_v<Whole>
class Partial {
 public:
  template <class T>
  std::optional<T> operator[](T Whole::* member) const {
    return given_[offset_of(member)] ? std::optional(values_.*member) : std::nullopt;
  }

  // Without a value, the member is left open again.
  template <class T>
  void set(T Whole::* member, std::type_identity_t<std::optional<T>> value) {
    if (value) values_.*member = *value;
    for (std::size_t i = 0; i < sizeof(T); ++i) given_[offset_of(member) + i] = value.has_value();
  }

  // `whole` with the members that are given here replaced.
  [[nodiscard]] Whole over(Whole whole) const {
    for (std::size_t i = 0; given_.any() && i < sizeof(Whole); ++i) {
      if (given_[i]) std::memcpy(reinterpret_cast<char*>(&whole) + i, bytes_of(values_) + i, 1);
    }
    return whole;
  }

 private:
  static const char* bytes_of(const auto& object) { return reinterpret_cast<const char*>(&object); }

  [[nodiscard]] std::size_t offset_of(auto member) const {
    return bytes_of(values_.*member) - bytes_of(values_);
  }

  Whole values_;
  std::bitset<sizeof(Whole)> given_;  // It has a bit for each byte of `values_`.
};

}  // namespace meshplan
