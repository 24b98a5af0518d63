#include "nes-runtime/quality/row_grades.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "nes-common/data/type_dispatch.h"

namespace nes {

absl::Span<const ValueProfile::Grade> GradeRows(Rows& rows, size_t column, Type type,
                                                const UtilityCurve& by_value, Arena& arena) {
  rows.Require(column);
  const ColumnData data = rows.batch.columns[column];
  const Selection selection = rows.selection;
  auto* grades = arena.Allocate<ValueProfile::Grade>(selection.size);
  std::fill_n(grades, selection.size, 0);
  DispatchOnStorage(type, [&]<typename Stored>() {
    if constexpr (std::is_arithmetic_v<Stored>) {
      for (size_t index = 0; index < selection.size; ++index) {
        const uint32_t row = selection.rows[index];
        const auto value = static_cast<double>(data.As<Stored>()[row]);
        if (!data.IsNull(row) && !std::isnan(value))
          grades[index] = ValueProfile::GradeOf(by_value.At(value));
      }
    }
  });
  return {grades, selection.size};
}

}  // namespace nes
