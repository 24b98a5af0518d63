#include "nes-common/conversion/print_value.h"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <type_traits>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

#include "nes-common/conversion/json_printer.h"
#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

// Enough for any integer, and for a float in the notation that AppendShortest picks.
constexpr size_t kLongestNumber = 40;

template <typename Number, typename... Notation>
void AppendNumber(Number number, std::string& output, Notation... notation) {
  std::array<char, kLongestNumber> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), number, notation...).ptr;
  output.append(buffer.data(), end - buffer.data());
}

template <typename Float>
void AppendShortest(Float value, std::string& output) {
  if (std::isnan(value)) {
    output += "nan";  // Whatever its sign bit.
    return;
  }
  const Float magnitude = std::abs(value);
  if (magnitude >= static_cast<Float>(1e16) ||
      (magnitude < static_cast<Float>(1e-4) && magnitude != 0)) {
    AppendNumber(value, output, std::chars_format::scientific);
    return;
  }
  AppendNumber(value, output, std::chars_format::fixed);
  if (value == std::trunc(value)) output += ".0";
}

void AppendSixDecimals(double value, std::string& output) {
  if (!std::isfinite(value)) {
    AppendShortest(value, output);
    return;
  }
  absl::StrAppendFormat(&output, "%.6f", value);
  while (output.back() == '0' && !absl::EndsWith(output, ".0")) output.pop_back();
}

// Appends `prefix`, then `number` with leading zeros.
void AppendField(char prefix, int64_t number, size_t digits, std::string& output) {
  output += prefix;
  output.append(digits, '0');
  for (auto digit = output.rbegin(); number != 0; number /= 10) {
    *digit++ = static_cast<char>('0' + (number % 10));
  }
}

void AppendFraction(int64_t microseconds, std::string& output) {
  if (microseconds % 1000 != 0) {
    AppendField('.', microseconds, 6, output);
  } else if (microseconds != 0) {
    AppendField('.', microseconds / 1000, 3, output);
  }
}

template <typename Stored, FloatStyle Style>
void PrintStored(const ColumnData& column, size_t row, std::string& output) {
  const Stored value = column.As<Stored>()[row];
  if constexpr (std::is_same_v<Stored, Text>) {
    output.append(value.data, value.size);
  } else if constexpr (std::is_integral_v<Stored>) {
    AppendNumber(value, output);
  } else if constexpr (Style == FloatStyle::kShortest) {
    AppendShortest(value, output);
  } else {
    AppendSixDecimals(value, output);
  }
}

void PrintBoolean(const ColumnData& column, size_t row, std::string& output) {
  output += column.As<uint8_t>()[row] != 0 ? "true" : "false";
}

void PrintCharacter(const ColumnData& column, size_t row, std::string& output) {
  output += column.As<char>()[row];
}

void PrintTimestamp(const ColumnData& column, size_t row, std::string& output) {
  AppendTimestamp(column.As<int64_t>()[row], output);
}

void PrintInterval(const ColumnData& column, size_t row, std::string& output) {
  AppendInterval(column.As<int64_t>()[row], output);
}

}  // namespace

void AppendFloat(float value, std::string& output) { AppendShortest(value, output); }

void AppendFloat(double value, std::string& output) { AppendShortest(value, output); }

void AppendTimestamp(int64_t microseconds, std::string& output) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(microseconds)};
  constexpr chrono::sys_days kFirstDay = chrono::year(1000) / 1 / 1;
  constexpr chrono::sys_days kLastDay = chrono::year(9999) / 12 / 31;
  if (time < kFirstDay || time >= kLastDay) [[unlikely]] {
    output += absl::FormatTime("%E4Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMicros(microseconds),
                               absl::UTCTimeZone());
    return;
  }
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  AppendNumber(static_cast<int>(date.year()), output);
  AppendField('-', static_cast<unsigned>(date.month()), 2, output);
  AppendField('-', static_cast<unsigned>(date.day()), 2, output);
  AppendField('T', clock.hours().count(), 2, output);
  AppendField(':', clock.minutes().count(), 2, output);
  AppendField(':', clock.seconds().count(), 2, output);
  AppendFraction(clock.subseconds().count(), output);
  output += 'Z';
}

void AppendInterval(int64_t microseconds, std::string& output) {
  if (microseconds < 0) output += '-';
  const int64_t seconds = std::abs(microseconds / 1'000'000);
  absl::StrAppendFormat(&output, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
  AppendFraction(std::abs(microseconds % 1'000'000), output);
}

ValuePrinter PrinterFor(Type type, FloatStyle style) {
  if (IsArray(type)) return ArrayPrinterFor(ElementOf(type), style);
  if (type == Type::kBoolean) return PrintBoolean;
  if (type == Type::kChar) return PrintCharacter;
  if (type == Type::kTimestamp) return PrintTimestamp;
  if (type == Type::kInterval) return PrintInterval;
  return DispatchOnStorage(type, [&]<typename Stored>() -> ValuePrinter {
    if (style == FloatStyle::kShortest) return PrintStored<Stored, FloatStyle::kShortest>;
    return PrintStored<Stored, FloatStyle::kSixDecimals>;
  });
}

}  // namespace nes
