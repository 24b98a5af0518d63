#include "nes-common/conversion/printing/write_scalar.h"

#include <array>
#include <charconv>
#include <cmath>
#include <random>
#include <string>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace nes {
namespace {

template <typename Number>
std::string Written(Number number) {
  std::array<char, kScalarRoom> room{};
  if constexpr (std::is_integral_v<Number>) {
    return {room.data(), WriteInteger(number, room.data())};
  } else {
    return {room.data(), WriteFloat(number, room.data())};
  }
}

template <typename Float>
void ExpectSameAsTheStandardLibrary(Float value) {
  std::array<char, kScalarRoom> room{};
  const auto [end, error] =
      std::to_chars(room.begin(), room.end(), value, std::chars_format::fixed);
  std::string expected(room.data(), end);
  if (!absl::StrContains(expected, '.')) expected += ".0";
  ASSERT_EQ(Written(value), expected);
}

TEST(WriteScalar, IntegersOfEveryLength) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 50'000; ++round) {
    const uint64_t bits = random() >> (round % 64);
    ASSERT_EQ(Written(bits), std::to_string(bits));
    ASSERT_EQ(Written(static_cast<int64_t>(~bits)), std::to_string(static_cast<int64_t>(~bits)));
  }
  for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
    EXPECT_EQ(Written(power), std::to_string(power));
    EXPECT_EQ(Written(power - 1), std::to_string(power - 1));
  }
  EXPECT_EQ(Written(INT64_MIN), "-9223372036854775808");
}

TEST(WriteScalar, FloatsWithTheFewestDigits) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> exponent(-3.9, 15.9);
  for (int round = 0; round < 50'000; ++round) {
    const double any = std::pow(10, exponent(random));
    const double value = round % 2 == 0 ? -any : std::round(any * 100) / 100;
    ExpectSameAsTheStandardLibrary(value);
    ExpectSameAsTheStandardLibrary(static_cast<float>(value));
  }
}

TEST(WriteScalar, FloatsAtTheEndsOfTheirRange) {
  EXPECT_EQ(Written(-0.0), "-0.0");
  EXPECT_EQ(Written(0.0001), "0.0001");
  EXPECT_EQ(Written(0.00009), "9e-05");
  EXPECT_EQ(Written(1e16), "1e+16");
  EXPECT_EQ(Written(-HUGE_VAL), "-inf");
  EXPECT_EQ(Written(-std::nan("")), "nan");
}

}  // namespace
}  // namespace nes
