#pragma once

#include <array>

#include "absl/status/status.h"

#include "nes-operators/join/join_layout.h"
#include "nes-runtime/rows.h"

namespace nes {

// Pairs of rows, by their positions on each side. A side without positions stands for NULLs.
struct Pairs {
  std::array<uint32_t*, 2> rows{};
  size_t size = 0;
};

// Rows from both sides of a join. Columns are gathered only when something reads them. Safe for
// concurrent use.
struct PairedRows {
  const PairLayout& layout;
  const Transform* rest;  // Null if the keys are the whole condition.
  std::array<Batch, 2> sides;

  // Leaves the pairs that meet the condition. REQUIRES: none has a NULL key.
  absl::Status KeepMatches(Pairs& pairs, Arena& arena) const;

  // The column at `position` of the pair schema, in the form of `column`.
  ColumnData GatherColumn(const Pairs& pairs, size_t position, const Column& column,
                          Arena& arena) const;
};

}  // namespace nes
