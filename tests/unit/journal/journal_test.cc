#include "nes-runtime/journal/journal.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "nes-common/status.h"
#include "tests/support/status_assertions.h"
#include "tests/unit/journal/fake_disk.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class JournalTest : public testing::Test {
 protected:
  static constexpr uint64_t kSegmentSize = 1000;

  JournalTest() { EXPECT_TRUE(Reopen().ok()); }

  absl::Status Reopen() {
    NES_ASSIGN_OR_RETURN(journal, Journal::Open(disk, kSegmentSize));
    return absl::OkStatus();
  }

  absl::Status Put(const std::string& name, uint64_t number, const std::string& value) const {
    Transaction transaction;
    transaction.Put(name, number, value);
    journal->Commit(std::move(transaction));
    return journal->Flush();
  }

  FakeDisk disk;
  std::unique_ptr<Journal> journal;
};

TEST_F(JournalTest, ErasesByNumberAndByPrefix) {
  for (const char* name : {"a/1", "a/2", "b"}) {
    for (uint64_t number = 1; number <= 3; ++number) ASSERT_OK(Put(name, number, "x"));
  }
  Transaction transaction;
  transaction.ErasePrefix("a/");
  transaction.EraseBelow("b", 3);
  journal->Commit(std::move(transaction));
  ASSERT_OK(journal->Flush());
  ASSERT_OK(Reopen());
  EXPECT_THAT(journal->ListNames(""), ElementsAre("b"));
  EXPECT_THAT(journal->List("b"), ElementsAre(testing::Pair(3, 1)));
}

TEST_F(JournalTest, TakesSpaceOnlyForWhatIsLive) {
  ASSERT_OK(Put("plan", 0, "written once"));
  for (int round = 0; round < 1000; ++round) {
    ASSERT_OK(Put("state", 0, absl::StrCat(std::string(200, 's'), round)));
    ASSERT_LT(disk.used(), 5 * kSegmentSize);
  }
  disk.CutPower();
  ASSERT_OK(Reopen());
  EXPECT_EQ(journal->Read("plan", 0).value(), "written once");
  EXPECT_EQ(journal->Read("state", 0).value(), std::string(200, 's') + "999");
}

TEST_F(JournalTest, NoDamagedByteGoesUnnoticed) {
  constexpr uint64_t kValues = 12;
  const auto value_of = [](uint64_t number) {
    return std::string(100, static_cast<char>('a' + number));
  };
  for (uint64_t number = 0; number < kValues; ++number)
    ASSERT_OK(Put("v", number, value_of(number)));
  ASSERT_GT(disk.files().size(), 1);
  for (const auto& [name, content] : disk.files()) {
    const std::string original = content->bytes;
    for (size_t at = 0; at < original.size(); ++at) {
      content->bytes[at] ^= 0x10;
      const absl::Status opened = Reopen();
      ASSERT_TRUE(opened.ok() || absl::IsDataLoss(opened)) << opened;
      for (uint64_t number = 0; opened.ok() && number < kValues; ++number) {
        const absl::StatusOr<std::string> value = journal->Read("v", number);
        ASSERT_TRUE(absl::IsDataLoss(value.status()) || value.value_or("") == value_of(number))
            << name << " at " << at;
      }
      content->bytes = original;
    }
  }
}

TEST_F(JournalTest, NoticesAMissingSegment) {
  for (uint64_t number = 0; number < 5; ++number)
    ASSERT_OK(Put("v", number, std::string(kSegmentSize, 'x')));
  ASSERT_OK(disk.Remove(Segment::FileName(2)));
  EXPECT_THAT(std::string(Reopen().message()), HasSubstr("journal-0000000002 is gone"));
}

TEST_F(JournalTest, AFailedSyncIsFinalAndReleasesNothing) {
  bool was_released = false;
  Transaction transaction;
  transaction.Put("v", 0, "x");
  transaction.Then([&] { was_released = true; });
  journal->Commit(std::move(transaction));
  disk.steps_left = 1;
  EXPECT_FALSE(journal->Flush().ok());
  disk.steps_left = UINT64_MAX;
  EXPECT_FALSE(Put("v", 1, "y").ok());
  EXPECT_FALSE(was_released);
}

}  // namespace
}  // namespace nes::test
