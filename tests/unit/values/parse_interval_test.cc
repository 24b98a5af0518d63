#include "nes-common/conversion/parse_interval.h"

#include <optional>
#include <random>
#include <string>

#include "gtest/gtest.h"

#include "nes-common/conversion/printing/print_value.h"

namespace nes {
namespace {

std::optional<int64_t> Parse(const std::string& text) {
  int64_t microseconds = 0;
  if (!ParseInterval({text.data(), text.size()}, microseconds)) return std::nullopt;
  return microseconds;
}

TEST(ParseInterval, AddsUpItsParts) {
  EXPECT_EQ(Parse(" 1.5 Hours "), 5'400'000'000);
  EXPECT_EQ(Parse("-1min 30s"), -90'000'000);
  EXPECT_EQ(Parse("1 week 0:01"), 604'860'000'000);
}

TEST(ParseInterval, RefusesAnythingElse) {
  for (const char* text : {"", "-", "5", "min", "1 month", "1 min 5", "0:60", "1.5:00", "0:01 min",
                           "1 min -5 sec", "1e3 ms", "106751992 days", "9223372036854775808 us"}) {
    EXPECT_EQ(Parse(text), std::nullopt) << text;
  }
}

TEST(ParseInterval, ReadsWhatIsPrinted) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 10'000; ++round) {
    const int64_t microseconds = static_cast<int64_t>(random()) >> (round % 64);
    std::string text;
    AppendInterval(microseconds, text);
    ASSERT_EQ(Parse(text), microseconds) << text;
  }
}

}  // namespace
}  // namespace nes
