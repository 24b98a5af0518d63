#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>

#include "nes-operators/group_table.h"

namespace nes {

// The slices of a sliding window, oldest first, and their total. However many there are, each step
// takes a constant number of table merges on average, and needs no way to subtract a state.
//
// The older slices form the front, where each has the total of itself and the rest of the front.
// The newer ones form the back, which has one running total. When the front runs out, the back
// becomes it. Totals hold every key of the window, so only about the square root of them exist at a
// time: evenly spaced ones, from which the others are made when their turn comes.
//
// Slices and totals are kept packed. Not safe for concurrent use.
class TableQueue {
 public:
  using Packed = std::shared_ptr<const PackedGroups>;

  // The two halves of the total. They never change, so any thread may put them together later.
  struct Total {
    Packed front;
    Packed back;  // May be null.

    size_t fewest_groups() const { return std::max(front->size(), back ? back->size() : 0); }
    absl::StatusOr<std::unique_ptr<GroupTable>> Unite(const GroupTableFactory& tables,
                                                      Arena& arena) const;
  };

  // `tables` must outlive the queue.
  explicit TableQueue(const GroupTableFactory& tables) : tables_(tables) {}

  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }
  const PackedGroups& operator[](size_t index) const { return *entries_[index].slice; }

  void Push(Packed slice) { entries_.push_back({.slice = std::move(slice)}); }
  void Pop();

  // REQUIRES: !empty().
  absl::StatusOr<Total> MakeTotal(Arena& arena);

 private:
  struct Entry {
    Packed slice;
    Packed suffix;  // The total from here to the end of the front, if it has been made.
  };

  absl::Status MakeSuffixes(size_t end, size_t spacing, Arena& arena);
  absl::Status UpdateBackTotal(Arena& arena);

  const GroupTableFactory& tables_;
  std::deque<Entry> entries_;
  size_t front_size_ = 0;
  std::unique_ptr<GroupTable> back_table_;
  size_t in_back_table_ = 0;  // Entries.
  Packed back_total_;
};

}  // namespace nes
