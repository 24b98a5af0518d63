#include "nes-connectors/csv/separator_index.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace nes {
namespace {

std::string RandomText(std::mt19937& random, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& character : text) character = "aab,,\"\"\n\n\r "[random() % 11];
  return text;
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

TEST(SeparatorIndex, IsAlikeWithEveryInstructionSetOfThisCpu) {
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
