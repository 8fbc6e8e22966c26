// The shell's `test`, `[` and `[[`, where the values may be unknown.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace meshplan::configs {

struct Truth {
  std::optional<bool> holds;
  std::string variable;     // Where it is unknown, this would decide it, if any would.
  bool is_program = false;  // It is a program's exit status.
};

Truth negated(Truth truth);

// This is `a && b`, or with `decisive` true, `a || b`.
Truth combined(const Truth& a, const Truth& b, bool decisive);

// Inside `[[ ]]`, the right side of `==` is a pattern.
Truth shell_test(std::span<const std::string> words, bool has_patterns);

}  // namespace meshplan::configs
