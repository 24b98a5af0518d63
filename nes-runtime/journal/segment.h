// One file of the journal. docs/storage.md gives its format.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/file/disk.h"
#include "nes-runtime/journal/transaction.h"

namespace nes {

// Of all that a worker stores: records, their entries, plans and operators' states.
inline constexpr uint32_t kJournalVersion = 1;

// Read is safe for concurrent use with all methods.
class Segment {
 public:
  // Where a value lies.
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint32_t checksum = 0;
  };

  // One to be written. A value that is only being moved keeps its checksum, and so any damage.
  struct Entry {
    Transaction::Change change;
    std::optional<uint32_t> checksum;
  };

  // Gets each change in order, perhaps without its value.
  using Listener = absl::FunctionRef<void(const Transaction::Change& change, Extent extent)>;

  static std::string FileName(uint64_t number);
  static std::optional<uint64_t> ParseFileName(absl::string_view name);

  // It is on disk when this returns. `previous_size` is that of the segment before.
  static absl::StatusOr<std::shared_ptr<Segment>> Create(Disk& disk, uint64_t number,
                                                         uint64_t previous_size);

  // Null if it is the last, and a crash has interrupted its creation.
  static absl::StatusOr<std::shared_ptr<Segment>> Open(Disk& disk, uint64_t number, bool is_last);

  // Call it once, after Open. The last segment loses its torn tail and is synced. DataLoss if a
  // record is damaged that had been synced.
  absl::Status Recover(bool is_last, Listener listener);

  // Appends one record, and syncs it. After a failure, use the segment only for reading.
  absl::Status Write(absl::Span<const Entry> entries, Listener listener);

  // Notes, without a sync, that all so far was synced. Otherwise damage to the last record would
  // pass for a torn tail.
  absl::Status Vouch();
  absl::Status Sync();

  // DataLoss if the value is damaged.
  absl::StatusOr<std::string> Read(Extent extent) const;
  absl::StatusOr<std::string> ReadUnchecked(Extent extent) const;

  uint64_t number() const { return number_; }
  uint64_t size() const { return file_->size(); }
  uint64_t previous_size() const { return previous_size_; }

 private:
  struct Record;

  Segment(const Disk& disk, uint64_t number, std::shared_ptr<DiskFile> file);

  absl::StatusOr<std::optional<Record>> ReadRecord(uint64_t offset) const;
  absl::StatusOr<uint64_t> FindSyncedBeyond(uint64_t offset) const;
  absl::StatusOr<bool> IsWhole(const Record& record) const;
  absl::Status AppendRecord(const std::string& directory, absl::Span<const Entry> entries);
  absl::Status Damaged(uint64_t offset) const;

  const std::string disk_name_;
  const uint64_t number_;
  const std::shared_ptr<DiskFile> file_;
  uint64_t salt_ = 0;
  uint64_t previous_size_ = 0;
  uint64_t synced_ = 0;
};

}  // namespace nes
