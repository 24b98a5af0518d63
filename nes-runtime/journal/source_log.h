#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/input/intake.h"
#include "nes-runtime/journal/journal.h"
#include "nes-runtime/journal/key_log.h"

namespace nes {

// The records of a source that cannot go back, for as long as a durable query may have to read them
// again. They go on to the queries at once: whatever those commit comes later in the journal. Safe
// for concurrent use. Must be owned by a shared_ptr.
class SourceLog : public std::enable_shared_from_this<SourceLog> {
 public:
  // Keeps the blocks from some number on. The log is erased with its last hold, unless the journal
  // has been closed.
  class Hold {
   public:
    Hold(std::shared_ptr<SourceLog> log, uint64_t number);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

    // Not safe for concurrent use.
    void Advance(uint64_t number);

   private:
    const std::shared_ptr<SourceLog> log_;
    uint64_t number_;
  };

  // Opens or creates it. `journal` must outlive it.
  SourceLog(Journal& journal, std::shared_ptr<Lease> lease);

  // Erases the logs but for those with these ids.
  static void Sweep(Journal& journal, const std::set<uint64_t>& wanted);

  uint64_t id() const { return lease_->id(); }
  const std::shared_ptr<Lease>& lease() const { return lease_; }

  // The number of the next block. It is logged if there has been a hold since before this call.
  uint64_t end() const;

  // Call it once, after the holds from before a restart have been taken. The result delivers what
  // the log has, and then what a new intake for `source` reads. Each of its portions must be read
  // before the next is claimed.
  absl::StatusOr<std::unique_ptr<Intake>> OpenIntake(const plan::Source& source,
                                                     const ConnectorContext& context);

 private:
  class LoggedIntake;

  void Append(const Portion& portion, const RecordRun& run, const Wake& on_stored);
  void Trim();

  Journal& journal_;
  const std::shared_ptr<Lease> lease_;
  const std::string name_;

  mutable std::mutex mutex_;
  std::multiset<uint64_t> holds_;
  uint64_t first_ = 0;
  uint64_t end_ = 0;
  uint64_t offset_ = 0;         // After the newest records.
  std::set<uint64_t> samples_;  // The blocks from which on each holds.
  std::shared_ptr<const proto::StoredSample> last_sample_;
  KeyLog keys_;
  uint64_t unstored_bytes_ = 0;
};

}  // namespace nes
