#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "nes-operators/join/join_layout.h"
#include "nes-operators/join/pairs.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// Rows from both sides of one closed window, and what can be done with pairs of them. Safe for
// concurrent use.
struct JoinedWindow {
  const JoinLayout& layout;
  const Transform* rest;  // Null if the keys are the whole condition.
  Period period;
  std::array<const RowBuffer*, 2> rows{};  // By side.

  PairedRows paired() const;

  // Passes the pairs on as rows of the join's output.
  absl::Status Emit(const Pairs& pairs, Arena& arena, Task::Pipeline pipeline) const;
};

}  // namespace nes
