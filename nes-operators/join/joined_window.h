#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "nes-operators/join/join_layout.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// Pairs of rows, by their positions on each side. A side without positions stands for NULLs.
struct Pairs {
  std::array<uint32_t*, 2> rows{};
  size_t size = 0;
};

// Rows from both sides of one closed window, and what can be done with pairs of them. Columns are
// gathered only when something reads them. Safe for concurrent use.
struct JoinedWindow {
  const JoinLayout& layout;
  const Transform* rest;  // Null if the keys are the whole condition.
  Period period;
  std::array<const RowBuffer*, 2> rows{};  // By side.

  // Leaves the pairs that meet the join's condition. REQUIRES: none has a NULL key.
  absl::Status KeepMatches(Pairs& pairs, Arena& arena) const;

  // Passes the pairs on as rows of the join's output.
  absl::Status Emit(const Pairs& pairs, Arena& arena, Task::Pipeline pipeline) const;
};

}  // namespace nes
