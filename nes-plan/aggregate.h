#pragma once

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

// Aggregates per window and key. Its input and output are positional:
//
//   rows      time, keys..., each call's arguments...
//   states    the window's start as INT64, keys..., each call's state...
//   results   start, end, keys..., each call's result
//
// Whole, it turns rows into results. Split across workers, the partial half turns rows into states
// and the final half states into results.
struct Aggregate {
  Window window;
  Schema keys;
  std::vector<AggregateCall> calls;
  bool reads_states = false;
  bool writes_states = false;

  // The columns of rows after the time.
  Schema KeysAndArguments() const;
  Schema StateSchema() const;
  Schema ResultSchema() const;
};

}  // namespace nes
