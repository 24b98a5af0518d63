#include "nes-common/conversion/parse_value.h"

#include <bit>
#include <cstdlib>
#include <random>
#include <regex>

#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "gtest/gtest.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/data/arena.h"
#include "nes-common/data/constant.h"

namespace nes {
namespace {

// Mostly digits, with the characters next to them in ASCII, which word-wise code could confuse.
std::string RandomNumeral(std::mt19937& random, size_t longest) {
  const std::string odd = "..--/:+e \x80\xB0";
  std::string text(random() % (longest + 1), '0');
  for (char& character : text) {
    character = random() % 8 == 0 ? odd[random() % odd.size()] : "0123456789"[random() % 10];
  }
  return text;
}

// The padding holds digits, so a parser that trusts it gives itself away.
Text Padded(const std::string& text, Arena& arena) {
  return {.data = arena.Copy(text + std::string(16, '7')).data, .size = text.size()};
}

template <typename Integer>
void ExpectSameAsWideParser(const std::string& text, Arena& arena) {
  absl::int128 wide = 0;
  const bool is_valid = absl::SimpleAtoi(text, &wide) &&
                        wide >= std::numeric_limits<Integer>::min() &&
                        wide <= std::numeric_limits<Integer>::max();
  Integer value = 0;
  ASSERT_EQ(ParseInteger(Padded(text, arena), value), is_valid) << text;
  if (is_valid) ASSERT_EQ(value, wide) << text;
}

TEST(ParseValue, IntegersAgreeWithAbseil) {
  std::mt19937 random(1);
  Arena arena;
  for (int round = 0; round < 100'000; ++round) {
    const Arena::Scope scope(arena);
    const std::string text = RandomNumeral(random, 21);
    ExpectSameAsWideParser<int8_t>(text, arena);
    ExpectSameAsWideParser<uint32_t>(text, arena);
    ExpectSameAsWideParser<int64_t>(text, arena);
    ExpectSameAsWideParser<uint64_t>(text, arena);
  }
}

TEST(ParseValue, IntegersReachTheirLimitsAndNoFurther) {
  Arena arena;
  for (const char* text :
       {"-128", "-129", "127", "128", "-0", "-9223372036854775808", "-9223372036854775809",
        "18446744073709551615", "18446744073709551616"}) {
    ExpectSameAsWideParser<int8_t>(text, arena);
    ExpectSameAsWideParser<int64_t>(text, arena);
    ExpectSameAsWideParser<uint64_t>(text, arena);
  }
}

TEST(ParseValue, FloatsAgreeWithTheCLibraryBitForBit) {
  const std::regex syntax(R"( *[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)? *)");
  std::mt19937 random(2);
  Arena arena;
  for (int round = 0; round < 100'000; ++round) {
    const Arena::Scope scope(arena);
    const std::string text = RandomNumeral(random, 11);
    const double wide = std::strtod(text.c_str(), nullptr);
    const float narrow = std::strtof(text.c_str(), nullptr);
    const bool is_number = std::regex_match(text, syntax);
    double as_double = 0;
    float as_float = 0;
    ASSERT_EQ(ParseFloat(Padded(text, arena), as_double), is_number && std::isfinite(wide)) << text;
    ASSERT_EQ(ParseFloat(Padded(text, arena), as_float), is_number && std::isfinite(narrow))
        << text;
    if (!is_number || !std::isfinite(narrow)) continue;
    ASSERT_EQ(std::bit_cast<uint64_t>(as_double), std::bit_cast<uint64_t>(wide)) << text;
    ASSERT_EQ(std::bit_cast<uint32_t>(as_float), std::bit_cast<uint32_t>(narrow)) << text;
  }
}

TEST(ParseValue, ReadsBackThePrintedFloats) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 50'000; ++round) {
    const double any = std::bit_cast<double>(random());
    const double value = round % 2 == 0 ? any : static_cast<double>(random() % 1'000'000) / 1000;
    if (std::isnan(value)) continue;
    std::string text;
    AppendFloat(value, text);
    ASSERT_EQ(Constant::Parse(Type::kFloat64, text), Constant::Float(Type::kFloat64, value))
        << text;
  }
}

TEST(ParseValue, TimestampsAgreeWithAbseil) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 20'000; ++round) {
    const int64_t micros =
        static_cast<int64_t>(random() % 300'000'000'000'000'000) - 60'000'000'000'000'000;
    const absl::Time time = absl::FromUnixMicros(micros);
    const auto zone = absl::FixedTimeZone((static_cast<int>(random() % 96) - 48) * 900);
    const std::string local = absl::FormatTime("%E4Y-%m-%d %H:%M:%E*S%Ez", time, zone);
    ASSERT_EQ(Constant::Parse(Type::kTimestamp, local), Constant::Integer(Type::kTimestamp, micros))
        << local;

    std::string printed;
    AppendTimestamp(micros, printed);
    absl::Time read;
    ASSERT_TRUE(absl::ParseTime(absl::RFC3339_full, printed, &read, nullptr)) << printed;
    ASSERT_EQ(read, time) << printed;
  }
}

TEST(ParseValue, ASeriesOfTimestampsReadsAsEachDoesAlone) {
  const std::vector<std::string> starts = {"1970-01-01T", "2024-02-29 ", "2024-02-29T"};
  const std::vector<std::string> ends = {"",        "Z",     ".",           ".5",       ".123Z",
                                         ".123456", "+0100", ".123456789Z", ".25-03:30"};
  std::mt19937 random(5);
  Arena arena;
  TimestampParser parser;
  for (int round = 0; round < 100'000; ++round) {
    const Arena::Scope scope(arena);
    std::string text =
        absl::StrCat(starts[random() % starts.size()], "23:59:50", ends[random() % ends.size()]);
    if (round % 2 == 0) text[random() % text.size()] = "0123469:/-.TZ "[random() % 14];
    int64_t alone = 0;
    int64_t in_series = 0;
    const bool is_valid = ParseTimestamp(Padded(text, arena), alone);
    ASSERT_EQ(parser(Padded(text, arena), in_series), is_valid) << text;
    if (is_valid) ASSERT_EQ(in_series, alone) << text;
  }
}

TEST(ParseValue, RefusesTimestampsThatAreNone) {
  for (const char* text : {"",
                           "2026",
                           "2026-02-29",
                           "2026-13-01",
                           "2026-03-01 24:00:00",
                           "2026-03-01 10",
                           "2026-03-01 10:00:00.",
                           "2026-03-01 10:00:00 PM",
                           "03/04/2026",
                           "2026-03-01T10:00:00+1",
                           "1772359200",
                           "2026-02-29T10:00:00",
                           "2026-00-01T10:00:00",
                           "2026-03-01T10:60:00",
                           "2026-03-01T10:00:61",
                           "2026-03-01X10:00:00",
                           "2026,03-01T10:00:00",
                           "2026-03-01T10;00:00",
                           "2:26-03-01T10:00:00",
                           "2026-03-01T10:00:0"}) {
    EXPECT_EQ(Constant::Parse(Type::kTimestamp, text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace nes
