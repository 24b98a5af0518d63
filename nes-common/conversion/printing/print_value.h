// From values to text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"

#include "nes-common/data/batch.h"
#include "nes-common/data/type.h"

namespace nes {

// See write_scalar.h.
void AppendFloat(float value, std::string& output);
void AppendFloat(double value, std::string& output);
void AppendTimestamp(int64_t microseconds, std::string& output);

// [-]hh:mm:ss, with as many hours as it takes and a fraction as for a timestamp.
void AppendInterval(int64_t microseconds, std::string& output);

enum class FloatStyle : uint8_t {
  kShortest,
  kSixDecimals,  // As upstream prints them: rounded, less trailing zeros.
};

// Appends the value in `row`, without quotes; an array as a JSON array.
// REQUIRES: it is not NULL.
using ValuePrinter = void (*)(const ColumnData& column, size_t row, std::string& output);

ValuePrinter PrinterFor(Type type, FloatStyle style = FloatStyle::kShortest);

// These fill `texts` with the values from row `first` on. A NULL gives some text that means
// nothing. REQUIRES: `texts` is not empty.

// Like PrinterFor, and faster.
void PrintColumn(Type type, FloatStyle style, const ColumnData& column, size_t first,
                 absl::Span<Text> texts, Arena& arena);

// `print` appends the value in a row.
void PrintEach(absl::FunctionRef<void(size_t, std::string&)> print, const ColumnData& column,
               size_t first, absl::Span<Text> texts, Arena& arena);

}  // namespace nes
