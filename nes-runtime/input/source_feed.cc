#include "nes-runtime/input/source_feed.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/memory/memory.h"

#include "grpc/stored.pb.h"
#include "nes-common/status.h"
#include "nes-runtime/dataflow/ended_feed.h"
#include "nes-runtime/quality/pacer.h"
#include "nes-runtime/sharing/shared_sources.h"

namespace nes {
namespace {

std::unique_ptr<SourceClock> MakeClock(const plan::Source& source, bool is_live) {
  if (!source.event_time || source.KeepsArrivalTime()) return nullptr;
  const Options& options = source.connector.options;
  const absl::Duration usual_delay = absl::Seconds(is_live ? 1 : 0);
  return std::make_unique<SourceClock>(
      source.event_time->window,
      options.Has("max_delay") ? options.GetDuration("max_delay") : usual_delay, is_live);
}

std::unique_ptr<SourceClock> CopyOf(const SourceClock* clock) {
  return clock == nullptr ? nullptr : std::make_unique<SourceClock>(*clock);
}

// Under an inferred schema, a bad record more likely shows a wrong guess than bad data.
bool SkipsBadRecords(const plan::Source& source, bool is_live) {
  const Options& options = source.connector.options;
  if (options.Has("on_error")) return options.GetText("on_error") == "skip";
  return is_live && !source.is_inferred;
}

absl::StatusOr<std::shared_ptr<RejectFile>> OpenRejects(const Options& options,
                                                        const FileRoot& files) {
  if (!options.Has("rejects")) return nullptr;
  return RejectFile::Open(files, options.GetText("rejects"), options.GetCount("rejects_size"));
}

absl::StatusOr<Bookmark> MarkStart(absl::StatusOr<std::unique_ptr<Intake>> intake,
                                   const plan::Source& source, const FileRoot& files) {
  NES_RETURN_IF_ERROR(intake.status());
  NES_ASSIGN_OR_RETURN(auto rejects, OpenRejects(source.connector.options, files));
  std::unique_ptr<SourceClock> clock = MakeClock(source, (*intake)->is_live());
  return Bookmark{.intake = *std::move(intake),
                  .rejects = std::move(rejects),
                  .clock = std::move(clock),
                  .pulse = Pulse(source)};
}

// A source without the column of values is left alone.
Valve* ValveOf(Pacer* pacer, const Schema& schema) {
  Valve* const valve = pacer == nullptr ? nullptr : pacer->valve();
  if (valve == nullptr || valve->quality().value.empty()) return valve;
  return valve->quality().FindValueColumn(schema) ? valve : nullptr;
}

class SpentIntake final : public Intake {
 public:
  std::string name() const override { return "a source that has ended"; }
  bool is_live() const override { return false; }
  void Start(Wake /*wake*/) override {}
  std::optional<Portion> Claim() override { return Portion{.ending = Ending::kEnd}; }
  void Drain() override {}
  std::unique_ptr<Intake> Fork() const override { return std::make_unique<SpentIntake>(); }
};

// Has no rows, and ends for now with the progress of the tasks before it.
class SuspensionTask final : public Task {
 public:
  explicit SuspensionTask(const Reading& reading) : reading_(reading) {}

  absl::Status Run(Thread& /*thread*/, Pipeline /*pipeline*/) override { return absl::OkStatus(); }

  absl::StatusOr<Progress> Retire(absl::Status /*outcome*/) override {
    Progress progress = reading_.progress;
    progress.ended = progress.is_suspended = true;
    return progress;
  }

