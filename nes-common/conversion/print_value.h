// From values to text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "nes-common/data/batch.h"
#include "nes-common/data/type.h"

namespace nes {

// The shortest text that reads back exactly, with at least one decimal: 49.0, 0.1, 1e+20, nan.
void AppendFloat(float value, std::string& output);
void AppendFloat(double value, std::string& output);

// 2026-03-01T10:00:00Z, with a fraction of three or six digits only if there is one.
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

}  // namespace nes
