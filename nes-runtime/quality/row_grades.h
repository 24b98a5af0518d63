#pragma once

#include <cstddef>

#include "absl/types/span.h"

#include "nes-plan/quality/utility_curve.h"
#include "nes-runtime/quality/value_profile.h"
#include "nes-runtime/rows.h"

namespace nes {

// The grade of each selected row, by the utility of its value in `column`. NULL and NaN have the
// lowest. It converts the column, which may deselect bad rows.
absl::Span<const ValueProfile::Grade> GradeRows(Rows& rows, size_t column, Type type,
                                                const UtilityCurve& by_value, Arena& arena);

}  // namespace nes
