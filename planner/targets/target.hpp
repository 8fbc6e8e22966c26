// A target is data: a file under targets/, with the files under parts/ that it uses.
#pragma once

#include <string>
#include <vector>

#include "base/documents/fields.hpp"

namespace meshplan {

struct TemplateContext;

enum class TargetKind : std::uint8_t { trainer, launcher };
constexpr auto enum_names(TargetKind /*tag*/) { return names("trainer", "launcher"); }

// How far the integration suite takes a target's files.
enum class Checked : std::uint8_t { run, parsed, documented };
constexpr auto enum_names(Checked /*tag*/) { return names("run", "parsed", "from-docs"); }

struct Target {
  std::string name;
  TargetKind kind = TargetKind::trainer;
  std::string written_for;  // Such as "TRL 1.20.0".
  Checked checked = Checked::documented;
  bool deprecated = false;
  std::vector<std::string> frameworks;  // Their profiles forecast a trainer. The usual one is first.
  std::vector<Value> tables;            // The parts that it uses come first, and its own file last.

  // The entries under a key, from every table in order.
  [[nodiscard]] std::vector<const Value*> all(std::string_view key) const;

  // A key's text in the last table that has it, or else nothing.
  [[nodiscard]] std::string text(std::string_view key) const;

  // Adds its conditions and values to a plan's.
  void define(TemplateContext& context) const;

  // The reason of the first rule under a key that applies.
  [[nodiscard]] std::optional<Message> objection(std::string_view key, const TemplateContext& context) const;
};

// Whether the `when` of a rule, a file or a note holds.
bool applies(const Value& entry, const TemplateContext& context);

// Trainers come first.
std::vector<Target> all_targets();

// Refuses an unknown name with the nearest ones.
Target read_target(const Value& name);

// The trainer that a framework is usually exported to, or else torchrun.
std::string usual_target(const std::string& framework);

// What stands in for a trainer or a launcher that is not named.
Target plain_target(TargetKind kind);

}  // namespace meshplan
