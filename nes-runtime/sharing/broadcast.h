// The one mechanism of sharing: a producer's output, and a cursor for each of its readers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"
#include "nes-common/status.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/sharing/spool.h"

namespace nes {

// The producer keeps the pace of its fastest reader. The newest parcels are in memory, and what a
// slower reader still needs is spooled. One that lags by more than the quota fails, and no other,
// unless it pushes back or may skip. Safe for concurrent use. Must be owned by a shared_ptr.
//
// A Codec has a type Parcel with a size() in bytes, and these, which are called under a lock:
//
//   std::string Pack(const Parcel&);
//   std::shared_ptr<Parcel> Unpack(absl::string_view) const;
template <typename Codec>
class Broadcast : public std::enable_shared_from_this<Broadcast<Codec>> {
  struct Cursor;
  using Cursors = std::list<Cursor>;
  using Lock = std::unique_lock<std::mutex>;

 public:
  using Parcel = std::shared_ptr<typename Codec::Parcel>;
  using CountRows = uint64_t (*)(const typename Codec::Parcel&);

  class Reader {
   public:
    Reader(std::shared_ptr<Broadcast> owner, typename Cursors::iterator cursor)
        : owner_(std::move(owner)), cursor_(cursor) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { owner_->Remove(cursor_); }

    // From now on `wake` is called when there is news for this reader.
    void Start(Wake wake) {
      Lock lock(owner_->mutex_);
      cursor_->wake = std::move(wake);
      owner_->WakeProducer(lock);
    }

    // Null if there is none now. The producer's failure comes after its parcels.
    absl::StatusOr<Parcel> Take() { return owner_->Take(*cursor_); }

    // It keeps up by dropping rows, so its pace is no reason for another to fail. Unless `count` is
    // null, it skips its oldest parcels at the quota.
    void AllowShedding(CountRows count) {
      const Lock lock(owner_->mutex_);
      cursor_->sheds = true;
      cursor_->count_skipped = count;
    }

    // The rows that it has skipped since the last call.
    uint64_t TakeSkipped() {
      const Lock lock(owner_->mutex_);
      return std::exchange(cursor_->skipped_rows, 0);
    }

    // It is to get nothing that is published from now on. Does not wake it.
    void EndHere() {
      Lock lock(owner_->mutex_);
      cursor_->end = std::min(cursor_->end, owner_->published());
      owner_->WakeProducer(lock);
    }

    bool is_at_end() const {
      const Lock lock(owner_->mutex_);
      return cursor_->next == cursor_->end;
    }

    // For `status`. Empty unless it reads from the spool.
    std::string DescribeLag() const {
      const Lock lock(owner_->mutex_);
      if (cursor_->next >= owner_->first_recent_ || cursor_->lag == 0) return "";
      return DescribeBytes(static_cast<double>(cursor_->lag)) + " behind";
    }

    // Another reader at the same place.
    std::unique_ptr<Reader> Fork() const {
      const Lock lock(owner_->mutex_);
      Cursor copy = *cursor_;
      copy.wake = nullptr;
      return owner_->Add(std::move(copy));
    }

   private:
    const std::shared_ptr<Broadcast> owner_;
    const typename Cursors::iterator cursor_;
  };

  explicit Broadcast(uint64_t quota) : quota_(quota) {}

  // From now on `wake` is called when is_wanted or is_deserted may have become true, perhaps under
  // the lock of a reader's dataflow.
  void SetProducer(Wake wake) {
    const Lock lock(mutex_);
    wake_producer_ = std::move(wake);
  }

  // It gets what is published from now on. With `pushes_back` it holds the producer at the quota.
  std::unique_ptr<Reader> AddReader(bool pushes_back = false) {
    const Lock lock(mutex_);
    return Add({.next = published(), .pushes_back = pushes_back});
  }

  size_t reader_count() const {
    const Lock lock(mutex_);
    return cursors_.size();
  }

