#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nes-plan/operators/source.h"
#include "nes-runtime/input/intake.h"
#include "nes-runtime/journal/source_log.h"
#include "nes-runtime/sharing/broadcast.h"
#include "nes-runtime/sharing/run_codec.h"

namespace nes {

// One live source, read for any number of queries. It is cut into records on the I/O pool, and all
// the rest is done in the readers' tasks. Safe for concurrent use. Must be owned by a shared_ptr.
class SharedSource : public std::enable_shared_from_this<SharedSource> {
 public:
  // `intake` is read once a member starts. `log` is the one that it writes to, or null.
  SharedSource(plan::Source plan, std::unique_ptr<Intake> intake, std::shared_ptr<SourceLog> log,
               IoPool& io, uint64_t quota);

  const std::shared_ptr<SourceLog>& log() const { return log_; }

  const plan::Source& plan() const { return plan_; }

  // Until it has ended, or its last member has left.
  bool is_open() const;

  // Null unless it is open. `options` are the query's own for the source. A durable member needs
  // the log. It begins with the block `first` if it has been one before a restart, and joins before
  // any has started.
  std::unique_ptr<Intake> Join(const Options& options, bool is_durable,
                               std::optional<uint64_t> first = std::nullopt);

 private:
  class Member;
  using Runs = Broadcast<RunCodec>;

  void Start();
  void Post(void (SharedSource::*action)());
  void Pump();
  void PublishOrFail(Portion portion);
  void Close();
  void CloseAndPump();

  void FollowDemand();

  // One member's wish for the size of blocks takes the place of its last. 0 stands for none.
  void ReplaceBlockLimit(size_t before, size_t bytes);

  // Returns whether it was the last.
  bool RemoveMember(absl::Duration poll_interval);

  const plan::Source plan_;
  const std::shared_ptr<const Schema> schema_;
  const std::shared_ptr<SourceLog> log_;
  IoPool& io_;
  const std::shared_ptr<Runs> runs_;

  std::mutex intake_mutex_;  // Readers are woken under it, so their dataflows must not take it.
  const std::unique_ptr<Intake> intake_;
  std::vector<std::string> warnings_;  // The latest from detection, for those who join later.
  absl::Duration poll_interval_ = absl::InfiniteDuration();
  bool is_within_sample_ = false;
  bool has_ended_ = false;

  mutable std::mutex mutex_;
  std::multiset<absl::Duration> members_;  // Their poll intervals, infinite if it is not polled.
  std::multiset<size_t> block_limits_;
  bool is_open_ = true;
  std::once_flag started_;
};

}  // namespace nes
