#include "nes-common/simd/scan.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "tests/unit/instruction_sets.h"

namespace nes {
namespace {

TEST(Scan, FindsTheBytesThatAPlainLoopFinds) {
  WithEachInstructionSet([] {
    std::mt19937 random(1);
    for (size_t size = 0; size < 300; ++size) {
      const char wanted = size % 2 == 0 ? '\n' : '\0';
      std::string text(size, 'a');
      std::vector<uint32_t> expected;
      for (size_t index = 0; index < size; ++index) {
        if (random() % (1 + (size % 9)) != 0) continue;
        text[index] = wanted;
        expected.push_back(index);
      }
      std::vector<uint32_t> positions(size + kIndexSlack);
      positions.resize(ListBytes(text, wanted, positions.data()));
      EXPECT_EQ(positions, expected);
      EXPECT_EQ(CountBytes(text, wanted), expected.size());
    }
  });
}

TEST(Scan, SeesAByteBeyondAsciiAnywhereWithinTheText) {
  WithEachInstructionSet([] {
    for (size_t position = 0; position < 150; ++position) {
      std::string text(150, '\x7F');
      text[position] = '\x80';
      EXPECT_FALSE(IsAscii(text));
      EXPECT_TRUE(IsAscii({text.data(), position}));
    }
  });
}

TEST(Scan, FindsATextWhereTheStandardLibraryDoes) {
  WithEachInstructionSet([] {
    std::mt19937 random(3);
    for (int round = 0; round < 5000; ++round) {
      const size_t size = random() % 200;
      std::string padded(size + kTextPadding, 'a');
      for (char& character : padded) character = "ab"[random() % 2];
      const std::string wanted = padded.substr(random() % (size + 1), random() % 12);
      ASSERT_EQ(FindText({padded.data(), size}, wanted), padded.substr(0, size).find(wanted));
    }
  });
}

TEST(Scan, FindsTheExtremes) {
  WithEachInstructionSet([] {
    std::mt19937_64 random(2);
    for (std::vector<int64_t> values; values.size() < 70;) {
      values.push_back(static_cast<int64_t>(random()));
      EXPECT_EQ(FindExtremes(values).least, std::ranges::min(values));
      EXPECT_EQ(FindExtremes(values).greatest, std::ranges::max(values));
    }
  });
}

}  // namespace
}  // namespace nes
