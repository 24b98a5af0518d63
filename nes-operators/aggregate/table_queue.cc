#include "nes-operators/aggregate/table_queue.h"

#include <cmath>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

// `other` may be null.
absl::StatusOr<std::unique_ptr<GroupTable>> Sum(const GroupTable& one, const GroupTable* other,
                                                Arena& arena) {
  std::unique_ptr<GroupTable> sum =
      (other != nullptr && other->size() > one.size() ? *other : one).MakeSibling();
  NES_RETURN_IF_ERROR(sum->Absorb(one, arena));
  if (other != nullptr) NES_RETURN_IF_ERROR(sum->Absorb(*other, arena));
  return sum;
}

}  // namespace

void TableQueue::Push(std::shared_ptr<GroupTable> slice) {
  entries_.push_back({.slice = std::move(slice)});
  total_.reset();
}

// A back has a total only while there is a front, so an entry of the back can just go.
void TableQueue::Pop() {
  entries_.pop_front();
  total_.reset();
  if (front_size_ > 0) --front_size_;
  if (front_size_ > 0) return;
  back_total_.reset();
  in_back_total_ = 0;
}

absl::StatusOr<const GroupTable*> TableQueue::Total(Arena& arena) {
  if (entries_.size() == 1) return entries_[0].slice.get();
  if (front_size_ == 0) NES_RETURN_IF_ERROR(TurnBackIntoFront(arena));
  NES_RETURN_IF_ERROR(MakeFirstSuffix(arena));
  if (front_size_ == entries_.size()) return entries_[0].suffix.get();
  if (total_ == nullptr) {
    NES_RETURN_IF_ERROR(UpdateBackTotal(arena));
    NES_ASSIGN_OR_RETURN(total_, Sum(*entries_[0].suffix, back_total_.get(), arena));
  }
  return total_.get();
}

absl::Status TableQueue::TurnBackIntoFront(Arena& arena) {
  front_size_ = entries_.size();
  const auto spacing = static_cast<size_t>(std::sqrt(front_size_));
  const GroupTable* later = nullptr;
  std::unique_ptr<GroupTable> running;
  for (size_t index = front_size_; index-- > 0;) {
    Entry& entry = entries_[index];
    if (running == nullptr) {
      NES_ASSIGN_OR_RETURN(running, Sum(*entry.slice, later, arena));
    } else {
      NES_RETURN_IF_ERROR(running->Absorb(*entry.slice, arena));
    }
    if (index % spacing != 0) continue;
    entry.suffix = std::exchange(running, nullptr);
    later = entry.suffix.get();
  }
  return absl::OkStatus();
}

absl::Status TableQueue::MakeFirstSuffix(Arena& arena) {
  size_t index = 0;
  while (index < front_size_ && entries_[index].suffix == nullptr) ++index;
  for (; index > 0; --index) {
    const GroupTable* later = index < front_size_ ? entries_[index].suffix.get() : nullptr;
    NES_ASSIGN_OR_RETURN(entries_[index - 1].suffix, Sum(*entries_[index - 1].slice, later, arena));
  }
  return absl::OkStatus();
}

absl::Status TableQueue::UpdateBackTotal(Arena& arena) {
  for (; front_size_ + in_back_total_ < entries_.size(); ++in_back_total_) {
    const GroupTable& slice = *entries_[front_size_ + in_back_total_].slice;
    if (back_total_ == nullptr) back_total_ = slice.MakeSibling();
    NES_RETURN_IF_ERROR(back_total_->Absorb(slice, arena));
  }
  return absl::OkStatus();
}

}  // namespace nes
