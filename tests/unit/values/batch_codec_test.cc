#include "nes-common/data/batch_codec.h"

#include "gtest/gtest.h"

#include "tests/support/status_assertions.h"

namespace nes {
namespace {

const Schema kSchema = {{.name = {"n"}, .type = Type::kInt16, .nullable = true},
                        {.name = {"word"}, .type = Type::kText}};

// Two rows, (258, 'hi') and (NULL, ''), as docs/protocols.md lays them out.
const std::string kEncoded(
    "\2\0\0\0"
    "\xFD"
    "\2\1\0\0"
    "\2\0\0\0"
    "\0\0\0\0"
    "hi",
    19);

TEST(BatchCodec, ReadsAndWritesTheDocumentedLayout) {
  Arena arena;
  std::string again;
  ASSERT_OK(DecodeBatches(kSchema, kEncoded + kEncoded, arena, [&](const Batch& batch) {
    EXPECT_EQ(batch.size, 2);
    EXPECT_EQ(batch.columns[0].As<int16_t>()[0], 258);
    EXPECT_FALSE(batch.columns[0].IsNull(0));
    EXPECT_TRUE(batch.columns[0].IsNull(1));
    EXPECT_EQ(batch.columns[1].As<Text>()[0].view(), "hi");
    EncodeBatch(kSchema, batch, again);
    return absl::OkStatus();
  }));
  EXPECT_EQ(again, kEncoded + kEncoded);
}

TEST(BatchCodec, RefusesBytesThatAreCutShortOrClaimTooMuch) {
  std::vector<std::string> malformed;
  for (size_t size = 1; size < kEncoded.size(); ++size)
    malformed.push_back(kEncoded.substr(0, size));
  for (const size_t count_byte : {0, 3, 9, 12, 16}) {
    malformed.push_back(kEncoded);
    malformed.back()[count_byte] = '\xFF';
  }
  Arena arena;
  for (const std::string& bytes : malformed) {
    const absl::Status status =
        DecodeBatches(kSchema, bytes, arena, [](const Batch&) { return absl::OkStatus(); });
    EXPECT_TRUE(absl::IsDataLoss(status)) << testing::PrintToString(bytes);
  }
}

}  // namespace
}  // namespace nes
