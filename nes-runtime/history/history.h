#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/history/page_list.h"
#include "nes-runtime/listeners.h"

namespace nes {

// What one named stream has carried, in memory or in its worker's journal. Readers see a write at
// once: whatever they commit comes later in the same journal. The oldest bytes give way to the
// limits and to a full disk, but never those that a reader has yet to read. Safe for concurrent
// use. Must be owned by a shared_ptr.
class History : public std::enable_shared_from_this<History> {
 public:
  struct Limits {
    absl::Duration age = absl::InfiniteDuration();
    uint64_t bytes = UINT64_MAX;
  };

  // Lets a durable query go on exactly where the history has it.
  struct Writer {
    uint64_t id = 0;
    uint64_t bytes = 0;
  };

  // Keeps the bytes from a position on.
  class Hold {
   public:
    // The history must have counted it.
    Hold(std::shared_ptr<History> history, uint64_t position)
        : history_(std::move(history)), position_(position) {}
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

    uint64_t position() const { return position_; }

   private:
    const std::shared_ptr<History> history_;
    const uint64_t position_;
  };

  // What lies ahead of a reader.
  struct Prospect {
    uint64_t next_bytes = 0;  // Whole writes, for one Read.
    absl::Time written;       // When those were.
    uint64_t all_bytes = 0;
    bool has_writer = false;
    bool has_run_out = false;  // No more will follow these.
  };

  // `journal` is null, or must outlive the history.
  static absl::StatusOr<std::shared_ptr<History>> Open(std::string prefix, Journal* journal);

  // A query that may write counts from before its start, so that readers wait for it.
  void AddWriter();
  void RemoveWriter();

  // For the query that writes.
  void Begin(Limits limits);
  uint64_t CountBytesOf(uint64_t writer) const;
  absl::Status Append(absl::string_view bytes, Writer writer, absl::Time now);
  void RunOut();

  // Whether a reader is so far behind that the writer should wait.
  bool IsHeldBack() const;

  // Until neither that nor the disk holds it back, and until all is on disk. False after a stop.
  bool AwaitRoom(const std::stop_token& stop);
  bool AwaitStored(const std::stop_token& stop);

  // For readers. Rows that are too old count as gone, even if they are still there.
  absl::StatusOr<std::shared_ptr<Hold>> HoldSince(absl::Time time, absl::Time now);
  absl::StatusOr<std::shared_ptr<Hold>> HoldAt(uint64_t position);
  absl::StatusOr<Prospect> LookFrom(uint64_t position) const;
  absl::Status Read(const Hold& hold, size_t size, char* destination) const;

  // `listener` is called after each change, with no lock held, for as long as it lives.
  void Watch(const std::shared_ptr<const Wake>& listener);

  // For `status`, as in "12 MB of history since 2026-03-01T10:00:00Z".
  std::string Describe() const;

  // Call it now and then. While the disk is nearly full, each call gives up a few more megabytes.
  void Sweep(absl::Time now, bool is_disk_full);

  // Its readers and its writer fail from then on.
  void Erase();

 private:
  using Lock = std::unique_lock<std::mutex>;

  History(std::string prefix, Journal* journal)
      : prefix_(std::move(prefix)), journal_(journal), pages_(journal, prefix_) {}

  absl::Status Load();
  void NoteStored(uint64_t sealed_end, uint64_t bytes);

  // These need the lock.
  bool is_held_back() const;
  std::shared_ptr<Hold> AddHold(uint64_t position);
  void Trim(absl::Time now, Transaction& transaction);
  void Store(Transaction transaction);

  const std::string prefix_;
  Journal* const journal_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  PageList pages_;
  Limits limits_;
  std::optional<uint64_t> squeezed_to_;  // In bytes, while the disk is nearly full.
  Writer writer_;
  size_t writers_ = 0;
  bool has_run_out_ = false;
  bool is_erased_ = false;
  uint64_t unstored_bytes_ = 0;
  std::multiset<uint64_t> holds_;
  Listeners listeners_;
};

}  // namespace nes
