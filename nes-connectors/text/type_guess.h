// Which type a column's values, as text, call for.
#pragma once

#include <cstdint>
#include <string>

#include "nes-common/data/text.h"
#include "nes-common/data/type.h"
#include "nes-common/options.h"
#include "nes-connectors/text/spelling.h"
#include "nes-connectors/text/values/timestamp_reader.h"

namespace nes {

// What one value is, under any decimal mark or order of dates.
enum class ValueKind : uint8_t { kNull, kBoolean, kNumber, kTime, kText };

// Quoted, a word for NULL is text.
ValueKind KindOf(Text value, bool is_quoted, const TimestampReader& timestamps);

// Whether the option time_unit is about the column of that name.
bool HoldsEpochTime(const std::string& name, const Options& options);

// Takes all values of a column that are numbers, and finds the type that holds each exactly.
class NumberGuess {
 public:
  // Without a mark, a value that has a point or a comma may have a fraction.
  explicit NumberGuess(std::optional<char> decimal_mark) : decimal_mark_(decimal_mark) {}

  void Add(Text value);

  // INT64, UINT64, FLOAT64, or else text.
  Type type() const;

 private:
  std::optional<char> decimal_mark_;
  bool fits_signed_ = true;
  bool fits_unsigned_ = true;
  bool fits_float_ = true;
};

// Takes all values of a column, and tells whether they are of one kind.
class KindGuess {
 public:
  void Add(ValueKind kind, Text value);

  // NULL, BOOLEAN, TIMESTAMP, text, or FLOAT64 for any numbers.
  Type type() const;

 private:
  ValueKind kind_ = ValueKind::kNull;
  // A lone letter may as well be a unit or a sex, so T and F count only together.
  bool has_word_ = false;
  std::string letters_;
};

}  // namespace nes
