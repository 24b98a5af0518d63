// What a GroupTable and the code generated for it agree on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"
#include "nes-plan/operators/aggregate.h"

namespace nes {

// One slot of the table: the key's hash in the first eight bytes, zero if the slot is free, and
// then the keys and the states.
struct GroupLayout {
  struct Field {
    size_t offset = 0;
    size_t null_offset = 0;  // Of a byte that is 1 for NULL. Only if the column is nullable.
  };

  explicit GroupLayout(const Aggregate& aggregate);

  Schema columns;  // The keys, then the states.
  size_t key_count;
  std::vector<Field> fields;
  size_t slot_size = 0;
};

// A table as generated code sees it. A key's home is the slot `(hash * multiplier) >> shift`; if
// that is taken, the next one, and so on, wrapping around under `mask`.
struct GroupTableView {
  char* slots = nullptr;
  uint64_t multiplier = 0;
  uint64_t shift = 0;
  uint64_t mask = 0;
  Arena* texts = nullptr;  // Where the text of keys and states is kept.
};

// The generated loop that probes a table and updates its states. Safe for concurrent use.
class Combiner {
 public:
  virtual ~Combiner() = default;

  // Combines the rows [begin, end) of `columns`, which follow the layout's, into the table. Returns
  // how many groups are new. REQUIRES: more slots are free than there are rows.
  virtual absl::StatusOr<size_t> Combine(const ColumnData* columns, const uint64_t* hashes,
                                         size_t begin, size_t end,
                                         const GroupTableView& table) const = 0;
};

}  // namespace nes
