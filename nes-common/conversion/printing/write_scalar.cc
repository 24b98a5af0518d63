#include "nes-common/conversion/printing/write_scalar.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>

#include "absl/time/time.h"
#include "dragonbox/dragonbox.h"

namespace nes {
namespace {

constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kZeros = 0x3030303030303030;

void StoreWord(uint64_t word, char* output) { std::memcpy(output, &word, sizeof(word)); }

char* WriteText(absl::string_view text, char* output) {
  return std::ranges::copy(text, output).out;
}

// The eight digits of `number`, the first in the lowest byte. Each step splits all lanes at once,
// by multiplying with the reciprocal of 100, and then of 10.
uint64_t SplitDigits(uint32_t number) {
  const uint64_t fours = (number / 10'000) | (uint64_t{number % 10'000} << 32);
  const uint64_t hundreds = ((fours * 10'486) >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | ((fours - (100 * hundreds)) << 16);
  const uint64_t tens = ((twos * 103) >> 10) & 0x000F000F000F000F;
  return tens | ((twos - (10 * tens)) << 8);
}

// The last `count` of its eight digits.
char* WriteDigits(uint32_t number, int count, char* output) {
  StoreWord((SplitDigits(number) | kZeros) >> (8 * (8 - count)), output);
  return output + count;
}

char* WriteWithoutZeros(uint32_t number, char* output) {
  const uint64_t digits = SplitDigits(number);
  const int zeros = std::countr_zero(digits | (uint64_t{1} << 56)) / 8;
  StoreWord((digits | kZeros) >> (8 * zeros), output);
  return output + 8 - zeros;
}

// REQUIRES: 0.0001 <= magnitude, and it is no whole number.
template <typename Float>
char* WriteWithDecimals(Float magnitude, char* output) {
  const auto decimal = jkj::dragonbox::to_decimal(magnitude, jkj::dragonbox::policy::sign::ignore);
  const uint64_t digits = decimal.significand;
  const int decimals = -decimal.exponent;
  if (magnitude < 1) {
    // Writing them once tells how many zeros go before them.
    const ptrdiff_t zeros = decimals - (WriteInteger(digits, output) - output);
    WriteText("0.000", output);
    return WriteInteger(digits, output + 2 + zeros);
  }
  constexpr size_t kMostDecimals = 16;
  char* const point = WriteInteger(digits, output) - decimals;
  std::memmove(point + 1, point, kMostDecimals);
  *point = '.';
  return point + 1 + decimals;
}

template <typename Float>
char* WriteShortest(Float value, char* output) {
  if (std::isnan(value)) return WriteText("nan", output);  // Whatever its sign bit.
  const Float magnitude = std::abs(value);
  if (magnitude >= static_cast<Float>(1e16) ||
      (magnitude < static_cast<Float>(1e-4) && magnitude != 0)) {
    return std::to_chars(output, output + kScalarRoom, value, std::chars_format::scientific).ptr;
  }
  *output = '-';
  output += std::signbit(value) ? 1 : 0;
  const auto whole = static_cast<int64_t>(magnitude);
  if (static_cast<Float>(whole) != magnitude) return WriteWithDecimals(magnitude, output);
  return WriteText(".0", WriteInteger(static_cast<uint64_t>(whole), output));
}

// Three numbers of two digits, such as 10:30:00.
char* WriteTriple(uint32_t first, uint32_t second, uint32_t third, char separator, char* output) {
  StoreWord(SplitDigits((first * 1'000'000) + (second * 1000) + third) | kZeros, output);
  output[2] = output[5] = separator;
  return output + 8;
}

}  // namespace

char* WriteInteger(uint64_t value, char* output) {
  if (value < kEightDigits) return WriteWithoutZeros(value, output);
  const uint64_t high = value / kEightDigits;
  output = high < kEightDigits ? WriteWithoutZeros(high, output) : WriteInteger(high, output);
  return WriteDigits(value % kEightDigits, 8, output);
}

char* WriteInteger(int64_t value, char* output) {
  *output = '-';
  const auto bits = static_cast<uint64_t>(value);
  return WriteInteger(value < 0 ? 0 - bits : bits, output + (value < 0 ? 1 : 0));
}

char* WriteFloat(float value, char* output) { return WriteShortest(value, output); }

char* WriteFloat(double value, char* output) { return WriteShortest(value, output); }

char* WriteTimestamp(int64_t microseconds, char* output) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(microseconds)};
  constexpr chrono::sys_days kFirstDay = chrono::year(1000) / 1 / 1;
  constexpr chrono::sys_days kLastDay = chrono::year(9999) / 12 / 31;
  if (time < kFirstDay || time >= kLastDay) [[unlikely]] {
    return WriteText(absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMicros(microseconds),
                                      absl::UTCTimeZone()),
                     output);
  }
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  const int year = static_cast<int>(date.year());
  output = WriteDigits(year / 100, 2, output);
  output = WriteTriple(year % 100, unsigned{date.month()}, unsigned{date.day()}, '-', output);
  *output++ = 'T';
  output = WriteTriple(clock.hours().count(), clock.minutes().count(), clock.seconds().count(), ':',
                       output);
  return WriteText("Z", WriteFraction(clock.subseconds().count(), output));
}

char* WriteFraction(uint32_t microseconds, char* output) {
  if (microseconds == 0) return output;
  *output++ = '.';
  return WriteDigits(microseconds, 6, output) - (microseconds % 1000 == 0 ? 3 : 0);
}

}  // namespace nes
