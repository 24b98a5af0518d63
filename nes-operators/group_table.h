#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"
#include "nes-operators/group_layout.h"

namespace nes {

// The partial state of each key: a hash table with linear probing, whose slots hold the keys and
// states themselves, so that an update touches one cache line. Generated code does the probing;
// growing and scanning are here. Not safe for concurrent use.
class GroupTable {
 public:
  // Some groups, as columns that follow the layout's.
  struct Groups {
    Batch batch;
    const uint64_t* hashes = nullptr;
  };

  // `layout` and `combiner` must outlive the table.
  GroupTable(const GroupLayout& layout, const Combiner& combiner, size_t expected_groups);

  size_t size() const { return size_; }

  // Combines the rows [begin, end) of `groups` into the table.
  absl::Status Add(const Groups& groups, size_t begin, size_t end);

  // Passes out every group, a batch at a time, until `consume` fails. The order is arbitrary,
  // except that a table small enough for a person to read comes in the order of its keys.
  absl::Status Scan(Arena& arena, absl::FunctionRef<absl::Status(const Groups&)> consume) const;

 private:
  size_t capacity() const { return view_.mask + 1; }
  void Reserve(size_t groups);
  Groups ToColumns(absl::Span<const char* const> slots, Arena& arena) const;
  bool SortsBefore(const char* left, const char* right) const;

  const GroupLayout& layout_;
  const Combiner& combiner_;
  std::vector<uint64_t> memory_;
  Arena texts_;
  GroupTableView view_;
  size_t size_ = 0;
};

}  // namespace nes
