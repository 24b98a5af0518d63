#include "nes-runtime/input/source_feed.h"

#include <optional>
#include <utility>

#include "nes-runtime/input/block_task.h"
#include "nes-runtime/input/opened_input.h"
#include "nes-runtime/metronome.h"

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

class SourceFeed final : public Feed {
 public:
  SourceFeed(const plan::Source& plan, OpenedInput input,
             std::unique_ptr<const Transform> event_time, std::shared_ptr<RejectFile> rejects,
             IoPool& io, Statistics& statistics)
      : io_(io),
        source_(std::move(input.source)),
        reading_{.plan = plan,
                 .is_live = source_->is_live(),
                 .cutter = RecordCutter(std::move(input.records)),
                 .event_time = std::move(event_time),
                 .clock = MakeClock(plan, source_->is_live()),
                 .skips_bad_records = SkipsBadRecords(plan, source_->is_live()),
                 .statistics = statistics,
                 .log = FaultLog(source_->name(), plan.connector, std::move(rejects), statistics)},
        pulse_(plan) {}

  void Start(Wake wake) override {
    reading_.log.Start();
    pulse_.OnBlock();  // Silence counts from here.
    wake_ = wake;
    KeepTime();
    source_->Start(std::move(wake));
  }

  std::unique_ptr<Task> Take() override {
    if (has_ended_) return nullptr;
    if (std::optional<Block> block = source_->Claim()) {
      KeepTime();
      return MakeTask(*std::move(block), pulse_.OnBlock());
    }
    if (!metronome_) return nullptr;
    if (reading_.cutter.TakeOverdue()) return MakeTask({}, pulse_.OnBlock());
    if (!NeedsTime()) metronome_.reset();
    const std::optional<Pulse::Stamp> heartbeat = pulse_.OnNothing(source_->connection().is_up);
    return heartbeat ? MakeTask({}, *heartbeat) : nullptr;
  }

  void Drain() override { source_->Drain(); }

  FeedState Survey() const override {
    return {.time = reading_.greatest,
            .name = source_->name(),
            .connection = source_->connection().description,
            .is_live = reading_.is_live,
            .silence = pulse_.silence(),
            .rows_read = reading_.records,
            .bytes_read = offset_,
            .bytes_total = source_->size().value_or(0)};
  }

 private:
  void KeepTime() {
    if (!reading_.is_live || metronome_) return;
    metronome_.emplace(io_, pulse_.period().value_or(absl::FromChrono(RecordCutter::kPatience) / 4),
                       wake_);
  }

  // Otherwise the source can sleep until bytes come.
  bool NeedsTime() const {
    return pulse_.period() || !reading_.cutter.IsAtRest(blocks_) ||
           pulse_.silence() < absl::FromChrono(RecordCutter::kPatience) / 4;
  }

  std::unique_ptr<Task> MakeTask(Block block, Pulse::Stamp stamp) {
    has_ended_ = block.is_last();
    const uint64_t offset = std::exchange(offset_, offset_ + block.size);
    return MakeBlockTask(reading_, {blocks_++, offset, std::move(block), stamp});
  }

  IoPool& io_;
  std::unique_ptr<Source> source_;
  Reading reading_;
  Pulse pulse_;
  Wake wake_;
  std::optional<Metronome> metronome_;
  uint64_t blocks_ = 0;
  uint64_t offset_ = 0;
  bool has_ended_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Feed>> OpenSourceFeed(const plan::Source& source,
                                                     std::unique_ptr<const Transform> event_time,
                                                     const ConnectorContext& context,
                                                     Statistics& statistics) {
  NES_ASSIGN_OR_RETURN(OpenedInput input, OpenInput(source, context));
  NES_ASSIGN_OR_RETURN(auto rejects, OpenRejects(source.connector.options, context.files));
  return std::make_unique<SourceFeed>(source, std::move(input), std::move(event_time),
                                      std::move(rejects), context.io, statistics);
}

}  // namespace nes
