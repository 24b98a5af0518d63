// From a WINDOW clause to times and windows.
#pragma once

#include <optional>
#include <vector>

#include "nes-plan/plan.h"
#include "nes-sql/binder/term_binder.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// An aggregate's window, with its input.
struct BoundWindow {
  Plan input;
  Expression time;  // Over that.
  Window window;
  std::optional<Runs> runs;
  std::vector<Expression>
      conditions;     // For thresholds: the one that opens a run, and the one that ends it.
  Location location;  // For errors about the time.

  // One window over all of `input`.
  static BoundWindow Whole(Plan input, Location location);
};

// `rows` is the scope of `input`.
absl::StatusOr<BoundWindow> BindWindow(const WindowClause& clause, Plan input, Scope& rows);

// The value of `term` as a TIMESTAMP or a 64-bit integer.
absl::StatusOr<Expression> BindTime(const Term& term, Scope& scope);

// REQUIRES: `clause` is TUMBLING or SLIDING, by time. `time_type` is that of its times.
absl::StatusOr<Window> BindFixedWindow(const WindowClause& clause, Type time_type);

}  // namespace nes::sql
