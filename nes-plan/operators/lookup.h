#pragma once

#include <string>

#include "absl/time/time.h"

#include "nes-plan/expression.h"
#include "nes-plan/operators/source.h"

namespace nes::plan {

// A table that a worker keeps in memory, and reads again from time to time.
struct CachedTable {
  std::string name;
  Source source;
  absl::Duration refresh;  // From the end of one reading to the start of the next.
};

// Pairs each row with those of a table that meet the condition as the row passes. It yields the
// table's columns, the number of the table's row, and its input's columns.
struct Lookup {
  CachedTable table;
  bool keeps_unmatched = false;  // A row without a partner comes out too, beside NULLs.
  Expression condition;          // Over the table's columns, and then the input's.

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
