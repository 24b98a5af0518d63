#pragma once

#include "nes-plan/plan.h"
#include "nes-sql/binder/term_binder.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// Gives `rows` a watermark for `time`, and columns for that, for their position and for the keys.
// Its present columns stay where they are.
absl::StatusOr<plan::KeyedOrder> PutInOrder(Plan& rows, const Expression& time,
                                            absl::Span<const Expression> keys,
                                            const Window& window);

// `length` in the window's ticks, of which it must have at least `least`. `clause` is for the
// error.
absl::StatusOr<Ticks> BindLength(const Length& length, const Window& window,
                                 absl::string_view clause, Ticks least);

}  // namespace nes::sql
