#pragma once

#include <cstddef>
#include <deque>
#include <memory>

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
// Not safe for concurrent use.
class TableQueue {
 public:
  bool empty() const { return entries_.empty(); }

  void Push(std::shared_ptr<GroupTable> slice);
  void Pop();

  // Valid until the next change. REQUIRES: !empty().
  absl::StatusOr<const GroupTable*> Total(Arena& arena);

 private:
  struct Entry {
    std::shared_ptr<GroupTable> slice;
    std::unique_ptr<GroupTable> suffix;  // From here to the end of the front, if it has been made.
  };

  absl::Status TurnBackIntoFront(Arena& arena);
  absl::Status MakeFirstSuffix(Arena& arena);
  absl::Status UpdateBackTotal(Arena& arena);

  std::deque<Entry> entries_;
  size_t front_size_ = 0;
  std::unique_ptr<GroupTable> back_total_;
  size_t in_back_total_ = 0;  // Entries.
  std::unique_ptr<GroupTable> total_;
};

}  // namespace nes
