#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"
#include "nes-common/data/page_pool.h"
#include "nes-operators/group_layout.h"
#include "nes-operators/saved_state.h"

namespace nes {

// A table's groups in the least memory: as columns, without hashes or free slots.
struct PackedGroups {
  Arena memory;
  Arena texts;
  Batch batch;
  MemoryCharge charge{sizeof(PackedGroups)};

  size_t size() const { return batch.size; }
};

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

  // The arguments must outlive the table.
  GroupTable(const GroupLayout& layout, const Combiner& combiner, PagePool& pool,
             size_t expected_groups);
  GroupTable(const GroupTable&) = delete;
  GroupTable& operator=(const GroupTable&) = delete;
  ~GroupTable() { pool_.Return(std::move(memory_)); }

  size_t size() const { return size_; }

  // Combines the rows [begin, end) of `groups` into the table.
  absl::Status Add(const Groups& groups, size_t begin, size_t end);

  // Combines all groups of `other`, which has the same layout, into the table.
  absl::Status Absorb(const GroupTable& other, Arena& arena);
  absl::Status Absorb(const PackedGroups& other, Arena& arena);

  // The copy does not depend on the table, nor on `arena`.
  std::shared_ptr<const PackedGroups> Pack(Arena& arena) const;

  using Consumer = absl::FunctionRef<absl::Status(const Groups&)>;

  // Passes out every group, a batch at a time, until `consume` fails. The order is arbitrary,
  // except that a table small enough for a person to read comes in the order of its keys.
  absl::Status Scan(Arena& arena, Consumer consume) const;

 private:
  size_t capacity() const { return view_.mask + 1; }
  absl::Status Grow(size_t groups);
  void Reserve(size_t groups);
  void ThinOut(size_t rows);
  absl::Status Scan(bool sorts, Arena& arena, Consumer consume) const;
  absl::Span<const char*> ListGroups(size_t& position, size_t most, Arena& arena) const;
  Batch ToColumns(absl::Span<const char* const> slots, Arena& arena) const;
  bool SortsBefore(const char* left, const char* right) const;

  const GroupLayout& layout_;
  const Combiner& combiner_;
  PagePool& pool_;
  const size_t expected_groups_;
  Pages memory_;
  Arena texts_;
  GroupTableView view_;
  size_t size_ = 0;
  size_t rows_added_ = 0;
};

// An aggregate's layout with the code that was generated for it. Safe for concurrent use.
class GroupTableFactory {
 public:
  GroupTableFactory(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner)
      : layout_(aggregate), combiner_(std::move(combiner)) {}

  // The factory must outlive the table.
  std::unique_ptr<GroupTable> Make(size_t expected_groups) const {
    return std::make_unique<GroupTable>(layout_, *combiner_, pool_, expected_groups);
  }

  // Hashes the keys of a batch that begins with the columns of the aggregate's states.
  GroupTable::Groups GroupsOf(const Batch& states, Arena& arena) const;

  void Save(const PackedGroups& groups, StateWriter& writer) const;
  void Save(const GroupTable& table, StateWriter& writer) const;
  std::unique_ptr<GroupTable> Restore(StateReader& reader) const;

 private:
  const GroupLayout layout_;
  const std::unique_ptr<const Combiner> combiner_;
  mutable PagePool pool_;
};

}  // namespace nes
