#include "planner/import/shell_syntax.hpp"

#include <algorithm>
#include <utility>

#include "base/messages/import.hpp"
#include "base/text.hpp"

namespace meshplan::configs {
namespace {

struct ShellToken {
  enum class Kind : std::uint8_t { word, symbol, output, document, end };

  Kind kind = Kind::end;
  ShellWord word;
};

// The index after the bracket that closes the one at `open`.
std::size_t after_brackets(std::string_view text, std::size_t open) {
  const char close = text[open] == '(' ? ')' : '}';
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (close == ')' && text[at] == '#' &&
               std::isspace(static_cast<unsigned char>(text[at - 1])) != 0) {
      at = std::min(text.find('\n', at), text.size());
    } else if (text[at] == '\'' || text[at] == '"') {
      at = std::min(text.find(text[at], at + 1), text.size());
    } else if (depth += static_cast<int>(text[at] == text[open]) - static_cast<int>(text[at] == close);
               depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

class ShellLexer {
 public:
  ShellLexer(std::string_view text, Origin origin) : rest_(text), origin_(std::move(origin)) {
    origin_.line = std::max(1, origin_.line);
  }

  std::vector<ShellToken> tokens() {
    while (!rest_.empty()) {
      step();
      if (tokens_.size() > kMostScriptWords) refuse_script_size(origin_);
    }
    return std::move(tokens_);
  }

 private:
  using enum ShellToken::Kind;

  ShellWord take(std::size_t length) {
    ShellWord taken{std::string(rest_.substr(0, length)), origin_.line};
    rest_.remove_prefix(taken.text.size());
    origin_.line += static_cast<int>(std::ranges::count(taken.text, '\n'));
    return taken;
  }

  ShellWord take_word() {
    const std::string_view ends = in_test_ ? " \t\n" : " \t\n;&|()<>";
    std::size_t at = 0;
    while (at < rest_.size()) {
      if (rest_[at] == '(' && at > 0 && rest_[at - 1] == '=') {
        at = after_brackets(rest_, at);
      } else if (ends.find(rest_[at]) != std::string_view::npos ||
                 (in_test_ && rest_.substr(0, at) == "]]")) {
        break;
      } else {
        at += shell_unit(rest_.substr(at));
      }
    }
    return take(at);
  }

  void redirect() {
    const std::string sign = take(rest_.find_first_not_of("<>&-")).text;
    take(std::min(rest_.size(), rest_.find_first_not_of(' ')));
    const ShellWord target = rest_.starts_with('(') ? take(after_brackets(rest_, 0)) : take_word();
    if (sign == "<<" || sign == "<<-") open_documents_.push_back(tokens_.size());
    if (sign == "<<" || sign == "<<-" || sign == ">")
      tokens_.push_back({sign == ">" ? output : document, target});
  }

  // A here-document's lines follow the line that opened it, and replace the word that ends them.
  void read_documents() {
    for (const std::size_t index : std::exchange(open_documents_, {})) {
      std::string last = std::exchange(tokens_[index].word.text, "");
      std::erase_if(last, [](char c) { return c == '"' || c == '\'' || c == '\\'; });
      while (!rest_.empty()) {
        const std::string line = take(std::min(rest_.find('\n'), rest_.size()) + 1).text;
        if (trim(line) == last) break;
        tokens_[index].word.text += line;
      }
    }
  }

  void step() {
    const char c = rest_.front();
    if (c == ' ' || c == '\t' || rest_.starts_with("\\\n")) {
      take(c == '\\' ? 2 : 1);
    } else if (c == '#') {
      take(rest_.find('\n'));
    } else if (c == '\n') {
      tokens_.push_back({symbol, {";", take(1).line}});
      in_test_ = false;
      read_documents();
    } else if (in_test_ || std::string_view(";&|()<>").find(c) == std::string_view::npos) {
      add_word(take_word());
    } else if (c == '<' || c == '>' || rest_.starts_with("&>")) {
      redirect();
    } else if (rest_.starts_with("((")) {
      tokens_.push_back({word, take(after_brackets(rest_, 0))});
    } else {
      tokens_.push_back({symbol, take(c != ')' && rest_.size() > 1 && rest_[1] == c ? 2 : 1)});
    }
  }

  void add_word(ShellWord typed) {
    // The 2 of `2>&1` names a stream.
    if (typed.text.size() == 1 && std::isdigit(static_cast<unsigned char>(typed.text[0])) != 0 &&
        rest_.starts_with('>'))
      return;
    in_test_ = typed.text == "[[" || (in_test_ && typed.text != "]]");
    tokens_.push_back({word, std::move(typed)});
  }

  std::string_view rest_;
  Origin origin_;
  std::vector<ShellToken> tokens_;
  std::vector<std::size_t> open_documents_;
  bool in_test_ = false;  // Inside `[[ ]]`, `&&` and `<` are words.
};

class ShellParser {
 public:
  ShellParser(std::string_view text, const Origin& origin)
      : origin_(origin), tokens_(ShellLexer(text, origin).tokens()) {
    tokens_.emplace_back();
  }

  ShellNode commands_before(std::initializer_list<std::string_view> ends) {
    ShellNode node;
    while (!at_end() && std::ranges::count(ends, next().text) == 0) {
      const std::size_t before = at_;
      if (take(";") || take("&")) continue;
      node.children.push_back(chain());
      if (at_ == before) ++at_;
    }
    return node;
  }

 private:
  using enum ShellNode::Kind;

  [[nodiscard]] const ShellWord& next() const { return tokens_[at_].word; }
  [[nodiscard]] bool at_end() const { return tokens_[at_].kind == ShellToken::Kind::end; }
  [[nodiscard]] bool at_word() const { return tokens_[at_].kind == ShellToken::Kind::word; }

  bool take(std::string_view text) {
    if (at_end() || next().text != text) return false;
    ++at_;
    return true;
  }

  bool take_and_wrap(std::string_view text) {
    if (!take(text)) return false;
    while (take(";")) {
    }
    return true;
  }

  ShellNode until(std::string_view last) {
    ShellNode node = commands_before({last});
    take(last);
    return node;
  }

  void descend() {
    if (++depth_ > kDeepestScript) refuse_script_size({origin_.file, next().line});
  }

  ShellNode chain() {
    const int depth = depth_;
    descend();
    ShellNode node = one_command();
    for (;;) {
      ShellNode joined{.kind = next().text == "&&" ? both : ShellNode::Kind::sequence};
      if (next().text == "||") joined.kind = either;
      if (!take_and_wrap("&&") && !take_and_wrap("||") && !take_and_wrap("|")) break;
      descend();
      joined.children.push_back(std::move(node));
      joined.children.push_back(one_command());
      node = std::move(joined);
    }
    depth_ = depth;
    return node;
  }

  ShellNode if_command() {
    descend();
    ShellNode node{.kind = conditional};
    node.children.push_back(until("then"));
    node.children.push_back(commands_before({"elif", "else", "fi"}));
    if (take("elif")) {
      node.children.push_back(if_command());
    } else {
      take("else");
      node.children.push_back(until("fi"));
    }
    return node;
  }

  std::vector<ShellWord> words() {
    std::vector<ShellWord> found;
    while (at_word()) found.push_back(tokens_[at_++].word);
    return found;
  }

  ShellNode case_command() {
    ShellNode node{.kind = selection, .words = {next()}};
    at_ += at_word() ? 1 : 0;
    take_and_wrap("in");
    while (!at_end() && !take("esac")) {
      std::vector<ShellWord> patterns;
      for (; !at_end() && !take(")"); ++at_) {
        if (at_word()) patterns.push_back(next());
      }
      node.children.push_back(commands_before({";;", "esac"}));
      node.children.back().words = std::move(patterns);
      take_and_wrap(";;");
    }
    return node;
  }

  ShellNode for_command() {
    ShellNode node{.kind = loop, .words = words()};
    until("do");
    node.children.push_back(until("done"));
    return node;
  }

  // How often it repeats does not matter here, so it is a conditional.
  ShellNode while_command() {
    ShellNode node{.kind = conditional};
    node.children.push_back(until("do"));
    node.children.push_back(until("done"));
    node.children.emplace_back();
    return node;
  }

  ShellNode function_body(const ShellWord& name) {
    take("(");
    take_and_wrap(")");
    descend();
    ShellNode node{.kind = function, .words = {name}};
    node.children.push_back(one_command());
    return node;
  }

  ShellNode simple_command() {
    ShellNode node{.kind = command};
    for (; !at_end() && tokens_[at_].kind != ShellToken::Kind::symbol; ++at_) {
      if (at_word()) node.words.push_back(next());
      if (tokens_[at_].kind == ShellToken::Kind::output) node.output = next().text;
      if (tokens_[at_].kind == ShellToken::Kind::document) node.document = next().text;
    }
    return node.words.size() == 1 && next().text == "(" ? function_body(node.words.front()) : node;
  }

  ShellNode one_command() {
    if (take("if")) return if_command();
    if (take("case")) return case_command();
    if (take("for")) return for_command();
    if (take("while") || take("until")) return while_command();
    if (take("{")) return until("}");
    if (take("(")) return until(")");
    if (take("function") && at_word()) return function_body(tokens_[at_++].word);
    if (!take("!")) return simple_command();
    descend();
    ShellNode node{.kind = negation};
    node.children.push_back(one_command());
    return node;
  }

  Origin origin_;
  std::vector<ShellToken> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::size_t shell_unit(std::string_view text) {
  if (text.starts_with("$(") || text.starts_with("${")) return after_brackets(text, 1);
  const char first = text.front();
  if (first == '\\') return std::min<std::size_t>(2, text.size());
  if (first == '\'' || first == '`') return std::min(text.find(first, 1), text.size() - 1) + 1;
  if (first != '"') return 1;
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\'' ? 1 : shell_unit(text.substr(at));
  return std::min(at + 1, text.size());
}

ShellNode parse_shell(std::string_view text, const Origin& origin) {
  return ShellParser(text, origin).commands_before({});
}

std::vector<ShellWord> array_words(std::string_view text, const Origin& origin) {
  std::vector<ShellWord> words;
  for (ShellToken& token : ShellLexer(text, origin).tokens()) {
    if (token.kind == ShellToken::Kind::word) words.push_back(std::move(token.word));
  }
  return words;
}

void refuse_script_size(const Origin& origin) {
  throw InputError(origin, {.reason = msg::script_too_long, .hint = msg::check_script_file});
}

}  // namespace meshplan::configs
