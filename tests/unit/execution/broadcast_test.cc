#include "nes-runtime/sharing/broadcast.h"

#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/status_assertions.h"

namespace nes {
namespace {

struct TextCodec {
  using Parcel = std::string;

  static std::string Pack(const Parcel& parcel) { return parcel; }
  static std::shared_ptr<Parcel> Unpack(absl::string_view packed) {
    return std::make_shared<Parcel>(packed);
  }
};

using Texts = Broadcast<TextCodec>;

std::string TextOf(int number) { return absl::StrCat(number, std::string(number % 50, '.')); }

struct Follower {
  std::unique_ptr<Texts::Reader> reader;
  int next = 0;
  int end = INT32_MAX;

  void TakeAndCheck(int published) {
    const absl::StatusOr<Texts::Parcel> parcel = reader->Take();
    ASSERT_OK(parcel.status());
    ASSERT_EQ(*parcel != nullptr, next < std::min(published, end));
    if (*parcel != nullptr) ASSERT_EQ(**parcel, TextOf(next++));
  }
};

TEST(Broadcast, EachReaderGetsItsPartInOrderHoweverFarItLags) {
  const auto texts = std::make_shared<Texts>(/*quota=*/1 << 30);
  std::mt19937 random(1);
  std::vector<Follower> followers(5);
  for (Follower& follower : followers) follower.reader = texts->AddReader();
  int published = 0;
  bool has_spooled = false;
  for (int step = 0; step < 3000; ++step) {
    Follower& one = followers[random() % followers.size()];
    const Follower& other = followers[random() % followers.size()];
    const uint64_t choice = random() % 20;
    const uint64_t count = random() % 200;
    has_spooled = has_spooled || !one.reader->DescribeLag().empty();
    if (choice == 0) one = {texts->AddReader(), published};
    if (choice == 1) one = {other.reader->Fork(), other.next, other.end};
    if (choice == 2) one.reader->EndHere();
    if (choice == 2) one.end = std::min(one.end, published);
    for (uint64_t left = choice > 2 ? count : 0; left > 0; --left) {
      if (choice < 7) texts->Publish(std::make_shared<std::string>(TextOf(published++)));
      if (choice >= 7) ASSERT_NO_FATAL_FAILURE(one.TakeAndCheck(published));
    }
  }
  EXPECT_TRUE(has_spooled);
}

TEST(Broadcast, KeepsThePaceOfTheFastestReader) {
  const auto texts = std::make_shared<Texts>(/*quota=*/0);
  int wakes = 0;
  texts->SetProducer([&] { ++wakes; });
  EXPECT_FALSE(texts->is_wanted());
  const auto fast = texts->AddReader();
  const auto stalled = texts->AddReader();
  for (int round = 1; round <= 10; ++round) {
    while (texts->is_wanted()) texts->Publish(std::make_shared<std::string>(1 << 20, '.'));
    ASSERT_NE(fast->Take().value(), nullptr);
    EXPECT_EQ(wakes, round);
  }
  EXPECT_TRUE(absl::IsDataLoss(stalled->Take().status()));
  texts->Publish(std::make_shared<std::string>("last"));
  texts->Fail(absl::AbortedError(""));
  EXPECT_NE(fast->Take().value(), nullptr);
  EXPECT_TRUE(absl::IsAborted(fast->Take().status()));
}

TEST(Broadcast, AReaderThatPushesBackIsNeverOverrun) {
  bool was_woken = false;  // It must outlive the readers, whose end wakes the producer too.
  const auto texts = std::make_shared<Texts>(/*quota=*/0);
  const auto fast = texts->AddReader();
  const auto stalled = texts->AddReader(/*pushes_back=*/true);
  int published = 0;
  for (; texts->is_wanted() && published < 100; ++published) {
    texts->Publish(std::make_shared<std::string>(1 << 20, '.'));
    ASSERT_NE(fast->Take().value(), nullptr);
  }
  ASSERT_LT(published, 100);
  texts->SetProducer([&] { was_woken = true; });
  ASSERT_NE(stalled->Take().value(), nullptr);
  EXPECT_TRUE(was_woken && texts->is_wanted());
  while (--published > 0) ASSERT_NE(stalled->Take().value(), nullptr);
}

std::shared_ptr<std::string> Megabyte() { return std::make_shared<std::string>(1 << 20, '.'); }

TEST(Broadcast, AReaderThatShedsMakesNoOtherFail) {
  const auto texts = std::make_shared<Texts>(/*quota=*/1 << 20);
  const auto exact = texts->AddReader();
  const auto shedding = texts->AddReader();
  shedding->AllowShedding(nullptr);
  int published = 0;
  for (; published < 20 && texts->is_wanted(); ++published) {
    texts->Publish(Megabyte());
    ASSERT_OK(shedding->Take().status());
  }
  EXPECT_EQ(published, 2);
  ASSERT_OK(exact->Take().status());
  EXPECT_TRUE(texts->is_wanted());
}

TEST(Broadcast, AReaderThatMaySkipCountsWhatItMissesAtTheQuota) {
  const auto texts = std::make_shared<Texts>(/*quota=*/1 << 20);
  const auto quick = texts->AddReader();
  const auto stalled = texts->AddReader();
  stalled->AllowShedding([](const std::string& /*parcel*/) -> uint64_t { return 1; });
  for (int count = 0; count < 20; ++count) {
    ASSERT_TRUE(texts->is_wanted());
    texts->Publish(Megabyte());
    ASSERT_OK(quick->Take().status());
  }
  uint64_t taken = 0;
  while (stalled->Take().value() != nullptr) ++taken;
  EXPECT_EQ(taken, 5);
  EXPECT_EQ(stalled->TakeSkipped(), 15);
}

}  // namespace
}  // namespace nes
