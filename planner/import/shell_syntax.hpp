// The commands of a shell script as a tree, with their words as they were typed.
#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace meshplan::configs {

struct ShellWord {
  std::string text;  // It still has its quotes and its `$`.
  int line = 0;
};

struct ShellNode {
  enum class Kind : std::uint8_t {
    command,      // `words` are its assignments and arguments.
    sequence,     // `children` follow each other.
    both,         // This is `a && b`.
    either,       // This is `a || b`.
    negation,     // This is `! a`.
    conditional,  // `children` are the test, what follows `then`, and what follows `else`.
    selection,    // This is `case`. `words` has its subject, and each child has the patterns of one arm.
    loop,         // This is `for`. `words` are its variable and its list.
    function,     // `words` has its name.
  };

  Kind kind = Kind::sequence;
  std::vector<ShellWord> words;
  std::vector<ShellNode> children;
  std::string output;    // A command writes to this file.
  std::string document;  // This is its here-document.
};

// The length of the quotation or substitution that starts the text, or 1 for a plain character.
std::size_t shell_unit(std::string_view text);

// It passes over what it does not understand, since nothing is run.
ShellNode parse_shell(std::string_view text, const Origin& origin);

// The words inside the brackets of `NAME=(...)`.
std::vector<ShellWord> array_words(std::string_view text, const Origin& origin);

// These limits are assumed to be far above any real script.
inline constexpr int kDeepestScript = 48;
inline constexpr std::size_t kMostScriptWords = 100'000;
[[noreturn]] void refuse_script_size(const Origin& origin);

}  // namespace meshplan::configs
