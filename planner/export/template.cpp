#include "planner/export/template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <kainjow/mustache.hpp>
#include <stdexcept>
#include <utility>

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

// Gives the library its data, and takes its output. It is strict where Mustache would skip an unknown name.
class MustacheAdapter final : public mustache::basic_context<std::string> {
 public:
  MustacheAdapter(const TemplateContext& context, const Partials& partials, Syntax syntax)
      : context_(context), partials_(partials), syntax_(syntax) {}

  void push(const mustache::data* scope) override {
    if (scope == number_) throw std::logic_error("a target's section is over a number: name a condition");
    scopes_.push_back(scope);
    line_has_tag_ = false;
  }

  void pop() override {
    scopes_.pop_back();
    line_has_tag_ = false;
  }

  const mustache::data* get(const std::string& name) const override {
    line_has_tag_ = true;
    for (const mustache::data* scope : scopes_) {
      if (const mustache::data* field = scope->get(name)) return field;
    }
    if (constexpr std::string_view kBool = "bool."; name.starts_with(kBool)) {
      const auto literals = syntax_ == Syntax::python ? names("False", "True") : names("false", "true");
      return &data_.emplace_back(std::string(literals[context_.holds(name.substr(kBool.size())) ? 1 : 0]));
    }
    const TemplateValue value = context_.at(name);
    data_.push_back(std::visit([&](const auto& each) { return data_of(each); }, value));
    number_ = std::holds_alternative<Count>(value) ? &data_.back() : nullptr;
    return &data_.back();
  }

  const mustache::data* get_partial(const std::string& name) const override {
    line_has_tag_ = true;
    const auto found = partials_.find(name);
    if (found == partials_.end()) throw std::logic_error("a target includes '" + name + "', which it lacks");
    return &data_.emplace_back(found->second);
  }

  // A line that its tags leave blank is not written. The library sees to that where it enters a section, but
  // not where it skips one.
  void operator<<(const std::string& piece) {
    line_ += piece;
    if (piece != "\n") return;
    if (!std::exchange(line_has_tag_, false) || line_.find_first_not_of(" \n") != std::string::npos)
      output_ += line_;
    line_.clear();
  }

  [[nodiscard]] std::string output() const { return output_ + line_; }

 private:
  template <class T>
  [[nodiscard]] mustache::data data_of(const T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      return value;
    } else if constexpr (std::is_same_v<T, Count>) {
      return std::to_string(value);
    } else {
      if (value.text.empty()) return false;
      return std::is_same_v<T, Text> ? quote(value.text, syntax_) : value.text;
    }
  }

  [[nodiscard]] mustache::data data_of(const std::vector<Entry>& entries) const {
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

  const TemplateContext& context_;
  const Partials& partials_;
  Syntax syntax_;
  std::vector<const mustache::data*> scopes_;
  mutable std::deque<mustache::data> data_;  // The library holds pointers into it.
  mutable const mustache::data* number_ = nullptr;
  mutable bool line_has_tag_ = false;
  std::string line_;
  std::string output_;
};

}  // namespace

std::string fill(const std::string& text, const TemplateContext& context, const Partials& partials,
                 Syntax syntax) {
  mustache::mustache parsed(text);
  // Values are quoted by their type, and none is HTML.
  parsed.set_custom_escape([](const std::string& quoted) { return quoted; });
  MustacheAdapter adapter(context, partials, syntax);
  if (parsed.is_valid()) parsed.render(adapter, adapter);
  if (!parsed.is_valid()) throw std::logic_error("a target's template is wrong: " + parsed.error_message());
  return adapter.output();
}

std::string quote(std::string_view text, Syntax syntax) {
  if (syntax == Syntax::prose) return std::string(text);
  return syntax == Syntax::shell ? shell_quote(text) : string_literal(text, syntax == Syntax::kubernetes);
}

}  // namespace meshplan
