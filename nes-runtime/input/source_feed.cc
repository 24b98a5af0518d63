#include "nes-runtime/input/source_feed.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "nes-common/suggestion.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/fault_log.h"
#include "nes-runtime/input/input_format.h"
#include "nes-runtime/input/record_cutter.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/input/time/pulse.h"
#include "nes-runtime/input/time/source_clock.h"
#include "nes-runtime/metronome.h"

namespace nes {
namespace {

// What all tasks of one source share.
struct Reading {
  plan::Source plan;
  bool is_live = false;
  std::unique_ptr<InputFormat> format;
  RecordCutter cutter{*format, is_live};
  std::unique_ptr<const Transform> event_time;
  std::unique_ptr<SourceClock> clock;  // Null unless the rows have times of their own.
  bool skips_bad_records = false;
  Statistics& statistics;
  FaultLog log;

  // Of the tasks that have retired.
  std::atomic<uint64_t> records = 0;
  std::atomic<Ticks> greatest = kStartOfTime;
};

class BlockTask final : public Task {
 public:
  BlockTask(Reading& reading, uint64_t number, uint64_t offset, Block block, Pulse::Stamp stamp)
      : reading_(reading),
        number_(number),
        range_{.begin = offset, .end = offset + block.size},
        block_(std::move(block)),
        stamp_(stamp) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    Arena& arena = thread.arena;
    const auto cut = reading_.cutter.ReadAndCut(number_, block_, arena);
    cut_status_ = cut.status();
    const auto [records, skipped_lines] = cut.value_or(RecordCutter::Cut());
    BlockReader reader(*reading_.format, reading_.plan, records, arena, faults_);
    skipped_lines_ = skipped_lines;
    lines_ = reader.line_feeds();
    records_ = reader.size() + faults_.bad_records.count;

    const size_t columns = reading_.plan.schema.size() + reading_.plan.provenance.size();
    Rows rows{.batch = AllocateColumnList(columns, reader.size(), arena),
              .selection = SelectAll(reader.size(), arena),
              .load = std::bind_front(&BlockReader::Load, &reader)};
    AddProvenance(rows.batch, arena);
    if (reading_.clock != nullptr) NES_RETURN_IF_ERROR(JudgeTimes(reader, rows, arena));
    return pipeline(rows);
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    FaultLog& log = reading_.log;
    NES_RETURN_IF_ERROR(log.Locate(cut_status_));
    log.SkipLines(skipped_lines_);
    if (faults_.bad_records.count > 0 && !reading_.skips_bad_records) {
      ++reading_.statistics.bad_rows;
      return log.FailOn(faults_.bad_records);
    }
    NES_RETURN_IF_ERROR(outcome);
    log.Record(faults_, verdict_);
    log.SkipLines(lines_);
    reading_.statistics.rows_in += records_;
    reading_.records += records_;
    reading_.greatest = std::max<Ticks>(reading_.greatest, verdict_.greatest);
    if (reading_.clock != nullptr) reading_.clock->Forget(range_);
    return ProgressAfter();
  }

 private:
  Progress ProgressAfter() const {
    Progress progress{.watermark = verdict_.watermark,
                      .ended = block_.ending != Ending::kMore,
                      .silence = stamp_.silence,
                      .is_live = reading_.is_live};
    if (reading_.plan.KeepsArrivalTime()) progress.watermark = stamp_.arrival;
    if (block_.ending != Ending::kEnd) return progress;
    const SourceClock* clock = reading_.clock.get();
    progress.last_watermark =
        clock == nullptr ? progress.watermark : clock->WatermarkAfter(reading_.greatest);
    progress.watermark = kEndOfTime;
    return progress;
  }

  void AddProvenance(const Batch& batch, Arena& arena) const {
    constexpr int kPositionBits = 48;
    size_t column = reading_.plan.schema.size();
    for (const plan::Provenance& provenance : reading_.plan.provenance) {
      auto* values = arena.Allocate<uint64_t>(batch.size);
      batch.columns[column++].values = values;
      if (provenance.kind == plan::Provenance::Kind::kArrival) {
        std::fill_n(values, batch.size, stamp_.arrival);
        continue;
      }
      // A block ends at most one record more than it has bytes, so these never overlap.
      const uint64_t first = range_.begin + number_;
      std::iota(values, values + batch.size,
                (uint64_t{provenance.ordinal} << kPositionBits) + first);
    }
  }

