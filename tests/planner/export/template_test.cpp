#include "planner/export/template.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace meshplan {
namespace {

TemplateContext sample_context() {
  static constexpr auto kChoices = names("ddp", "fsdp");
  return {{{"layers", Count{10}},
           {"pp", Count{4}},
           {"cpu", false},
           {"strategy", Word{"fsdp", kChoices}},
           {"data", Text{"it's {{pp}}"}},
           {"image", Text{}},
           {"env", std::vector<Entry>{{"A", {"1"}}, {"B", {"x y"}}}},
           {"stage_layers", Formula{"layers / pp"}},
           {"odd_layers", Formula{"layers % pp"}},
           {"has_pp", Condition{"pp>1"}}}};
}

std::string filled(const std::string& text, Syntax syntax = Syntax::shell) {
  return fill(text, sample_context(), {{"two", "a\nb"}, {"none", ""}}, syntax);
}

TEST(ExportTemplate, ConditionsAndFormulas) {
  const TemplateContext context = sample_context();
  EXPECT_EQ(context.text("stage_layers"), "3");
  EXPECT_TRUE(context.holds("odd_layers=2 layers>pp !cpu strategy=ddp,fsdp"));
  EXPECT_FALSE(context.holds("has_pp cpu"));
  EXPECT_TRUE(context.holds("has_pp cpu | !image"));
}

TEST(ExportTemplate, LinesOfTagsVanishAndBlankLinesStay) {
  EXPECT_EQ(filled("a\n{{#cpu}}\nb\n{{/cpu}}\n\n  {{^has_pp}}c{{/has_pp}}\n{{>none}}\nd\n"), "a\n\nd\n");
  EXPECT_EQ(filled("{{#strategy.fsdp}}\n\n{{>two}}\n{{/strategy.fsdp}}\n\n"), "\na\nb\n\n");
  EXPECT_EQ(filled("{{#env}}\n{{name}}={{value}}\n{{/env}}\n"), "A=1\nB='x y'\n");
}

TEST(ExportTemplate, TextIsQuotedAndNeverExpanded) {
  EXPECT_EQ(filled("{{data}} {{bool.cpu}}"), R"('it'\''s {{pp}}' false)");
  EXPECT_EQ(filled("{{{data}}} {{bool.has_pp}}", Syntax::python), R"("it's {{pp}}" True)");
}

TEST(ExportTemplate, MistakesAreErrors) {
  EXPECT_THROW(filled("{{layer}}"), std::logic_error);
  EXPECT_THROW(filled("{{bool.strategy.fdsp}}"), std::logic_error);
  EXPECT_THROW(filled("{{#pp}}x{{/pp}}"), std::logic_error);
  EXPECT_THROW(filled("{{#cpu}}x{{/}}"), std::logic_error);
  EXPECT_THROW(filled("{{>three}}"), std::logic_error);
}

}  // namespace
}  // namespace meshplan
