#include "planner/export/template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "base/text.hpp"

namespace meshplan {
namespace {

namespace mustache = kainjow::mustache;

std::string shell_quote(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 ||
                       std::string_view("-_./=:,+@").find(static_cast<char>(c)) != std::string_view::npos);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

// The escapes that JSON, YAML, TOML and Python share.
std::string string_literal(std::string_view text, bool doubles_dollars) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto byte = [&](std::size_t at) {
      return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
    };
    std::size_t length = 1;
    if (byte(0) < 0x20 || byte(0) == 0x7F) {
      quoted += fmt::format("\\u{:04x}", byte(0));
    } else if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) {
      quoted += fmt::format("\\u{:04x}", byte(1));
      length = 2;
    } else if (text.starts_with("\xE2\x80\xA8") || text.starts_with("\xE2\x80\xA9")) {
      // YAML 1.1 ends a line at these.
      quoted += byte(2) == 0xA8 ? "\\u2028" : "\\u2029";
      length = 3;
    } else {
      if (text[0] == '"' || text[0] == '\\') quoted += '\\';
      if (text[0] == '$' && doubles_dollars) quoted += '$';
      quoted += text[0];
    }
    text.remove_prefix(length);
  }
  return quoted + "\"";
}

// A line that opens with a section and ends with its close is there only if the section is, and a line that
// is one tag leaves nothing of itself. The library keeps the ends of such lines.
std::string fold_line_ends(std::string_view text) {
  std::string folded;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string& line : split(text, '\n')) {
    const std::string_view body = trim(line);
    const bool opens = body.starts_with("{{#") || body.starts_with("{{^");
    const std::size_t first_end = body.find("}}") + 2;
    if ((opens || body.starts_with("{{/") || body.starts_with("{{>")) && first_end == body.size()) {
      folded += body;
    } else if (opens && body.ends_with("{{/}}")) {
      folded += fmt::format("{}{}{}\n{{{{/}}}}", body.substr(0, first_end), line.substr(0, line.find('{')),
                            body.substr(first_end, body.size() - first_end - 5));
    } else {
      folded += line.empty() ? "{{newline}}" : line + "\n";
    }
  }
  return folded;
}

// Names each `{{/}}`, and marks what a section asks as a condition.
std::string name_sections(std::string_view text) {
  std::string named;
  std::vector<std::string_view> open;
  for (std::size_t at = text.find("{{"); at != std::string_view::npos; at = text.find("{{")) {
    const std::size_t end = text.find("}}", at);
    if (end == std::string_view::npos) break;
    const std::string_view tag = text.substr(at + 2, end - at - 2);
    named += text.substr(0, at);
    if (tag.starts_with('#') || tag.starts_with('^')) {
      named += fmt::format("{{{{{}:{}}}}}", tag[0], open.emplace_back(tag.substr(1)));
    } else if (tag == "/" && !open.empty()) {
      named += fmt::format("{{{{/:{}}}}}", open.back());
      open.pop_back();
    } else {
      named += text.substr(at, end + 2 - at);
    }
    text.remove_prefix(end + 2);
  }
  return named + std::string(text);
}

std::string prepare(std::string_view text) { return text.empty() ? "" : name_sections(fold_line_ends(text)); }

class Lookup final : public mustache::basic_context<std::string> {
 public:
  Lookup(const TemplateContext& facts, const Partials& partials, Syntax syntax)
      : facts_(facts), partials_(partials), syntax_(syntax) {}

  void push(const mustache::data* data) override { scopes_.push_back(data); }
  void pop() override { scopes_.pop_back(); }

  const mustache::data* get(const std::string& name) const override {
    for (const mustache::data* scope : scopes_) {
      if (const mustache::data* field = scope->get(name)) return field;
    }
    return &answers_.emplace_back(answer(name));
  }

  const mustache::data* get_partial(const std::string& name) const override {
    const auto found = partials_.find(name);
    if (found == partials_.end()) throw std::logic_error("a target includes '" + name + "', which it lacks");
    return &answers_.emplace_back(prepare(found->second));
  }

 private:
  [[nodiscard]] mustache::data answer(const std::string& name) const {
    if (name == "newline") return "\n";
    const std::string rest = name.substr(1);
    if (name.starts_with('?')) {
      if (syntax_ == Syntax::python) return holds(facts_, rest) ? "True" : "False";
      return holds(facts_, rest) ? "true" : "false";
    }
    const auto found = facts_.find(name.starts_with(':') ? rest : name);
    const Fact* fact = found != facts_.end() ? &found->second : nullptr;
    if (const auto* entries = std::get_if<std::vector<Entry>>(fact)) return list_of(*entries);
    if (name.starts_with(':')) return holds(facts_, rest);
    if (const auto* text = std::get_if<Text>(fact)) return quote(text->text, syntax_);
    return spelling(facts_, name);
  }

  [[nodiscard]] mustache::data list_of(const std::vector<Entry>& entries) const {
    mustache::data list{mustache::data::type::list};
    for (const Entry& entry : entries) {
      std::string value;
      for (const std::string& each : entry.words) {
        if (!value.empty()) value += syntax_ == Syntax::shell ? " " : ", ";
        value += quote(each, syntax_);
      }
      list.push_back(mustache::object{{"name", entry.name}, {"value", value}});
    }
    return list;
  }

  const TemplateContext& facts_;
  const Partials& partials_;
  Syntax syntax_;
  std::vector<const mustache::data*> scopes_;
  mutable std::deque<mustache::data> answers_;  // the library holds pointers to them
};

}  // namespace

std::string fill(std::string_view text, const TemplateContext& facts, const Partials& partials,
                 Syntax syntax) {
  mustache::mustache parsed(prepare(text));
  parsed.set_custom_escape([](const std::string& quoted) { return quoted; });
  Lookup lookup(facts, partials, syntax);
  std::string filled = parsed.is_valid() ? parsed.render(lookup) : "";
  if (!parsed.is_valid()) throw std::logic_error("a target's template is wrong: " + parsed.error_message());
  return filled;
}

std::string quote(std::string_view text, Syntax syntax) {
  if (syntax == Syntax::prose) return std::string(text);
  return syntax == Syntax::shell ? shell_quote(text) : string_literal(text, syntax == Syntax::kubernetes);
}

}  // namespace meshplan