  absl::Status JudgeTimes(BlockReader& reader, Rows& rows, Arena& arena) {
    const absl::StatusOr<Batch> computed = reading_.event_time->Apply(rows, arena);
    // Later blocks wait for this one, so the clock must hear of it even after an error.
    const absl::Span<const Ticks> times = reader.KeepTimed(
        computed.value_or(Batch()), reading_.clock->window(), stamp_.latest, rows.selection);
    verdict_ = reading_.clock->Judge(range_, times, rows.selection);
    return computed.status();
  }

  Reading& reading_;
  const uint64_t number_;
  const SourceClock::Range range_;
  Block block_;
  const Pulse::Stamp stamp_;

  // From Run, for Retire.
  absl::Status cut_status_;
  size_t skipped_lines_ = 0;
  size_t lines_ = 0;
  size_t records_ = 0;
  BlockFaults faults_;
  SourceClock::Verdict verdict_;
};

std::unique_ptr<SourceClock> MakeClock(const plan::Source& source, bool is_live) {
  if (!source.event_time || source.KeepsArrivalTime()) return nullptr;
  const Options& options = source.connector.options;
  const absl::Duration usual_delay = absl::Seconds(is_live ? 1 : 0);
  return std::make_unique<SourceClock>(
      source.event_time->window,
      options.Has("max_delay") ? options.GetDuration("max_delay") : usual_delay, is_live);
}

bool SkipsBadRecords(const Options& options, bool is_live) {
  return options.Has("on_error") ? options.GetText("on_error") == "skip" : is_live;
}

class SourceFeed final : public Feed {
 public:
  SourceFeed(const plan::Source& plan, std::unique_ptr<Source> source,
             std::unique_ptr<InputFormat> format, std::unique_ptr<const Transform> event_time,
             IoPool& io, Statistics& statistics)
      : io_(io),
        source_(std::move(source)),
        reading_{.plan = plan,
                 .is_live = source_->is_live(),
                 .format = std::move(format),
                 .event_time = std::move(event_time),
                 .clock = MakeClock(plan, source_->is_live()),
                 .skips_bad_records = SkipsBadRecords(plan.connector.options, source_->is_live()),
                 .statistics = statistics,
                 .log = FaultLog(source_->name(), plan.connector, statistics)},
        pulse_(plan) {}

  void Start(Wake wake) override {
    pulse_.OnBlock();  // Silence counts from here.
    const std::optional<absl::Duration> period = pulse_.period();
    if (period && source_->is_live()) metronome_.emplace(io_, *period, wake);
    source_->Start(std::move(wake));
  }

  std::unique_ptr<Task> Take() override {
    if (has_ended_) return nullptr;
    if (std::optional<Block> block = source_->Claim()) {
      return MakeTask(*std::move(block), pulse_.OnBlock());
    }
    if (!metronome_) return nullptr;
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
  std::unique_ptr<Task> MakeTask(Block block, Pulse::Stamp stamp) {
    has_ended_ = block.ending != Ending::kMore;
    const uint64_t offset = std::exchange(offset_, offset_ + block.size);
    return std::make_unique<BlockTask>(reading_, blocks_++, offset, std::move(block), stamp);
  }

  IoPool& io_;
  std::unique_ptr<Source> source_;
  Reading reading_;
  Pulse pulse_;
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
  const Connector& connector = source.connector;
  NES_ASSIGN_OR_RETURN(const auto* type, Registry<SourceConnector>::Get(connector.type, "source"));
  NES_ASSIGN_OR_RETURN(const auto* format,
                       Registry<InputFormatFactory>::Get(connector.format(), "input format"));
  NES_RETURN_IF_ERROR(connector.CheckColumns(source.schema));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Source> opened, type->open(connector.options, context));
  if (source.must_end && opened->is_live()) return plan::WouldWaitForEver(Excerpt(opened->name()));
  return std::make_unique<SourceFeed>(source, std::move(opened),
                                      format->create(connector.options, source.schema),
                                      std::move(event_time), context.io, statistics);
}

}  // namespace nes
