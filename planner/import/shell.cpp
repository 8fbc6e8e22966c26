#include "planner/import/shell.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "planner/import/shell_tests.hpp"

namespace meshplan::configs {
namespace {

using Words = std::vector<std::string>;

struct Assignment {
  std::string name;
  std::string_view value;
  bool appends = false;
};

std::optional<Assignment> assignment_in(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  const bool appends = word[equals - 1] == '+';
  const std::string_view name = word.substr(0, appends ? equals - 1 : equals);
  if (!std::ranges::all_of(name, is_name_character)) return std::nullopt;
  return Assignment{std::string(name), word.substr(equals + 1), appends};
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

Words split_at_spaces(const Words& texts) {
  Words words;
  for (const std::string& text : texts) {
    std::istringstream pieces(text);
    for (std::string word; pieces >> word;) words.push_back(word);
  }
  return words;
}

// What two branches may have made of a variable. Each argument on which they differ stays, without its value.
Words either_value(const Words& one, const Words& other, const std::string& unknown) {
  const Words a = split_at_spaces(one);
  const Words b = split_at_spaces(other);
  auto [rest_a, rest_b] = std::ranges::mismatch(a, b);
  if (rest_a != a.begin() && std::prev(rest_a)->starts_with("--")) --rest_a, --rest_b;
  Words words(a.begin(), rest_a);
  const std::size_t common = words.size();
  for (const auto& rest : {std::span(rest_a, a.end()), std::span(rest_b, b.end())}) {
    for (const std::string& word : rest) {
      if (word.starts_with("--") || word.find('=') != std::string::npos)
        words.push_back(word.substr(0, word.find('=')) + "=" + unknown);
    }
  }
  if (words.size() == common) words.push_back(unknown);
  return words;
}

// Slurm sets these from a batch script's own directives.
void add_slurm_variables(std::string_view text, ShellVariables& variables) {
  for (const std::string& line : split(text, '\n')) {
    if (!line.starts_with("#SBATCH")) continue;
    std::string options = line;
    std::ranges::replace(options, '=', ' ');
    const Words words = split_at_spaces({options});
    if (words.size() < 3) continue;
    const Words count{words[2].substr(words[2].rfind(':') + 1)};
    if (is_any_of(words[1], {"--nodes", "-N"}))
      variables["SLURM_NNODES"] = variables["SLURM_JOB_NUM_NODES"] = count;
    if (words[1] == "--gpus-per-node" || (words[1] == "--gres" && words[2].starts_with("gpu")))
      variables["SLURM_GPUS_ON_NODE"] = variables["SLURM_GPUS_PER_NODE"] = count;
  }
}

class Interpreter {
 public:
  Interpreter(const Origin& origin, ShellVariables given) : shell_(origin), given_(std::move(given)) {}

  Script read(std::string text) {
    std::erase_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
    add_slurm_variables(text, shell_.variables);
    for (const auto& [name, value] : given_) shell_.variables[name] = value;
    run_text(text);
    script_.variables = shell_.variables;
    return std::move(script_);
  }

 private:
  Truth run_text(const std::string& text) { return run(parse_shell(text, shell_.origin)); }

  Truth run(const ShellNode& node) {
    if (has_left_) return {true};
    if (++depth_ > 4 * kDeepestScript) refuse_script_size(shell_.origin);
    shell_.spend(0);
    Truth truth = dispatch(node);
    --depth_;
    return truth;
  }

  Truth dispatch(const ShellNode& node) {
    using enum ShellNode::Kind;
    Truth truth{true};
    switch (node.kind) {
      case command: return run_command(node);
      case both:
      case either: return run_chain(node, node.kind == either);
      case negation: return negated(run(node.children[0]));
      case conditional:
        choose(run(node.children[0]), node.children[1], [&] { run(node.children[2]); });
        note_skipped(node);
        break;
      case selection:
        run_arms(shell_.text(node.words[0].text), node.children);
        note_skipped(node);
        break;
      case loop: run_loop(node); break;
      case function: functions_[node.words[0].text] = std::make_shared<ShellNode>(node.children[0]); break;
      case sequence:
        for (const ShellNode& child : node.children) truth = run(child);
    }
    return truth;
  }

  void note_skipped(const ShellNode& node) {
    shell_.spend(node.words.size());
    if (const auto assignment = node.words.empty() ? std::nullopt : assignment_in(node.words.front().text))
      shell_.known_empty.insert(assignment->name);
    for (const ShellNode& child : node.children) note_skipped(child);
  }

  // A program in a chain is taken to succeed.
  Truth run_chain(const ShellNode& node, bool decisive) {
    const Truth first = run(node.children[0]);
    const Truth goes_on = first.is_program ? Truth{!decisive} : (decisive ? negated(first) : first);
    const Truth second = choose(goes_on, node.children[1], [] {});
    note_skipped(node.children[1]);
    return goes_on.holds == false ? first : combined(first, second, decisive);
  }

  // Where the test is unknown both branches are read, and what they set differently is unknown.
  Truth choose(const Truth& test, const ShellNode& then, const std::function<void()>& otherwise) {
    if (test.holds == true) return run(then);
    if (test.holds == false) {
      otherwise();
      return test;
    }
    const ShellVariables before = counted_copy();
    const std::optional<std::string> outer = std::exchange(undecided_, undecided_.value_or(test.variable));
    const std::size_t commands = script_.commands.size();
    Truth truth = run(then);
    const bool then_leaves = std::exchange(has_left_, false);
    const std::size_t after_then = script_.commands.size();
    ShellVariables taken = std::exchange(shell_.variables, before);
    otherwise();
    undecided_ = outer;
    // A branch that ends the script only guards against a mistake.
    if (then_leaves != has_left_) {
      const auto [first, last] =
          then_leaves ? std::pair(after_then, script_.commands.size()) : std::pair(commands, after_then);
      for (ScriptCommand& each : std::span(script_.commands).subspan(first, last - first)) {
        if (each.undecided == test.variable) each.undecided = outer;
      }
      if (std::exchange(has_left_, false)) shell_.variables = std::move(taken);
    } else {
      merge(taken, test.variable);
    }
    return truth;
  }

  void merge(ShellVariables& taken, const std::string& cause) {
    for (const auto& [name, value] : shell_.variables) taken.try_emplace(name);
    for (const auto& [name, value] : taken) {
      const bool was_set = shell_.variables.contains(name);
      Words& own = shell_.variables[name];
      if (own == value) continue;
      if (given_.contains(name)) {
        own = given_.at(name);
      } else if (name == cause && !was_set) {
        own = value;  // The script gives a default to what the environment does not set.
      } else {
        own = either_value(value, own, unknown_value(cause.empty() ? name : cause));
      }
    }
  }

  void run_arms(const std::string& subject, std::span<const ShellNode> arms) {
    if (arms.empty()) return;
    if (++depth_ > 4 * kDeepestScript) refuse_script_size(shell_.origin);
    Truth any{false};
    for (const ShellWord& pattern : arms.front().words) {
      const Words test{subject, "==", shell_.text(pattern.text)};
      any = combined(any, test.back() == "*" ? Truth{true} : shell_test(test, true), true);
    }
    choose(any, arms.front(), [&] { run_arms(subject, arms.subspan(1)); });
    --depth_;
  }

  void run_loop(const ShellNode& node) {
    if (node.words.empty()) return;
    Words items;
    for (const ShellWord& word : std::span(node.words).subspan(std::min<std::size_t>(2, node.words.size())))
      std::ranges::move(shell_.fields(word.text), std::back_inserter(items));
    if (node.words.front().text.starts_with("((")) items = {unknown_value("")};
    for (const std::string& item : items) {
      set(node.words.front().text, {item.starts_with('{') ? unknown_value("") : item});
      run(node.children[0]);
    }
  }

  ShellVariables counted_copy() {
    for (const auto& [name, words] : shell_.variables) {
      for (const std::string& word : words) shell_.spend(word.size() / kBytesPerCopy);
    }
    return shell_.variables;
  }

  void set(const std::string& name, Words words) {
    const std::optional<std::string> cause = words.size() == 1 ? unknown_in(words.front()) : std::nullopt;
    if (cause && given_.contains(name)) {
      words = given_.at(name);
    } else if (cause == "" && words.front() == unknown_value("")) {
      words = {unknown_value(name)};
    }
    shell_.variables[name] = std::move(words);
  }

  void assign(const Assignment& assignment) {
    const auto& [name, value, appends] = assignment;
    const bool is_array = value.starts_with('(');
    // `ARGS="$ARGS --more"` starts from nothing.
    if (appends || value.find(' ') != std::string_view::npos) shell_.known_empty.insert(name);
    Words words = appends && is_array ? shell_.fields("\"${" + name + "[@]}\"") : Words();
    if (is_array) {
      for (const ShellWord& word : array_words(value.substr(1), shell_.origin))
        std::ranges::move(shell_.fields(word.text), std::back_inserter(words));
    } else {
      words = {(appends ? shell_.value_of(name) : "") + shell_.text(value)};
    }
    set(name, std::move(words));
  }

  Truth run_command(const ShellNode& node) {
    std::span<const ShellWord> typed = node.words;
    if (typed.empty()) return {true};
    shell_.origin.line = typed.front().line;
    const bool declares = is_any_of(typed.front().text, {"export", "local", "declare", "readonly", "env"});
    const bool is_prefixed =
        typed.size() > 1 && !assignment_in(typed.back().text) && (!declares || typed.front().text == "env");
    // Assignments before a command hold for that command alone.
    std::vector<Assignment> prefix;
    for (typed = typed.subspan(declares ? 1 : 0); !typed.empty(); typed = typed.subspan(1)) {
      const std::optional<Assignment> assignment = assignment_in(typed.front().text);
      if (!assignment && (!declares || is_prefixed)) break;
      if (assignment) prefix.push_back(*assignment);
    }
    std::vector<Value> words = expanded(typed);
    const ShellVariables before = words.empty() || prefix.empty() ? ShellVariables() : counted_copy();
    for (const Assignment& assignment : prefix) assign(assignment);
    if (words.empty()) return {true};
    Truth truth = run_words(std::move(words), node);
    if (!prefix.empty()) shell_.variables = before;
    return truth;
  }

  std::vector<Value> expanded(std::span<const ShellWord> typed) {
    std::vector<Value> words;
    for (const ShellWord& word : typed) {
      const bool is_whole = typed.front().text == "[[" || word.text.starts_with("((");
      for (std::string& field : is_whole ? Words{shell_.text(word.text)} : shell_.fields(word.text))
        words.push_back(scalar(std::move(field), {shell_.origin.file, word.line}));
    }
    return words;
  }

  Truth call(const ShellNode& body, const Words& words) {
    std::erase_if(shell_.variables, [](const auto& each) { return parse_number(each.first).has_value(); });
    for (std::size_t index = 1; index < words.size(); ++index)
      shell_.variables[std::to_string(index)] = {words[index]};
    return run(body);
  }

  Truth run_words(std::vector<Value> words, const ShellNode& node) {
    Words texts;
    std::ranges::transform(words, std::back_inserter(texts), &Value::text);
    const std::string& name = texts.front();
    const std::span<const std::string> rest = std::span(texts).subspan(1);
    if (name == "test") return shell_test(rest, false);
    if (is_any_of(name, {"[", "[["}) && !rest.empty())
      return shell_test(rest.first(rest.size() - 1), name == "[[");
    if (name.starts_with("((")) return shell_test(Words{shell_.arithmetic(name), "-ne", "0"}, false);
    if (is_any_of(name, {"true", "false", ":", "echo", "printf", "set"})) return {name != "false"};
    if (name == "exit") return {has_left_ = true};
    if (const auto found = functions_.find(name); found != functions_.end())
      return call(*std::shared_ptr(found->second), texts);
    if (name == "cat" && !node.output.empty())
      script_.files[shell_.text(node.output)] = shell_.document(node.document);
    if (rest.empty() && unknown_in(name)) return {.variable = unknown_in(name).value_or("")};
    const auto inner = std::ranges::adjacent_find(texts, [](const std::string& a, const std::string& b) {
      return a.ends_with("sh") && b.ends_with('c') && b.starts_with('-') && b.size() <= 3;
    });
    if (name == "eval") return run_text(joined_words(rest));
    if (texts.end() - inner > 2) return run_text(inner[2]);
    script_.commands.push_back({std::move(words), counted_copy(), undecided_});
    return {.is_program = true};
  }

  static std::string joined_words(std::span<const std::string> words) {
    std::string text;
    for (const std::string& word : words) text += word + " ";
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  // Copying a value takes far less time than expanding it.
  static constexpr std::size_t kBytesPerCopy = 16;

  Expander shell_;
  ShellVariables given_;
  Script script_;
  std::map<std::string, std::shared_ptr<const ShellNode>> functions_;
  std::optional<std::string> undecided_;
  bool has_left_ = false;
  int depth_ = 0;
};

}  // namespace

Script parse_script(std::string_view text, const Origin& origin, const ShellVariables& given) {
  return Interpreter(origin, given).read(std::string(text));
}

}  // namespace meshplan::configs
