#include "nes-operators/aggregate/table_queue.h"

#include <cmath>

#include "nes-common/status.h"

namespace nes {

absl::StatusOr<std::unique_ptr<GroupTable>> TableQueue::Total::Unite(
    const GroupTableFactory& tables, Arena& arena) const {
  std::unique_ptr<GroupTable> table = tables.Make(fewest_groups());
  NES_RETURN_IF_ERROR(table->Absorb(*front, arena));
  if (back != nullptr) NES_RETURN_IF_ERROR(table->Absorb(*back, arena));
  return table;
}

// A back has a total only while there is a front, so an entry of the back can just go.
void TableQueue::Pop() {
  entries_.pop_front();
  if (front_size_ > 0) --front_size_;
  if (front_size_ > 0) return;
  back_table_.reset();
  back_total_.reset();
  in_back_table_ = 0;
}

absl::StatusOr<TableQueue::Total> TableQueue::MakeTotal(Arena& arena) {
  if (entries_.size() == 1) return Total{.front = entries_[0].slice};
  if (front_size_ == 0) {
    front_size_ = entries_.size();
    const auto spacing = static_cast<size_t>(std::sqrt(front_size_));
    NES_RETURN_IF_ERROR(MakeSuffixes(front_size_, spacing, arena));
  }
  size_t missing = 0;
  while (missing < front_size_ && entries_[missing].suffix == nullptr) ++missing;
  if (missing > 0) NES_RETURN_IF_ERROR(MakeSuffixes(missing, /*spacing=*/1, arena));
  NES_RETURN_IF_ERROR(UpdateBackTotal(arena));
  return Total{.front = entries_[0].suffix, .back = back_total_};
}

// For some of the entries before `end`. REQUIRES: that has a suffix, or is the end of the front.
absl::Status TableQueue::MakeSuffixes(size_t end, size_t spacing, Arena& arena) {
  const PackedGroups* later = end < front_size_ ? entries_[end].suffix.get() : nullptr;
  const auto running = tables_.Make(later != nullptr ? later->size() : entries_[0].slice->size());
  if (later != nullptr) NES_RETURN_IF_ERROR(running->Absorb(*later, arena));
  for (size_t index = end; index-- > 0;) {
    NES_RETURN_IF_ERROR(running->Absorb(*entries_[index].slice, arena));
    if (index % spacing == 0) entries_[index].suffix = running->Pack(arena);
  }
  return absl::OkStatus();
}

absl::Status TableQueue::UpdateBackTotal(Arena& arena) {
  if (front_size_ + in_back_table_ == entries_.size()) return absl::OkStatus();
  for (; front_size_ + in_back_table_ < entries_.size(); ++in_back_table_) {
    const PackedGroups& slice = *entries_[front_size_ + in_back_table_].slice;
    if (back_table_ == nullptr) back_table_ = tables_.Make(slice.size());
    NES_RETURN_IF_ERROR(back_table_->Absorb(slice, arena));
  }
  back_total_ = back_table_->Pack(arena);
  return absl::OkStatus();
}

}  // namespace nes
