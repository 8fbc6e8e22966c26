// A row of the table of job keys, and the ways to make one. A member's type decides how its key is read and
// written, and the member's initial value is the key's default.
#pragma once

#include <limits>
#include <tuple>

#include "planner/job/job.hpp"

namespace meshplan {

struct KeyFlag {
  std::string_view name;
  int position = std::numeric_limits<int>::max();  // It orders the flags in --help.
  std::string_view help;                           // It replaces the key's own help there.
};

struct KeyOptions {
  const MessageKind* label = nullptr;  // With one, the key has a field in the app.
  KeyFlag flag;
  Range range = kNotNegative;
  double unit = 0;                // It is in base units. Without one, a time is typed like 90m.
  std::string_view default_word;  // It stands for the default, as `best` does.
  std::vector<std::string> (*choices)(const Catalogue&) = nullptr;
  bool names_file = false;                   // The value may be a path.
  std::array<std::string_view, 4> replaces;  // Setting the key drops these from its section.

  // An export target or the worker takes a job that rests on the key only if it says that it honours it.
  bool needs_support = false;

  // The resolved job has each key that has a value, unless one of these says otherwise.
  bool omits_default = false;  // It does so unless the job gave it.
  bool (*is_written)(const Job&) = nullptr;

  // These are for a key with logic of its own. `read` gets the key's section even if the key is absent, and
  // both may see to the key's neighbours too.
  void (*read)(const Fields&, Job&) = nullptr;
  JobEdits (*write)(const Job&) = nullptr;
};

struct JobKey : KeyOptions {
  // The choices of a `text` are suggestions, and a `list` may be a lone value.
  enum class Type : std::uint8_t { number, flag, choice, text, list, any, section };

  std::string_view path;
  const MessageKind* help = nullptr;
  Type type = Type::any;

  // A key that fills a member has these.
  void (*set)(const JobKey&, const Value&, Job&) = nullptr;
  JobEdit::Typed (*get)(const JobKey&, const Job&, const Workload&) = nullptr;

  [[nodiscard]] std::vector<std::string> choices_in(const Catalogue& catalogue) const;
};

// A figure in some unit, without the rounding error of its trip to base units and back.
double in_unit(double base_units, double unit);

// These make the rows of the table.
namespace key_rows {

template <NamedEnum E>
std::vector<std::string> spellings(const Catalogue& /*catalogue*/) {
  return {kEnumNames<E>.begin(), kEnumNames<E>.end()};
}

std::string duration_text(Seconds time);

// How a member of each type is read and written. This one is for numbers, with or without a unit.
template <class T>
struct KeyCodec {
  static constexpr bool kIsWhole = std::is_same_v<T, Count> || std::is_same_v<T, Bytes>;

  static constexpr void describe(JobKey& key) {
    key.type = std::is_same_v<T, Seconds> && key.unit == 0 ? JobKey::Type::text : JobKey::Type::number;
  }
  static T read(const JobKey& key, const Value& value) {
    if (key.type == JobKey::Type::text) return T(read_duration(value).value());
    if (key.unit != 0) return T(read_number(value, key.range) * key.unit);
    return kIsWhole ? T(read_count(value, key.range)) : T(read_number(value, key.range));
  }
  static JobEdit::Typed write(const JobKey& key, T value) {
    const double number = (1.0 * value) / T(1);  // A quantity comes out in its base unit.
    if (key.type == JobKey::Type::text) return duration_text(Seconds(number));
    if (key.unit != 0) return in_unit(number, key.unit);
    return kIsWhole ? JobEdit::Typed(static_cast<Count>(number)) : number;
  }
};

template <>
struct KeyCodec<bool> {
  static constexpr void describe(JobKey& key) { key.type = JobKey::Type::flag; }
  static bool read(const JobKey& /*key*/, const Value& value) { return read_flag(value); }
  static JobEdit::Typed write(const JobKey& /*key*/, bool value) { return value; }
};

template <NamedEnum E>
struct KeyCodec<E> {
  static constexpr void describe(JobKey& key) {
    key.type = JobKey::Type::choice;
    key.choices = spellings<E>;
  }
  static E read(const JobKey& /*key*/, const Value& value) { return read_enum<E>(value); }
  static JobEdit::Typed write(const JobKey& /*key*/, E value) { return std::string(name_of(value)); }
};

template <class E>
struct KeyCodec<EnumMap<E, bool>> {
  static constexpr void describe(JobKey& key) {
    key.type = JobKey::Type::list;
    key.choices = spellings<E>;
  }
  static EnumMap<E, bool> read(const JobKey& /*key*/, const Value& value) {
    EnumMap<E, bool> chosen;
    for (const Value& item : read_list(value)) chosen[read_enum<E>(item)] = true;
    return chosen;
  }
  static JobEdit::Typed write(const JobKey& /*key*/, const EnumMap<E, bool>& chosen) {
    std::vector<std::string> listed;
    for (const E each : all_of<E>()) {
      if (chosen[each]) listed.emplace_back(name_of(each));
    }
    return listed;
  }
};

template <class T>
struct KeyCodec<std::optional<T>> : KeyCodec<T> {
  static JobEdit::Typed write(const JobKey& key, const std::optional<T>& value) {
    return value ? KeyCodec<T>::write(key, *value) : JobEdit::Typed();
  }
};

template <class Part, class T>
KeyCodec<T> codec_of(T Part::* member);

// A key may fill a member of any of these parts of a job.
template <class AnyJob, class Part, class T>
auto& member_of(AnyJob& job, T Part::* member) {
  using Wanted = std::conditional_t<std::is_const_v<AnyJob>, const Part&, Part&>;
  return std::get<Wanted>(std::tie(job, job.recipe, job.recipe.lora, job.recipe.relaxed, job.recipe.rollout,
                                   job.recipe.evaluation, job.layout, job.goal, job.run)).*
         member;
}

// A key that fills no member, because its own `read` or that of a key near it sees to it.
constexpr JobKey key(std::string_view path, const MessageKind& help, JobKey::Type type,
                     const KeyOptions& options = {}) {
  return {options, path, &help, type};
}

// A section with logic of its own, which runs before that of its keys. `read` gets the section itself.
constexpr JobKey section_key(std::string_view path, decltype(KeyOptions::read) read,
                             decltype(KeyOptions::write) write = nullptr) {
  return {{.read = read, .write = write}, path, nullptr, JobKey::Type::section};
}

// A key that fills a member. A choice of layout also names the member of `Layout` that has what it came to.
template <auto member, auto result = nullptr>
constexpr JobKey key(std::string_view path, const MessageKind& help, const KeyOptions& options = {}) {
  using Codec = decltype(codec_of(member));
  JobKey row{options, path, &help};
  Codec::describe(row);
  row.set = [](const JobKey& self, const Value& value, Job& job) {
    member_of(job, member) = Codec::read(self, value);
  };
  row.get = [](const JobKey& self, [[maybe_unused]] const Job& job,
               [[maybe_unused]] const Workload& workload) {
    if constexpr (std::is_null_pointer_v<decltype(result)>) {
      return Codec::write(self, member_of(job, member));
    } else {
      return Codec::write(self, workload.layout.*result);
    }
  };
  return row;
}

// A key for each switch of the stack that has help, in one section. Its path is the switch's bare name.
std::vector<JobKey> switch_keys(std::string_view section, KeyOptions (*options_of)(std::string_view name));

}  // namespace key_rows
}  // namespace meshplan
