#include "nes-common/conversion/printing/print_value.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

#include "nes-common/conversion/printing/json_printer.h"
#include "nes-common/conversion/printing/write_scalar.h"
#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

template <typename Number>
char* WriteNumber(Number number, char* output) {
  if constexpr (std::is_floating_point_v<Number>) {
    return WriteFloat(number, output);
  } else {
    return WriteInteger(std::conditional_t<std::is_signed_v<Number>, int64_t, uint64_t>{number},
                        output);
  }
}

template <typename Value>
void AppendWritten(char* (*write)(Value, char*), Value value, std::string& output) {
  std::array<char, kScalarRoom> buffer;
  output.append(buffer.data(), write(value, buffer.data()) - buffer.data());
}

void AppendSixDecimals(double value, std::string& output) {
  if (!std::isfinite(value)) {
    AppendFloat(value, output);
    return;
  }
  absl::StrAppendFormat(&output, "%.6f", value);
  while (output.back() == '0' && !absl::EndsWith(output, ".0")) output.pop_back();
}

template <typename Stored, FloatStyle Style>
void PrintStored(const ColumnData& column, size_t row, std::string& output) {
  const Stored value = column.As<Stored>()[row];
  if constexpr (std::is_same_v<Stored, Text>) {
    output.append(value.data, value.size);
  } else if constexpr (std::is_integral_v<Stored> || Style == FloatStyle::kShortest) {
    AppendWritten(WriteNumber<Stored>, value, output);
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

// Windows' bounds repeat from row to row, and are written once.
template <auto Write, typename Stored>
void WriteEach(const Stored* values, absl::Span<Text> texts, Arena& arena) {
  char* next = arena.Allocate<char>(texts.size() * kScalarRoom);
  const bool is_constant =
      std::memcmp(values, values + 1, (texts.size() - 1) * sizeof(Stored)) == 0;
  for (Text& text : is_constant ? texts.first(1) : texts) {
    char* const begin = std::exchange(next, Write(*values++, next));
    text = {.data = begin, .size = static_cast<size_t>(next - begin)};
  }
  if (is_constant) std::ranges::fill(texts, texts[0]);
}

}  // namespace

void AppendFloat(float value, std::string& output) { AppendWritten(WriteFloat, value, output); }

void AppendFloat(double value, std::string& output) { AppendWritten(WriteFloat, value, output); }

void AppendTimestamp(int64_t microseconds, std::string& output) {
  AppendWritten(WriteTimestamp, microseconds, output);
}

void AppendInterval(int64_t microseconds, std::string& output) {
  if (microseconds < 0) output += '-';
  const int64_t seconds = std::abs(microseconds / 1'000'000);
  absl::StrAppendFormat(&output, "%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
  AppendWritten<uint32_t>(WriteFraction, std::abs(microseconds % 1'000'000), output);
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

void PrintEach(absl::FunctionRef<void(size_t, std::string&)> print, const ColumnData& column,
               size_t first, absl::Span<Text> texts, Arena& arena) {
  std::string printed;
  for (size_t index = 0; index < texts.size(); ++index) {
    printed.clear();
    if (!column.IsNull(first + index)) print(first + index, printed);
    texts[index] = arena.Copy(printed);
  }
}

void PrintColumn(Type type, FloatStyle style, const ColumnData& column, size_t first,
                 absl::Span<Text> texts, Arena& arena) {
  if (type == Type::kTimestamp) {
    WriteEach<WriteTimestamp>(column.As<int64_t>() + first, texts, arena);
  } else if (IsInteger(type) || (IsFloat(type) && style == FloatStyle::kShortest)) {
    DispatchOnStorage(type, [&]<typename Stored>() {
      if constexpr (std::is_arithmetic_v<Stored>)
        WriteEach<WriteNumber<Stored>>(column.As<Stored>() + first, texts, arena);
    });
  } else if (IsStoredAsText(type) && !IsArray(type)) {
    std::copy_n(column.As<Text>() + first, texts.size(), texts.begin());
  } else {
    PrintEach(std::bind_front(PrinterFor(type, style), column), column, first, texts, arena);
  }
}

}  // namespace nes