 private:
  const Reading& reading_;
};

}  // namespace

absl::StatusOr<Bookmark> Bookmark::Open(const plan::Source& source, const ConnectorContext& context,
                                        bool is_durable) {
  return MarkStart(SharedSources::Admits(source.connector, context)
                       ? context.shared->Join(source, context, is_durable)
                       : OpenOwnIntake(source, context, {}),
                   source, context.files);
}

absl::StatusOr<Bookmark> Bookmark::Restore(const plan::Source& source,
                                           const ConnectorContext& context,
                                           const proto::StoredSource& stored, Progress progress) {
  NES_ASSIGN_OR_RETURN(Bookmark bookmark,
                       MarkStart(stored.log() != 0 ? context.shared->Rejoin(source, context, stored)
                                                   : OpenOwnIntake(source, context, stored),
                                 source, context.files));
  if (bookmark.rejects != nullptr) bookmark.rejects->Keep();
  if (bookmark.clock != nullptr && !stored.greatest_before().empty())
    bookmark.clock->Restore({stored.greatest_before().begin(), stored.greatest_before().end()});
  bookmark.offset = stored.offset();
  bookmark.lines = stored.lines();
  bookmark.greatest = stored.greatest();
  progress.silence.reset();  // It has yet to show that it still is idle.
  bookmark.progress = progress;
  return bookmark;
}

Bookmark Bookmark::AtEnd(const plan::Source& source) {
  return {
      .intake = std::make_unique<SpentIntake>(), .pulse = Pulse(source), .progress = Progress()};
}

Bookmark Bookmark::Copy() const {
  std::unique_ptr<Intake> fork = intake->Fork();
  NES_CHECK(fork != nullptr);
  return {std::move(fork), rejects, CopyOf(clock.get()), pulse, offset, lines, greatest, progress};
}

SourceFeed::SourceFeed(plan::Source source, std::unique_ptr<const Transform> event_time, IoPool& io,
                       Statistics& statistics, std::shared_ptr<Pacer> pacer)
    : source_(std::move(source)),
      event_time_(std::move(event_time)),
      io_(io),
      statistics_(statistics),
      pacer_(std::move(pacer)) {}

void SourceFeed::ReadFrom(Bookmark bookmark) {
  intake_ = std::move(bookmark.intake);
  if (!intake_->is_live()) pacer_ = nullptr;
  Valve* const valve = ValveOf(pacer_.get(), source_.schema);
  if (valve != nullptr) intake_->AllowShedding(/*may_skip=*/valve->quality().LeastShare() == 0);
  // A Reading cannot be moved, and make_unique takes no designated initializers.
  reading_ = absl::WrapUnique(new Reading{
      .plan = source_,
      .is_live = intake_->is_live(),
      .event_time = std::move(event_time_),
      .clock = std::move(bookmark.clock),
      .skips_bad_records = SkipsBadRecords(source_, intake_->is_live()),
      .statistics = statistics_,
      .log = FaultLog(intake_->name(), source_.connector, std::move(bookmark.rejects), statistics_),
      .valve = valve,
      .greatest = bookmark.greatest,
      .progress = bookmark.progress.value_or(Progress())});
  reading_->log.SkipLines(bookmark.lines);
  pulse_.emplace(bookmark.pulse);
  offset_ = bookmark.offset;
  is_resumed_ = owes_progress_ = bookmark.progress.has_value();
}

Bookmark SourceFeed::TakeBookmark() {
  return {.intake = std::move(intake_),
          .rejects = reading_->log.rejects(),
          .clock = CopyOf(reading_->clock.get()),
          .pulse = *pulse_,
          .offset = offset_,
          .lines = reading_->log.lines_so_far(),
          .greatest = reading_->greatest,
          .progress = reading_->progress};
}

void SourceFeed::Save(proto::StoredSource& stored, Transaction& transaction) const {
  intake_->Save(stored, transaction);
  stored.set_offset(offset_);
  stored.set_lines(reading_->log.lines_so_far());
  stored.set_greatest(reading_->greatest);
  if (reading_->clock == nullptr) return;
  const std::map<uint64_t, Ticks>& known = reading_->clock->greatest_before();
  stored.mutable_greatest_before()->insert(known.begin(), known.end());
}

void SourceFeed::Start(Wake wake) {
  reading_->log.Start();
  if (!is_resumed_) pulse_->OnBlock();  // Silence counts from here.
  if (const std::optional<absl::Duration> period = pulse_->period(); period && reading_->is_live)
    metronome_.emplace(io_, *period, wake);
  intake_->Start(std::move(wake));
}

std::unique_ptr<Task> SourceFeed::Take() {
  if (phase_ == Phase::kEnded) return nullptr;
  if (phase_ == Phase::kSuspending) {
    phase_ = Phase::kEnded;
    return std::make_unique<SuspensionTask>(*reading_);
  }
  if (std::exchange(owes_progress_, false)) return MakeProgressTask(reading_->progress);
  if (pacer_ != nullptr && pacer_->train_bytes() != block_limit_)
    intake_->LimitBlocks(block_limit_ = pacer_->train_bytes());
  if (std::optional<Portion> portion = intake_->Claim())
    return MakeTask(*std::move(portion), pulse_->OnBlock());
  if (!metronome_) return nullptr;
  const std::optional<Pulse::Stamp> heartbeat = pulse_->OnNothing(intake_->connection().is_up);
  return heartbeat ? MakeTask({}, *heartbeat) : nullptr;
}

std::unique_ptr<Task> SourceFeed::MakeTask(Portion portion, Pulse::Stamp stamp) {
  if (portion.is_last() && std::exchange(phase_, Phase::kEnded) == Phase::kRunningOut)
    portion.ending = Ending::kEnd;
  if (reading_->is_live && portion.arrival == kUnknownInstant) portion.arrival = SteadyNow();
  if (pacer_ != nullptr) pacer_->NoteInput(portion.size);
  const uint64_t offset = std::exchange(offset_, offset_ + portion.size);
  return MakeBlockTask(*reading_, {offset, std::move(portion), stamp});
}

void SourceFeed::Drain() {
  if (phase_ != Phase::kReading) return;
  phase_ = Phase::kDraining;
  intake_->Drain();
}

void SourceFeed::RunOut() {
  if (phase_ != Phase::kReading) return;
  phase_ = Phase::kRunningOut;
  intake_->Drain();
}

void SourceFeed::Suspend() {
  if (phase_ == Phase::kReading) phase_ = Phase::kSuspending;
}

FeedState SourceFeed::Survey() const {
  return {.time = reading_->greatest,
          .connection = intake_->connection(),
          .name = intake_->name(),
          .is_live = reading_->is_live,
          .is_resumed = is_resumed_,
          .silence = pulse_->silence(),
          .rows_read = reading_->records,
          .bytes_read = offset_,
          .bytes_total = intake_->size().value_or(0)};
}

}  // namespace nes
