// Renders Mustache templates, and quotes the user's text for the file that it lands in.
#pragma once

#include "base/enums.hpp"
#include "planner/targets/template_context.hpp"

namespace meshplan {

// Decides how Text is quoted and how a truth value is spelled.
enum class Syntax : std::uint8_t {
  prose,
  shell,
  python,
  data,        // JSON, YAML and TOML, which read the same quoted strings
  kubernetes,  // YAML in which $(NAME) would be expanded
};
constexpr auto enum_names(Syntax /*tag*/) { return names("prose", "shell", "python", "data", "kubernetes"); }

using Partials = std::map<std::string, std::string, std::less<>>;

// Throws std::logic_error for a mistake in the template.
std::string fill(const std::string& text, const TemplateContext& context, const Partials& partials,
                 Syntax syntax);

// The text as one word or string of that syntax.
std::string quote(std::string_view text, Syntax syntax);

}  // namespace meshplan