  // Whether some reader has taken all that there is. With a longer lead, a flooding source would
  // keep every thread busy, and the rows of quiet ones would wait.
  bool is_wanted() const {
    const Lock lock(mutex_);
    const auto is_near_failing = [&](const Cursor& cursor) {
      return cursor.Stays() && cursor.count_skipped == nullptr && cursor.lag > quota_;
    };
    const auto sets_pace = [&](const Cursor& cursor) {
      return cursor.Stays() && cursor.next == published() &&
             (!cursor.sheds || std::ranges::none_of(cursors_, is_near_failing));
    };
    return std::ranges::any_of(cursors_, sets_pace) &&
           std::ranges::none_of(cursors_, std::bind_front(&Broadcast::HoldsBack, this));
  }

  // Whether no reader would get a further parcel.
  bool is_deserted() const {
    const Lock lock(mutex_);
    return std::ranges::none_of(cursors_, &Cursor::Stays);
  }

  void Publish(Parcel parcel) {
    Lock lock(mutex_);
    for (Cursor& cursor : cursors_) {
      if (cursor.end == kNoEnd) cursor.lag += parcel->size();
      while (cursor.status.ok() && IsBeyondQuota(cursor) && !cursor.pushes_back &&
             cursor.next < first_recent_)
        cursor.status =
            cursor.count_skipped != nullptr && cursor.Stays() ? Skip(cursor) : Overrun();
    }
    recent_bytes_ += parcel->size();
    recent_.push_back(std::move(parcel));
    Trim();
    WakeReaders(lock);
  }

  void Fail(const absl::Status& reason) {
    Lock lock(mutex_);
    failure_.Update(reason);
    WakeReaders(lock);
  }

  // For news that the readers look up themselves, such as their end.
  void WakeReaders() {
    Lock lock(mutex_);
    WakeReaders(lock);
  }

 private:
  static constexpr uint64_t kNoEnd = UINT64_MAX;
  static constexpr size_t kRecentBytes = size_t{4} << 20;
  static constexpr size_t kRecentParcels = 256;

  struct Cursor {
    uint64_t next = 0;  // Parcels count from 0.
    uint64_t end = kNoEnd;
    uint64_t lag = 0;       // In bytes.
    uint64_t position = 0;  // In the spool, if that has the next parcel.
    bool pushes_back = false;
    bool sheds = false;
    CountRows count_skipped = nullptr;
    uint64_t skipped_rows = 0;
    absl::Status status;
    Wake wake;

    bool Stays() const { return end == kNoEnd && status.ok(); }
    bool Needs(uint64_t parcel) const { return status.ok() && next <= parcel && parcel < end; }
  };

  uint64_t published() const { return first_recent_ + recent_.size(); }
  bool IsBeyondQuota(const Cursor& cursor) const { return cursor.lag > quota_ + kRecentBytes; }

  bool HoldsBack(const Cursor& cursor) const {
    return cursor.pushes_back && cursor.Stays() && IsBeyondQuota(cursor);
  }

  std::unique_ptr<Reader> Add(Cursor cursor) {
    return std::make_unique<Reader>(this->shared_from_this(),
                                    cursors_.insert(cursors_.end(), std::move(cursor)));
  }

  void Remove(typename Cursors::iterator cursor) {
    Lock lock(mutex_);
    cursors_.erase(cursor);
    Trim();
    WakeProducer(lock);
  }

  absl::StatusOr<Parcel> Take(Cursor& cursor) {
    Lock lock(mutex_);
    NES_RETURN_IF_ERROR(cursor.status);
    if (cursor.next == cursor.end) return nullptr;
    if (cursor.next == published()) {
      NES_RETURN_IF_ERROR(failure_);
      return nullptr;
    }
    NES_ASSIGN_OR_RETURN(Parcel parcel, Read(cursor));
    const bool held_back = cursor.lag > quota_;
    cursor.lag -= parcel->size();
    if (++cursor.next == published() || held_back) WakeProducer(lock);
    return parcel;
  }

