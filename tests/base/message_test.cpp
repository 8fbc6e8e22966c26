#include "base/message.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/messages/common.hpp"
#include "base/wording.hpp"

namespace meshplan {
namespace {

constexpr MessageKindOf<2> kWaitsFor{{"waits_for", "%1 waits for %2"}};

TEST(Wording, APlaceholderInAUsersTextStays) {
  EXPECT_EQ(wording(kWaitsFor("%2", "%1 and 100%")), "%2 waits for %1 and 100%");
}

TEST(Wording, APercentSignThatIsNoPlaceholderStays) {
  static constexpr MessageKindOf<1> kShare{{"share", "%1% of 100%"}};
  EXPECT_EQ(wording(kShare(5)), "5% of 100%");
}

TEST(Wording, AFigureComesWithTheUnitOfItsType) {
  EXPECT_EQ(wording(kWaitsFor(1536 * kMiB, 90 * kMinute)), "1.50 GiB waits for 1.50 h");
  EXPECT_EQ(wording(kWaitsFor(Usd(1234), Percent{0.256})), "$1,234 waits for 26%");
  EXPECT_EQ(wording(kWaitsFor(4096, 0.5)), "4096 waits for 0.5");
}

TEST(Wording, AListHasCommasAndOneLastWord) {
  const auto listed = [](const std::vector<int>& items) { return wording(joined(items, msg::list_or)); };
  EXPECT_EQ(listed({}), "");
  EXPECT_EQ(listed({1}), "1");
  EXPECT_EQ(listed({1, 2}), "1 or 2");
  EXPECT_EQ(listed({1, 2, 3, 4, 5, 6}), "1, 2, 3, 4, 5 or 6");
}

TEST(Wording, AVeryLongListDoesNotOverflowTheStack) {
  const std::vector<int> items(100'000, 7);
  EXPECT_THAT(wording(joined(items, msg::list_and)), testing::EndsWith("7, 7 and 7"));
}

TEST(Wording, ATranslationReachesNestedMessagesAndMayReorderThem) {
  const Translation german = [](const MessageKind& kind) -> std::string {
    return kind.id == "waits_for" ? "auf %2 wartet %1" : "%1 und %2";
  };
  const Message message = kWaitsFor("rank 0", msg::list_and("a", "b"));
  EXPECT_EQ(wording(message), "rank 0 waits for a and b");
  EXPECT_EQ(wording(message, german), "auf a und b wartet rank 0");
}

TEST(Message, EqualityIsOfKindAndArguments) {
  EXPECT_TRUE(kWaitsFor(1, msg::quoted("a")) == kWaitsFor(1, msg::quoted("a")));
  EXPECT_FALSE(kWaitsFor(1, msg::quoted("a")) == kWaitsFor(1, msg::quoted("b")));
  EXPECT_FALSE(msg::list_and(1, 2) == msg::list_or(1, 2));
}

TEST(Message, AnErrorKeepsItsMessage) {
  EXPECT_TRUE(message_of(Error(kWaitsFor(1, 2))).is(kWaitsFor));
  EXPECT_EQ(wording(message_of(std::runtime_error("%1 failed"))), "%1 failed");
}

}  // namespace
}  // namespace meshplan
