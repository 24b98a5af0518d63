// The loops behind Records::Convert, for a format whose fields are text. `field_of(record)` returns
// a Text, and is inlined into a loop of its own for each type.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "nes-common/conversion/parse_value.h"
#include "nes-common/data/batch.h"
#include "nes-common/simd/numerals.h"

namespace nes {
namespace convert_internal {

template <typename Stored>
void LeaveUnread(uint32_t record, bool is_empty, ColumnData output, std::vector<uint32_t>& unread) {
  output.As<Stored>()[record] = Stored();
  if (is_empty && output.validity != nullptr) {
    output.SetNull(record);
  } else {
    unread.push_back(record);
  }
}

// Returns whether all were read.
template <typename Number>
bool ReadInto(Numerals& numerals, NumeralRules rules, Selection records, Number* values) {
  constexpr bool kIsFloat = std::is_floating_point_v<Number>;
  bool has_all = false;
  if constexpr (kIsFloat) {
    has_all = numerals.ReadDecimals(records.size, rules);
  } else {
    using Limits = std::numeric_limits<Number>;
    has_all = numerals.ReadIntegers(records.size, rules, int64_t{Limits::min()},
                                    std::min<uint64_t>(Limits::max(), INT64_MAX));
  }
  const auto value_at = [&](size_t index) {
    using Wide = std::conditional_t<kIsFloat, double, int64_t>;
    return static_cast<Number>(std::bit_cast<Wide>(numerals.values[index]));
  };
  if (records.is_unbroken()) {
    Number* const first = values + records.rows[0];
    for (size_t index = 0; index < records.size; ++index) first[index] = value_at(index);
  } else {
    for (size_t index = 0; index < records.size; ++index)
      values[records.rows[index]] = value_at(index);
  }
  return has_all;
}

template <typename Number, typename FieldOf>
void ConvertPiece(NumeralRules rules, FieldOf field_of, Selection records, ColumnData output,
                  std::vector<uint32_t>& unread) {
  Numerals numerals;
  for (size_t index = 0; index < records.size; ++index) {
    numerals.Set(index, field_of(records.rows[index]));
  }
  if (ReadInto(numerals, rules, records, output.As<Number>())) return;
  // Listed without a branch, which scattered NULLs would mispredict.
  std::array<uint32_t, Numerals::kCapacity> left;
  size_t count = 0;
  for (size_t index = 0; index < records.size; ++index) {
    left[count] = index;
    count += numerals.values[index] == Numerals::kUnread ? 1 : 0;
  }
  for (const uint32_t index : absl::MakeSpan(left.data(), count)) {
    LeaveUnread<Number>(records.rows[index], numerals.sizes[index] == 0, output, unread);
  }
}

}  // namespace convert_internal

// In both, an empty field is NULL where the column allows that.

// Reads only what Numerals does. REQUIRES: `type` is that of a number.
template <typename FieldOf>
void ConvertNumerals(Type type, NumeralRules rules, FieldOf field_of, Selection records,
                     ColumnData output, std::vector<uint32_t>& unread) {
  DispatchOnStorage(type, [&]<typename Stored>() {
    if constexpr (std::is_arithmetic_v<Stored>) {
      for (size_t first = 0; first < records.size; first += Numerals::kCapacity) {
        const Selection piece{.rows = records.rows + first,
                              .size = std::min(Numerals::kCapacity, records.size - first)};
        convert_internal::ConvertPiece<Stored>(rules, field_of, piece, output, unread);
      }
    }
  });
}

// Reads what DispatchOnParser does. Text is never unread or NULL here: only the format knows how it
// spells a NULL one.
template <typename FieldOf>
void ConvertFields(Type type, FieldOf field_of, Selection records, ColumnData output,
                   std::vector<uint32_t>& unread) {
  const auto convert = [=, &unread]<typename Stored>(auto parse) {
    // Local copies, which the compiler can keep in registers across the stores.
    const FieldOf local_field_of = field_of;
    Stored* const values = output.As<Stored>();
    for (const uint32_t record : records) {
      const Text field = local_field_of(record);
      if (!parse(field, values[record])) [[unlikely]] {
        convert_internal::LeaveUnread<Stored>(record, field.size == 0, output, unread);
      }
    }
  };
  if (type == Type::kTimestamp) return convert.template operator()<int64_t>(TimestampParser());
  DispatchOnParser(type, convert);
}

}  // namespace nes
