#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"

#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/input/block_task.h"
#include "nes-runtime/input/intake.h"
#include "nes-runtime/metronome.h"

namespace nes {

class Pacer;

// An open source, and how far one query has come in it. The source is closed with it.
struct Bookmark {
  std::unique_ptr<Intake> intake;
  std::shared_ptr<RejectFile> rejects;
  std::unique_ptr<SourceClock> clock;
  Pulse pulse;
  uint64_t offset = 0;
  uint64_t lines = 0;
  Ticks greatest = kStartOfTime;
  std::optional<Progress> progress;  // Nothing before the source has started.

  // At the start of a source of its own, or at the present of a shared one.
  static absl::StatusOr<Bookmark> Open(const plan::Source& source, const ConnectorContext& context,
                                       bool is_durable);

  // Where a feed was saved, with the progress that it had.
  static absl::StatusOr<Bookmark> Restore(const plan::Source& source,
                                          const ConnectorContext& context,
                                          const proto::StoredSource& stored, Progress progress);

  // Of a source that has run out, and is not opened again.
  static Bookmark AtEnd(const plan::Source& source);

  // Another at the same place. REQUIRES: the source is shared.
  Bookmark Copy() const;
};

// A physical source in one dataflow. It has a task for each block; see block_task.h.
class SourceFeed final : public Feed {
 public:
  // `event_time` computes the source's event time, if it has one. `io` and `statistics` must
  // outlive the feed. `pacer` may be null.
  SourceFeed(plan::Source source, std::unique_ptr<const Transform> event_time, IoPool& io,
             Statistics& statistics, std::shared_ptr<Pacer> pacer);

  // Call it once, before any other method.
  void ReadFrom(Bookmark bookmark);

  // REQUIRES: the dataflow has been suspended.
  Bookmark TakeBookmark();

  // At a cut, or before the start.
  void Save(proto::StoredSource& stored, Transaction& transaction) const;

  void Start(Wake wake) override;
  std::unique_ptr<Task> Take() override;
  void Drain() override;
  void Suspend() override;
  void RunOut() override;
  FeedState Survey() const override;

 private:
  enum class Phase : uint8_t { kReading, kDraining, kRunningOut, kSuspending, kEnded };

  std::unique_ptr<Task> MakeTask(Portion portion, Pulse::Stamp stamp);

  const plan::Source source_;
  std::unique_ptr<const Transform> event_time_;  // Until `reading_` has it.
  IoPool& io_;
  Statistics& statistics_;
  std::shared_ptr<Pacer> pacer_;  // Null unless the source is live, once that is known.
  size_t block_limit_ = kDefaultBlockSize;
  std::unique_ptr<Intake> intake_;
  std::unique_ptr<Reading> reading_;
  std::optional<Pulse> pulse_;
  std::optional<Metronome> metronome_;
  uint64_t offset_ = 0;
  Phase phase_ = Phase::kReading;
  bool is_resumed_ = false;
  bool owes_progress_ = false;  // It has yet to say how far it had come before.
};

}  // namespace nes
