// What flows into a pipeline, and what a pipeline does to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"

namespace nes {

// A batch whose columns may be converted only when, and for the rows for which, they are needed.
// This is how a filter spares the parser most of its work.
struct Rows {
  Batch batch;
  Selection selection;
  // Fills a column of `batch` for the selected rows. It may deselect rows that prove to be bad.
  // Needed only if some column has no values yet.
  std::function<void(Rows& rows, size_t column)> load;

  // All rows of a batch that is complete.
  static Rows Of(const Batch& batch, Arena& arena) {
    return {.batch = batch, .selection = SelectAll(batch.size, arena)};
  }

  void Require(size_t column) {
    if (batch.columns[column].values == nullptr) load(*this, column);
  }
};

// The stateless part of a pipeline: filters and projections. Safe for concurrent use.
class Transform {
 public:
  virtual ~Transform() = default;

  // Narrows the selection of `rows`, and returns one row for each that is left. The result lives in
  // `arena`, and may share memory with `rows`.
  virtual absl::StatusOr<Batch> Apply(Rows& rows, Arena& arena) const = 0;

  // For each of its filters, how many rows have passed it so far.
  virtual std::vector<uint64_t> CountPassed() const = 0;
};

}  // namespace nes
