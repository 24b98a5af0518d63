#include "nes-runtime/journal/outbox.h"

#include "gtest/gtest.h"

#include "tests/support/status_assertions.h"
#include "tests/unit/journal/fake_disk.h"

namespace nes::test {
namespace {

// It has room for two parcels of ten rows.
class DroppingOutboxTest : public testing::Test {
 protected:
  DroppingOutboxTest() { Reopen(); }

  void Reopen() {
    journal = Journal::Open(disk).value();
    outbox = Outbox::Open(*journal, "out", {.bytes = 2500, .drops_oldest = true}).value();
  }

  void Commit(Ticks watermark) const {
    outbox->Add({{.bytes = std::string(1000, 'x'), .rows = 10}}, {.watermark = watermark});
    Transaction transaction;
    outbox->Commit(transaction);
    journal->Commit(std::move(transaction));
  }

  void Fill() const {
    for (const Ticks watermark : {1, 2}) Commit(watermark);
    ASSERT_OK(journal->Flush());
  }

  FakeDisk disk;
  std::unique_ptr<Journal> journal;
  std::shared_ptr<Outbox> outbox;
};

TEST_F(DroppingOutboxTest, SparesWhatIsClaimedAndKeepsTheProgress) {
  Fill();
  ASSERT_TRUE(outbox->Claim(1));
  Commit(3);
  ASSERT_OK(journal->Flush());
  const uint64_t bytes = outbox->bytes();
  Reopen();
  EXPECT_EQ(outbox->bytes(), bytes);
  EXPECT_EQ(outbox->shed_rows(), 10);
  EXPECT_EQ(outbox->Read(1)->chunk.rows, 10);
  EXPECT_EQ(outbox->Read(2)->chunk.rows, 0);
  EXPECT_EQ(outbox->Read(2)->progress.watermark, 2);
  EXPECT_EQ(outbox->Read(3)->chunk.rows, 10);
}

TEST_F(DroppingOutboxTest, AParcelIsNeitherReadNorReleasedWhileItIsEmptied) {
  Fill();
  Commit(3);
  EXPECT_FALSE(outbox->Claim(1));
  Transaction release;
  outbox->Release(2, release);
  EXPECT_EQ(outbox->released(), 0);
  ASSERT_OK(journal->Flush());
  EXPECT_TRUE(outbox->Claim(1));
}

}  // namespace
}  // namespace nes::test
