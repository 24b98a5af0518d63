#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"
#include "nes-functions/aggregate_function.h"

namespace nes {

struct AggregateCall {
  const AggregateFunction* function = nullptr;
  Schema arguments;
  Schema state;  // If it is nullable, its columns are NULL together until a value is seen.
  Column result;

  // Checks the call.
  static absl::StatusOr<AggregateCall> Make(absl::string_view function, Schema arguments,
                                            Name result);
};

inline constexpr absl::Duration kLeastEarlyInterval = absl::Milliseconds(10);

// Windows that the rows of each key mark out, taken in time order.

// A row less than `gap` after another joins its session.
struct Sessions {
  Ticks gap = 1;
};

struct RowWindows {
  uint64_t size = 1;
  uint64_t advance = 1;
};

// From a row that opens a run up to one that ends it.
struct Thresholds {
  Ticks least_duration = 0;  // A shorter run does not count.
  bool emits_on_open = false;
};

using Runs = std::variant<Sessions, RowWindows, Thresholds>;

// Aggregates per window and key. Its input and output are positional:
//
//   rows      time, keys..., each call's arguments..., cues...
//   states    a time in the window as INT64, keys..., each call's state...
//   closed    start, end, keys..., each call's state...
//   results   start, end, keys..., each call's result
//
// Whole, it turns rows into results. Split across workers, the partial half turns rows into states
// and the final half states into results. Between them, one that reads and writes states merges.
struct Aggregate {
  Window window;             // Instants if there are runs.
  std::optional<Runs> runs;  // An aggregate with these cannot be split.
  Schema keys;
  std::vector<AggregateCall> calls;
  Bound promises = Bound::kStart;
  bool reads_states = false;
  bool writes_states = false;
  // The last call is a COUNT(*) that has no result. It tells how many rows a late state stands for.
  bool counts_rows = false;
  Type position_type = Type::kUInt64;  // Of the first cue.
  // If set, it tells of open windows so often: a half that writes states sends what it has, and one
  // that closes windows gives their changed groups, for which IS_FINAL() is false. Not with runs.
  std::optional<absl::Duration> early_interval;

  // What runs need to know of a row: its position and, for thresholds, whether it opens a run and
  // whether it ends one.
  Schema Cues() const;

  // The columns of rows after the time.
  Schema RowSchema() const;
  Schema StateSchema() const;
  Schema ClosedSchema() const;
  Schema ResultSchema() const;

  // As in SQL, one row comes out of an empty input then.
  bool IsOneGroup() const { return window.is_whole() && keys.empty(); }

  // Where the state of the first call of that function begins, among the closed columns.
  std::optional<size_t> FindCall(absl::string_view function) const;

  bool Suits(const Schema& input) const;
};

}  // namespace nes