  absl::Status Skip(Cursor& cursor) {
    NES_ASSIGN_OR_RETURN(const Parcel parcel, Read(cursor));
    cursor.skipped_rows += cursor.count_skipped(*parcel);
    cursor.lag -= parcel->size();
    ++cursor.next;
    return absl::OkStatus();
  }

  absl::StatusOr<Parcel> Read(Cursor& cursor) const {
    if (cursor.next >= first_recent_) return recent_[cursor.next - first_recent_];
    NES_ASSIGN_OR_RETURN(const std::string packed, spool_.Read(cursor.position));
    return codec_.Unpack(packed);
  }

  // Gives up the memory and the disk that no reader needs.
  void Trim() {
    for (; !recent_.empty(); ++first_recent_) {
      const bool is_needed = std::ranges::any_of(
          cursors_, [&](const Cursor& cursor) { return cursor.Needs(first_recent_); });
      const bool has_room = recent_bytes_ <= kRecentBytes && recent_.size() <= kRecentParcels;
      if (is_needed && (has_room || recent_.size() == 1)) break;
      if (is_needed) SpoolOldest();
      recent_bytes_ -= recent_.front()->size();
      recent_.pop_front();
    }
    if (spool_.end() > 0) TrimSpool();
  }

  void SpoolOldest() {
    const uint64_t position = spool_.end();
    const absl::Status written = spool_.Append(codec_.Pack(*recent_.front()));
    for (Cursor& cursor : cursors_) {
      if (cursor.next == first_recent_) cursor.position = position;
      if (cursor.Needs(first_recent_))
        cursor.status = WithContext(written, "The query fell behind others that share its input");
    }
  }

  void TrimSpool() {
    uint64_t first_needed = kNoEnd;
    for (const Cursor& cursor : cursors_) {
      if (cursor.next < first_recent_ && cursor.Needs(cursor.next))
        first_needed = std::min(first_needed, cursor.position);
    }
    if (first_needed != kNoEnd) return spool_.Release(first_needed);
    spool_ = {};
    codec_ = {};
  }

  void WakeProducer(Lock& lock) {
    const Wake wake = wake_producer_;
    lock.unlock();
    if (wake) wake();
  }

  void WakeReaders(Lock& lock) {
    std::vector<Wake> wakes;
    for (const Cursor& cursor : cursors_) {
      if (cursor.wake) wakes.push_back(cursor.wake);
    }
    lock.unlock();
    for (const Wake& wake : wakes) wake();
  }

  absl::Status Overrun() const {
    return absl::DataLossError(absl::StrFormat(
        "The query fell more than %s behind others that share its input. Look for a slow sink, or "
        "raise the worker's --spool-quota.",
        DescribeBytes(static_cast<double>(quota_))));
  }

  const uint64_t quota_;
  mutable std::mutex mutex_;
  Wake wake_producer_;
  Cursors cursors_;
  std::deque<Parcel> recent_;
  uint64_t first_recent_ = 0;
  size_t recent_bytes_ = 0;
  Spool spool_;
  Codec codec_;
  absl::Status failure_;
};

// For a codec: a header as it lies in memory, and then the payload.
template <typename Header>
std::string PackParcel(const Header& header, absl::string_view payload) {
  static_assert(std::is_trivially_copyable_v<Header>);
  std::string packed(reinterpret_cast<const char*>(&header), sizeof(header));
  return packed.append(payload.begin(), payload.end());
}

// Returns the payload.
template <typename Header>
absl::string_view UnpackParcel(absl::string_view packed, Header& header) {
  std::copy_n(packed.begin(), sizeof(header), reinterpret_cast<char*>(&header));
  return packed.substr(sizeof(header));
}

}  // namespace nes
