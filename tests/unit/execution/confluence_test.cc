#include "nes-runtime/dataflow/confluence.h"

#include <numeric>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace nes {
namespace {

constexpr uint64_t kMany = Confluence::kLongestLead + 1;
constexpr absl::Duration kTick = absl::Milliseconds(1);

class ConfluenceTest : public testing::Test {
 protected:
  Confluence confluence;
  const size_t one = confluence.AddInput();
  const size_t other = confluence.AddInput();
};

TEST_F(ConfluenceTest, PausesAnInputOnlyForTheRowsThatAreAhead) {
  confluence.Note(other, {.watermark = 10}, 1);
  confluence.Note(one, {.watermark = 20}, kMany - 1);
  EXPECT_FALSE(confluence.IsFarAhead(one));
  confluence.Note(one, {.watermark = 30}, 1);
  EXPECT_TRUE(confluence.IsFarAhead(one));
  confluence.Note(other, {.watermark = 20}, 1);
  EXPECT_FALSE(confluence.IsFarAhead(one));
}

TEST_F(ConfluenceTest, NeverPausesTheInputThatIsFurthestBehind) {
  confluence.Note(one, {.watermark = 20}, kMany);
  confluence.Note(other, {.watermark = 20}, kMany);
  EXPECT_FALSE(confluence.IsFarAhead(one));
  EXPECT_FALSE(confluence.IsFarAhead(other));
  confluence.Note(other, {.watermark = 21}, kMany);
  EXPECT_FALSE(confluence.IsFarAhead(one));
  EXPECT_TRUE(confluence.IsFarAhead(other));
}

TEST_F(ConfluenceTest, AnIdleInputNeitherHoldsBackNorPausesAnother) {
  confluence.Note(one, {.watermark = 20}, kMany);
  confluence.Note(other, {.watermark = 10, .silence = absl::Hours(1)}, 0);
  EXPECT_FALSE(confluence.IsFarAhead(one));
  EXPECT_EQ(confluence.merged().Time(kTick), 20);
}

TEST_F(ConfluenceTest, TimeRunsOnFromTheLastRowOfAnyInput) {
  confluence.Note(one, {.watermark = 20, .silence = absl::Hours(1)}, 0);
  confluence.Note(other, {.watermark = 10, .silence = absl::Milliseconds(5)}, 0);
  EXPECT_EQ(confluence.merged().Time(kTick), 25);
}

TEST_F(ConfluenceTest, AnInputThatHasRunOutDoesNotEndTimeForAnIdleOne) {
  confluence.Note(one, {.watermark = kEndOfTime, .ended = true, .last_watermark = 20}, 0);
  confluence.Note(other, {.silence = absl::Milliseconds(5)}, 0);
  EXPECT_EQ(confluence.merged().Time(kTick), 25);
  EXPECT_FALSE(confluence.merged().ended);
}

TEST(Confluence, MergesAnyNumberOfInputsAsOneByOne) {
  std::mt19937 random(1);
  for (size_t count = 1; count < 20; ++count) {
    Confluence confluence;
    std::vector<Progress> inputs(count);
    for (size_t input = 0; input < count; ++input) confluence.AddInput();
    for (Ticks round = 0; round < 200; ++round) {
      const size_t input = random() % count;
      inputs[input] = {.watermark = round + static_cast<Ticks>(random() % 9)};
      if (random() % 2 == 0) inputs[input].silence = absl::Seconds(random() % 9);
      confluence.Note(input, inputs[input], kMany);
      ASSERT_EQ(confluence.merged(),
                std::accumulate(inputs.begin(), inputs.end(), Progress::OfNothing(), Merge));
      for (size_t each = 0; each < count; ++each) {
        if (inputs[each].watermark > confluence.merged().watermark) continue;
        ASSERT_FALSE(confluence.IsFarAhead(each));
      }
    }
  }
}

}  // namespace
}  // namespace nes
