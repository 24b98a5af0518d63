#include "nes-connectors/csv/separator_index.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "nes-common/simd/scan.h"
#include "tests/unit/instruction_sets.h"

namespace nes {
namespace {

// Orderly, except that `stray` characters are then put in anywhere.
std::string RandomCsv(std::mt19937& random, size_t fields, size_t stray) {
  const std::vector<std::string> values = {
      "", "a", "12.5", R"("")", R"("a,b")", "\"a\nb\"", R"("""a"",""")", std::string(70, 'x')};
  const std::vector<std::string> ends = {",", ",", ",", "\n", "\r\n"};
  std::string text;
  for (size_t field = 0; field < fields; ++field) {
    text += values[random() % values.size()];
    text += ends[random() % ends.size()];
  }
  for (; stray > 0; --stray) text.insert(random() % (text.size() + 1), 1, "\"\"\r ,"[random() % 5]);
  return text;
}

std::vector<uint32_t> FindSeparatorsSlowly(const std::string& text) {
  std::string masked = text;
  QuotedFields quoted(text, {});
  while (const std::optional<QuotedField> field = quoted.Next()) {
    masked.replace(field->open, field->end - field->open, field->end - field->open, '_');
  }
  std::vector<uint32_t> positions;
  for (size_t index = 0; index < text.size(); ++index) {
    if (masked[index] == ',' || masked[index] == '\n') positions.push_back(index);
  }
  return positions;
}

// Returns whether the index took the text on.
bool ExpectSameAsFieldByField(const std::string& text) {
  const std::string padded = text + R"(,","",",)";
  const absl::string_view bytes(padded.data(), text.size());
  if (const std::optional<size_t> size = MeasureOrderlyRecords(bytes, {})) {
    EXPECT_EQ(*size, MeasureCsvRecords(text, {})) << text;
  }
  std::vector<uint32_t> positions(text.size() + kIndexSlack);
  const std::optional<SeparatorCounts> counts = IndexSeparators(bytes, {}, positions.data());
  if (!counts) return false;
  positions.resize(counts->separators);
  EXPECT_EQ(positions, FindSeparatorsSlowly(text)) << text;
  const auto ends_record = [&](uint32_t position) {
    return text[position] == '\n';
  };
  EXPECT_EQ(counts->record_ends, std::ranges::count_if(positions, ends_record));
  EXPECT_EQ(counts->terminators, std::ranges::count(text, '\n'));
  EXPECT_EQ(counts->has_quotes, text.find('"') != std::string::npos);
  return true;
}

TEST(SeparatorIndex, TakesOnAllOrderlyQuoting) {
  WithEachInstructionSet([] {
    std::mt19937 random(8);
    EXPECT_TRUE(ExpectSameAsFieldByField(std::string(130, ',')));
    for (int round = 0; round < 500; ++round) {
      ASSERT_TRUE(ExpectSameAsFieldByField(RandomCsv(random, round % 50, /*stray=*/0)));
    }
  });
}

TEST(SeparatorIndex, IsRightOrDeclinesWhereverTextIsCutOrQuotesStray) {
  WithEachInstructionSet([] {
    std::mt19937 random(9);
    for (int round = 0; round < 3000; ++round) {
      const std::string text = RandomCsv(random, round % 30, round % 3);
      ExpectSameAsFieldByField(text);
      ExpectSameAsFieldByField(text.substr(0, random() % (text.size() + 1)));
    }
  });
}

}  // namespace
}  // namespace nes
