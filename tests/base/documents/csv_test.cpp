#include "base/documents/csv.hpp"

#include <gmock/gmock.h>

#include "base/documents/fields.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Value table(const std::string& text) { return parse_csv(text, "t.csv", {"name", "usd_per_hour"}); }

std::vector<double> figures(const std::string& text) {
  std::vector<double> read;
  for (const Value& row : table(text).items) read.push_back(Fields(row).number("usd_per_hour", kPositive));
  return read;
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  for (const char* text :
       {"name,usd_per_hour\na,1.006\nb,1234.5",
        "Our prices, 2026\r\n\r\nName,USD per hour,\r\na,1.006,\r\n,,\r\nb,\"1,234.5\",\r\n",
        "sep=;\nname;usd_per_hour\na;1,006\nb;1.234,5\n",
        "usd_per_hour\tname\n1,006\ta\n# b is dear\n1234,5\tb\n"}) {
    EXPECT_THAT(figures(text), ElementsAre(1.006, 1234.5)) << text;
  }
}

TEST(Csv, KeepsQuotedTextAndCountsItsLines) {
  const Value rows = table("name,usd_per_hour\n\"a, \"\"b\"\"\nc\",1\nd,\n");
  EXPECT_EQ(Fields(rows.items.at(0)).string("name"), "a, \"b\"\nc");
  EXPECT_EQ(rows.items.at(1).origin.line, 4);
  EXPECT_FALSE(Fields(rows.items.at(1)).has("usd_per_hour"));
}

TEST(Csv, RefusesWhatCouldBeMisread) {
  const auto refusal = [](const char* text) { return test::refusal([&] { table(text); }); };
  EXPECT_THAT(refusal("name\tusd_per_hour\na\t1,006"), HasSubstr("t.csv:2: usd_per_hour: '1,006' could"));
  EXPECT_THAT(refusal("name,usd_per_hour\na,55,04"), HasSubstr("t.csv:2: '04' stands under no column"));
  EXPECT_THAT(refusal("name,usd_per_hour\n\"a,1\nb,2"), HasSubstr("t.csv:2: has an unclosed quote"));
  EXPECT_THAT(refusal("name,Name\n"), HasSubstr("heads two columns"));
  EXPECT_THAT(refusal("a,1\n"), HasSubstr("has no header row"));
}

TEST(Csv, WritesTextAsText) {
  EXPECT_EQ(to_csv({{"=1+1", "-2.5", "-2+3", " @a"}, {"a,\"b\"", ""}}),
            "'=1+1,-2.5,'-2+3,' @a\n\"a,\"\"b\"\"\",\n");
}

}  // namespace
}  // namespace meshplan
