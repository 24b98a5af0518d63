#include <random>

#include "gtest/gtest.h"
#include "hwy/targets.h"

#include "nes-connectors/csv/separator_index.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/record_cutter.h"
#include "nes-runtime/output/output_format.h"

namespace nes {
namespace {

const Schema kSchema = {{.name = {"left"}, .type = Type::kText, .nullable = true},
                        {.name = {"right"}, .type = Type::kText, .nullable = true}};

std::string RandomText(std::mt19937& random, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& character : text) character = "aab,,\"\"\n\n\r "[random() % 11];
  return text;
}

std::unique_ptr<OutputFormat> MakeWriter() {
  const Options options = Connector::Make(Direction::kSink, "Print", {}).value().options;
  return Registry<OutputFormatFactory>::Find("CSV")->create(options, kSchema);
}

// Reads `bytes` in blocks of `block_size`. Returns its rows written out again, and its bad records.
std::pair<std::string, uint64_t> Rewrite(const std::string& bytes, size_t block_size) {
  const Options options =
      Connector::Make(Direction::kSource, "File", {{"file_path", "a"}}).value().options;
  const auto format = Registry<InputFormatFactory>::Find("CSV")->create(options, kSchema);
  const auto writer = MakeWriter();
  const plan::Source source{.schema = kSchema};
  RecordCutter cutter(*format, /*is_live=*/false);
  Arena arena;
  BlockFaults faults;
  std::string output = writer->Header();
  for (size_t offset = 0; offset < bytes.size(); offset += block_size) {
    const Arena::Scope scope(arena);
    const std::string piece = bytes.substr(offset, block_size);
    Block block{.size = piece.size(),
                .ending = offset + block_size < bytes.size() ? Ending::kMore : Ending::kEnd,
                .read = [&](char* destination) {
                  return piece.copy(destination, piece.size());
                }};
    const Text records = cutter.ReadAndCut(offset / block_size, block, arena).value().records;
    BlockReader reader(*format, source, records, arena, faults);
    Rows rows = Rows::Of(AllocateColumnList(2, reader.size(), arena), arena);
    reader.Load(rows, 0);
    reader.Load(rows, 1);
    writer->Encode(rows.batch, output);
  }
  return {output, faults.bad_records.count};
}

TEST(CsvInput, ReadsBackWhatWasWrittenWhereverItIsCut) {
  std::mt19937 random(6);
  Arena arena;
  for (int round = 0; round < 200; ++round) {
    const Batch batch = AllocateBatch(kSchema, 12, arena);
    for (const ColumnData& column : batch.columns) {
      for (size_t row = 0; row < batch.size; ++row) {
        column.As<Text>()[row] = arena.Copy(RandomText(random, 6));
        if (random() % 5 == 0) column.SetNull(row);
      }
    }
    std::string written = MakeWriter()->Header();
    MakeWriter()->Encode(batch, written);
    for (const size_t block_size : {1, 2, 7, 64, 4096}) {
      ASSERT_EQ(Rewrite(written, block_size), std::pair(written, uint64_t{0})) << block_size;
    }
  }
}

TEST(CsvInput, JudgesAnyBytesAlikeWhereverTheyAreCut) {
  std::mt19937 random(7);
  for (int round = 0; round < 2000; ++round) {
    const std::string bytes = RandomText(random, 80);
    const auto whole = Rewrite(bytes, 4096);
    for (const size_t block_size : {1, 3, 16}) {
      ASSERT_EQ(Rewrite(bytes, block_size), whole) << testing::PrintToString(bytes);
    }
  }
}

void ExpectSameAsAPlainLoop(const std::string& text) {
  std::vector<uint32_t> expected;
  for (size_t index = 0; index < text.size(); ++index) {
    if (text[index] == ',' || text[index] == '\n') expected.push_back(index);
  }
  const std::string padded =
      text + std::string(kTextPadding / 2, ',') + std::string(kTextPadding / 2, '"');
  std::vector<uint32_t> positions(text.size() + kIndexSlack);
  const SeparatorCounts counts =
      IndexSeparators({padded.data(), text.size()}, ',', '\n', positions.data());
  positions.resize(counts.separators);
  EXPECT_EQ(positions, expected);
  EXPECT_EQ(counts.terminators, std::ranges::count(text, '\n'));
  EXPECT_EQ(counts.has_quotes, text.find('"') != std::string::npos);
}

TEST(CsvInput, IndexesAlikeWithEveryInstructionSetOfThisCpu) {
  std::mt19937 random(8);
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    ExpectSameAsAPlainLoop(std::string(130, ','));
    for (int round = 0; round < 300; ++round) ExpectSameAsAPlainLoop(RandomText(random, round));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace nes
