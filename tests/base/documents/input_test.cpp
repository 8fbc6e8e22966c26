#include <gmock/gmock.h>

#include "base/documents/fields.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using test::refusal;
using testing::HasSubstr;

TEST(Numbers, ReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("2B"), 2e9);
  EXPECT_EQ(parse_number("500M"), 5e8);
  EXPECT_EQ(parse_number("1.5e9"), 1.5e9);
  EXPECT_EQ(parse_number("1,024"), 1024);
  EXPECT_EQ(parse_number("1_000_000"), 1e6);
  EXPECT_EQ(parse_number("8k"), 8000);
  EXPECT_EQ(parse_number("8k", 1024), 8192);
}

TEST(Numbers, ThatCouldMeanTwoThingsAreRefused) {
  for (const char* text : {"1,5", "0,125", "1,0245", "1.000,5", "2-", "nan", "inf", "", "12 apples"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_duration("24"), std::nullopt);
  EXPECT_EQ(parse_duration("1.5 days"), 36 * kHour);
}

TEST(Numbers, PrintWithThreeFigures) {
  EXPECT_EQ(format_number(9.996), "10.0");
  EXPECT_EQ(format_number(1234567.8), "1,234,568");
  EXPECT_EQ(format_count(999.7e6), "1B");
  EXPECT_EQ(format_duration(0.25 * kSecond), "250 ms");
  EXPECT_EQ(format_usd(Usd(21.5)), "$21.50");
}

TEST(Suggest, NamesTheNearestOrAllThatMatch) {
  const std::vector<std::string> known{"a100-40gb", "a100-80gb", "seq_len", "tokens"};
  EXPECT_EQ(wording(suggest("seq_lne", known)), "Did you mean seq_len?");
  EXPECT_EQ(wording(suggest("A100", known)), "Did you mean a100-40gb or a100-80gb?");
  EXPECT_EQ(wording(suggest("zebra", known)), "Use a100-40gb, a100-80gb, seq_len or tokens.");
}

TEST(Documents, RememberLinesInYamlAndJson) {
  for (const Value& document :
       {parse_yaml("a: 1\nb:\n  c: x\n", "f"), parse_json("{\"a\": 1,\n\"b\": {\n\"c\": \"x\"}}", "f")}) {
    EXPECT_EQ(refusal([&] { read_count(document.nearest("b.c"), kPositive); }),
              "f:3: b.c: 'x' is not a number. Write it like 128, 1.5e9, 500M or 2B.");
  }
}

TEST(Documents, TakePythonsInfinityButLeaveStringsAlone) {
  const Value document = parse_json(R"({"limit": [0, Infinity], "name": "NaN \" Infinity"})", "f");
  EXPECT_EQ(document.nearest("limit").items.at(1).text, "Infinity");
  EXPECT_EQ(document.nearest("name").text, "NaN \" Infinity");
}

TEST(Documents, RefuseRepeatedKeys) {
  EXPECT_THAT(refusal([] { parse_yaml("a: 1\nb: 2\na: 3\n", "f"); }),
              HasSubstr("f:3: a: is also given on line 1"));
  EXPECT_THAT(refusal([] { parse_json(R"({"a": 1, "a": 2})", "f"); }), HasSubstr("is also given"));
}

TEST(Documents, RefuseWhatWouldExhaustMemory) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    bomb += "a" + std::to_string(i) + ": &a" + std::to_string(i) + " [" + last;
    for (int copy = 0; copy < 7; ++copy) bomb += ", " + last;
    bomb += "]\n";
  }
  EXPECT_THAT(refusal([&] { parse_yaml(bomb, "f"); }), HasSubstr("too many values"));
  EXPECT_THAT(refusal([] { parse_json(std::string(1000, '['), "f"); }), HasSubstr("nests deeper"));
}

TEST(Documents, AreRefusedInWordsThatCanBeTranslated) {
  const Translation german = [](const MessageKind& kind) {
    if (&kind == &msg::field_too_large) return std::string("ist zu groß");
    return std::string(&kind == &msg::field_use_at_most ? "Höchstens %1." : kind.english);
  };
  try {
    read_count(parse_yaml("a: 9", "f").nearest("a"), {1, 8});
    FAIL();
  } catch (const InputError& error) {
    EXPECT_EQ(wording(error.message(), german), "f:1: a: '9' ist zu groß. Höchstens 8.");
  }
}

TEST(Messages, CannotDriveTheTerminal) {
  EXPECT_THAT(refusal([] { read_flag(scalar("\x1b[2J", {})); }), HasSubstr("'?[2J'"));
}

}  // namespace
}  // namespace meshplan
