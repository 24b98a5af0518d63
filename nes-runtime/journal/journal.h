#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"

#include "nes-common/file/disk.h"
#include "nes-runtime/journal/segment.h"
#include "nes-runtime/journal/transaction.h"

namespace nes {

// All that a worker stores, as values under a name and a number, in one log. A crash leaves a
// prefix of the transactions, in the order of their commits. Those that wait together share a sync.
// Only the index is in memory. Safe for concurrent use.
class Journal {
 public:
  static constexpr uint64_t kUsualSegmentSize = uint64_t{16} << 20;

  // Opens or creates the journal. All that it then shows is on disk. `disk` must outlive it.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(Disk& disk,
                                                       uint64_t segment_size = kUsualSegmentSize);

  // These only queue it, and do nothing after a failure or Close. The second is for changes that
  // merely free space, and so may wait for another's sync.
  void Commit(Transaction transaction);
  void CommitLazily(Transaction transaction);
  void Close();

  // Writes what is queued, calls the sequels, and tidies up. For one thread at a time. The first
  // failure is final.
  absl::Status Flush();

  // Flushes whenever there is something to do, until a stop is requested or that fails.
  absl::Status Run(const std::stop_token& stop);

  bool IsDiskNearlyFull() const { return disk_.IsNearlyFull(); }

  // These see only what is on disk.

  // NotFound if there is no such entry, and DataLoss if it is damaged.
  absl::StatusOr<std::string> Read(const std::string& name, uint64_t number) const;
  bool Has(const std::string& name, uint64_t number) const;
  std::vector<std::string> ListNames(const std::string& prefix) const;

  // The sizes of the entries of that name, by their numbers.
  std::map<uint64_t, uint64_t> List(const std::string& name) const;

  template <typename Message>
  absl::StatusOr<Message> ReadMessage(const std::string& name, uint64_t number) const {
    const absl::StatusOr<std::string> bytes = Read(name, number);
    if (!bytes.ok()) return bytes.status();
    if (Message message; message.ParseFromString(*bytes)) return message;
    return absl::DataLossError("An entry in the data directory makes no sense: " + name);
  }

 private:
  struct Location {
    uint64_t segment = 0;
    Segment::Extent extent;
  };

  struct Held {
    std::shared_ptr<Segment> segment;
    uint64_t live_bytes = 0;
  };

  using Entries = absl::btree_map<uint64_t, Location>;

  Journal(Disk& disk, uint64_t segment_size) : disk_(disk), segment_size_(segment_size) {}

  absl::Status Recover(const std::vector<uint64_t>& numbers);
  absl::Status Write(absl::Span<const Segment::Entry> entries);
  absl::Status Tidy();
  absl::Status MoveLiveValues(const Segment& oldest);
  void Enqueue(Transaction transaction, bool is_urgent);
  void Apply(uint64_t segment, const Transaction::Change& change, Segment::Extent extent);
  void Erase(Entries& entries, Entries::iterator begin, Entries::iterator end);
  const Location* Find(const std::string& name, uint64_t number) const;

  Disk& disk_;
  const uint64_t segment_size_;

  // Only Flush changes these, so it reads them without the lock.
  mutable std::mutex index_mutex_;
  std::map<uint64_t, Held> segments_;
  std::map<std::string, Entries> index_;

  std::mutex queue_mutex_;
  std::condition_variable_any changed_;
  std::vector<Transaction> queue_;
  bool is_urgent_ = false;
  bool is_closed_ = false;
  absl::Status failure_;  // Only for Flush.
};

}  // namespace nes
