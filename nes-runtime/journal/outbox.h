#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/memory_account.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/journal/journal.h"

namespace nes {

// One outlet's output, in parcels that count from 1. Its reader sees a parcel only once it is
// committed, together with the state that follows from it, and until the reader releases it. So
// the output need not be the same when it is computed again. Safe for concurrent use. Must be owned
// by a shared_ptr.
class Outbox : public std::enable_shared_from_this<Outbox> {
 public:
  struct Parcel {
    Chunk chunk;
    Progress progress;  // After it.
  };

  // What the next commit would add.
  struct Pending {
    bool is_empty = true;
    bool is_awaited = false;  // It is live, and its reader would take it at once.
    uint64_t bytes = 0;
  };

  // More than this is committed at once, and holds the dataflow back until then.
  static constexpr uint64_t kMostPendingBytes = uint64_t{4} << 20;

  // Beyond so many bytes it is full. If it drops the oldest it never is: it takes the rows out of
  // parcels that the reader has not claimed, and leaves their numbers and their progress.
  struct Quota {
    uint64_t bytes = 0;
    bool drops_oldest = false;
  };

  // Opens or creates it. `journal` must outlive it.
  static absl::StatusOr<std::shared_ptr<Outbox>> Open(Journal& journal, std::string name,
                                                      Quota quota);

  // For the dataflow. Nothing is added after the end.
  void Add(std::vector<Chunk> chunks, const Progress& progress);
  Pending pending() const;
  void Commit(Transaction& transaction);
  Backlog backlog() const;

  // The rest is for the reader. `on_commit` is called on the journal's thread.
  void SetReader(Wake on_commit);
  void SetReachable(bool is_reachable) { is_reachable_ = is_reachable; }

  uint64_t released() const;
  uint64_t committed() const;
  uint64_t bytes() const;  // Of the parcels between those two.
  bool is_beyond_quota() const { return bytes() > quota_.bytes; }
  uint64_t shed_rows() const;

  // Whether the parcel can be read now. If not, the reader is woken when that may have changed.
  bool Claim(uint64_t number);

  // The same each time, also after a restart. REQUIRES: it is claimed, and not released.
  absl::StatusOr<Parcel> Read(uint64_t number) const;

  // Frees the parcels up to `last`, at the latest with `transaction`. Harmless to repeat.
  void Release(uint64_t last, Transaction& transaction);

 private:
  static constexpr uint64_t kNone = UINT64_MAX;

  Outbox(Journal& journal, std::string name, Quota quota)
      : journal_(journal), name_(std::move(name)), quota_(quota) {}

  // What a commit on its way to the disk does.
  struct Commitment {
    std::vector<uint64_t> sizes;
    std::vector<uint64_t> emptied_sizes;  // From `emptying_from_` on.
  };

  void DropOldest(Commitment& commitment, Transaction& transaction);
  void NoteCommit(const Commitment& commitment);

  Journal& journal_;
  const std::string name_;
  const Quota quota_;
  std::atomic<bool> is_reachable_ = true;

  mutable std::mutex mutex_;
  Wake on_commit_;
  std::vector<Parcel> pending_;
  uint64_t pending_bytes_ = 0;
  MemoryCharge pending_charge_;
  Progress progress_;  // After the pending parcels.
  uint64_t numbered_ = 0;
  uint64_t released_ = 0;
  std::deque<uint64_t> sizes_;    // Of the committed parcels after those.
  std::deque<Instant> arrivals_;  // Of the last parcels that have been numbered and not released.
  uint64_t bytes_ = 0;
  uint64_t spared_until_ = 0;       // No parcel up to this one is emptied any more.
  uint64_t emptying_from_ = kNone;  // Until their commit, these could be read either way.
  uint64_t shed_rows_ = 0;
};

}  // namespace nes
