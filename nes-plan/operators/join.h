#pragma once

#include <array>
#include <cstddef>

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"
#include "nes-plan/expression.h"

namespace nes::plan {

// The pairs of a left and a right row that share a window and meet the condition, once for each
// such window. It yields `start`, `end`, the left columns and the right ones.
struct Join {
  static constexpr size_t kLeft = 0;
  static constexpr size_t kRight = 1;
  static constexpr size_t kBoundColumns = 2;

  Window window;
  std::array<size_t, 2> time_columns{};  // By side.
  // By side: whether a row without a partner comes out too, beside NULLs.
  std::array<bool, 2> keeps_unmatched{};
  Expression condition;  // Over PairSchema.
  Bound promises = Bound::kStart;

  static Schema PairSchema(const Schema& left, const Schema& right);
  Schema Output(const Schema& left, const Schema& right) const;
  bool Suits(const Schema& left, const Schema& right) const;
};

}  // namespace nes::plan
