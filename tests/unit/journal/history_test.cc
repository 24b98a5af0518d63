#include "nes-runtime/history/history.h"

#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/status_assertions.h"
#include "tests/unit/journal/fake_disk.h"

namespace nes::test {
namespace {

constexpr size_t kPage = size_t{128} << 10;

absl::Time At(int64_t seconds) { return absl::FromUnixSeconds(seconds); }

class HistoryTest : public testing::Test {
 protected:
  HistoryTest() { Reopen(); }

  void Reopen() {
    history.reset();
    journal.reset();
    journal = Journal::Open(disk, /*segment_size=*/4 * kPage).value();
    history = History::Open("stream/s/", journal.get()).value();
  }

  void Append(const std::string& bytes, int64_t second) {
    written += bytes.size();
    ASSERT_OK(history->Append(bytes, {.id = 1, .bytes = written}, At(second)));
  }

  void AppendPages(int count) {
    for (int page = 0; page < count; ++page) {
      Append(std::string(kPage, static_cast<char>('a' + (page % 26))), page);
      ASSERT_OK(journal->Flush());
    }
  }

  std::string ReadFrom(std::shared_ptr<History::Hold> hold) const {
    std::string bytes;
    while (const size_t size = history->LookFrom(hold->position())->next_bytes) {
      bytes.resize(bytes.size() + size);
      EXPECT_TRUE(history->Read(*hold, size, &bytes[bytes.size() - size]).ok());
      hold = history->HoldAt(hold->position() + size).value();
    }
    return bytes;
  }

  std::string ReadSince(absl::Time time, absl::Time now = At(0)) const {
    return ReadFrom(history->HoldSince(time, now).value());
  }

  std::string ReadAll() const { return ReadSince(absl::InfinitePast()); }

  FakeDisk disk{3};
  std::unique_ptr<Journal> journal;
  std::shared_ptr<History> history;
  uint64_t written = 0;
};

TEST_F(HistoryTest, AReaderBeginsWithTheFirstWriteSinceItsTime) {
  const std::string filler(kPage, '.');
  Append("a", 10);
  Append("b" + filler, 20);
  Append("c", 30);
  Append("d", 25);  // The clock was set back.
  for (const bool is_reopened : {false, true}) {
    EXPECT_EQ(ReadSince(At(10)), "ab" + filler + "cd") << is_reopened;
    EXPECT_EQ(ReadSince(At(11)), "b" + filler + "cd");
    EXPECT_EQ(ReadSince(At(26)), "cd");
    EXPECT_EQ(ReadSince(At(31)), "");
    ASSERT_OK(journal->Flush());
    Reopen();
  }
}

TEST_F(HistoryTest, AfterAPowerCutItHasAPrefixAndKnowsWhereThatEnds) {
  std::mt19937 random(5);
  std::string all;
  for (int round = 0; round < 40; ++round) {
    size_t safe = all.size();
    disk.steps_left = random() % 30;
    for (int step = 0; step < 30; ++step) {
      const std::string bytes = absl::StrCat(written, std::string(random() % 20'000, '.'));
      all += bytes;
      Append(bytes, round);
      if (random() % 4 == 0 && journal->Flush().ok()) safe = all.size();
    }
    disk.steps_left = UINT64_MAX;
    disk.CutPower();
    Reopen();
    written = history->CountBytesOf(1);
    ASSERT_GE(written, safe);
    all.resize(written);
    ASSERT_TRUE(ReadAll() == all) << round;
  }
  EXPECT_GT(all.size(), 4 * kPage);
}

TEST_F(HistoryTest, TheOldestGiveWayToTheSizeUnlessAReaderNeedsThem) {
  history->Begin({.bytes = 3 * kPage});
  std::shared_ptr<History::Hold> reader = history->HoldAt(0).value();
  AppendPages(10);
  EXPECT_EQ(ReadFrom(std::move(reader)).size(), 10 * kPage);
  history->Sweep(At(10), /*is_disk_full=*/false);
  EXPECT_EQ(ReadAll().size(), 3 * kPage);
  EXPECT_EQ(ReadAll().front(), 'h');
  EXPECT_TRUE(absl::IsDataLoss(history->HoldAt(0).status()));
}

TEST_F(HistoryTest, RowsExpireWhileNothingIsWritten) {
  history->Begin({.age = absl::Seconds(60)});
  Append("old", 0);
  Append("new", 50);
  EXPECT_EQ(ReadSince(absl::InfinitePast(), At(70)), "new");
  ASSERT_OK(journal->Flush());
  Reopen();
  history->Sweep(At(111), /*is_disk_full=*/false);
  ASSERT_OK(journal->Flush());
  EXPECT_THAT(journal->List("stream/s/pages"), testing::IsEmpty());
  Reopen();
  Append("next", 112);
  EXPECT_EQ(ReadAll(), "next");
  EXPECT_EQ(history->HoldSince(At(0), At(112)).value()->position(), 6);
}

TEST_F(HistoryTest, OnAFullDiskTheOldestGiveWayAndFreeTheirFiles) {
  history->Begin({});
  AppendPages(100);
  const uint64_t before = disk.used();
  history->Sweep(At(100), /*is_disk_full=*/true);
  history->Sweep(At(100), /*is_disk_full=*/true);
  ASSERT_OK(journal->Flush());
  EXPECT_EQ(ReadAll().size(), 36 * kPage);
  EXPECT_LT(disk.used(), before / 2);
  EXPECT_THAT(history->Describe(), testing::HasSubstr("the disk is nearly full"));
  history->Sweep(At(100), /*is_disk_full=*/false);
  AppendPages(1);
  EXPECT_EQ(ReadAll().size(), 37 * kPage);
}

TEST(History, AReaderThatIsAWholeHistoryBehindHoldsTheWriterBack) {
  const std::shared_ptr<History> history = History::Open("", nullptr).value();
  history->Begin({.bytes = kPage});
  std::shared_ptr<History::Hold> reader = history->HoldAt(0).value();
  ASSERT_OK(history->Append(std::string(size_t{60} << 20, '.'), {}, At(0)));
  EXPECT_FALSE(history->IsHeldBack());
  ASSERT_OK(history->Append(std::string(size_t{2} << 20, '.'), {}, At(0)));
  EXPECT_TRUE(history->IsHeldBack());
  const std::jthread leaving([&] { reader.reset(); });
  EXPECT_TRUE(history->AwaitRoom({}));
}

}  // namespace
}  // namespace nes::test
