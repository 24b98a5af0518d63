#include "nes-runtime/input/source_feed.h"

#include <functional>
#include <optional>
#include <utility>

#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/fault_log.h"
#include "nes-runtime/input/input_format.h"
#include "nes-runtime/input/record_cutter.h"
#include "nes-runtime/input/source.h"
#include "nes-runtime/input/source_clock.h"

namespace nes {
namespace {

// What all tasks of one source share.
struct Reading {
  plan::Source plan;
  bool is_live = false;
  std::unique_ptr<InputFormat> format;
  RecordCutter cutter{*format, is_live};
  std::unique_ptr<const Transform> event_time;
  std::unique_ptr<SourceClock> clock;  // Null without event time.
  bool skips_bad_records = false;
  Statistics& statistics;
  FaultLog log;
};

class BlockTask final : public Task {
 public:
  BlockTask(Reading& reading, uint64_t number, uint64_t offset, Block block)
      : reading_(reading),
        number_(number),
        range_{.begin = offset, .end = offset + block.size},
        block_(std::move(block)) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    Arena& arena = thread.arena;
    const auto cut = reading_.cutter.ReadAndCut(number_, block_, arena);
    cut_status_ = cut.status();
    const auto [records, skipped_lines] = cut.value_or(RecordCutter::Cut());
    BlockReader reader(*reading_.format, reading_.plan, records, arena, faults_);
    skipped_lines_ = skipped_lines;
    lines_ = reader.line_feeds();
    records_ = reader.size() + faults_.bad_records.count;

    Rows rows{.batch = AllocateColumnList(reading_.plan.schema.size(), reader.size(), arena),
              .selection = SelectAll(reader.size(), arena),
              .load = std::bind_front(&BlockReader::Load, &reader)};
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
    if (reading_.clock != nullptr) reading_.clock->Forget(range_);
    return Progress{.watermark = block_.ending == Ending::kEnd ? kEndOfTime : verdict_.watermark,
                    .ended = block_.ending != Ending::kMore};
  }

 private:
  absl::Status JudgeTimes(BlockReader& reader, Rows& rows, Arena& arena) {
    const absl::StatusOr<Batch> computed = reading_.event_time->Apply(rows, arena);
    // Later blocks wait for this one, so the clock must hear of it even after an error.
    const absl::Span<const Ticks> times =
        reader.KeepTimed(computed.value_or(Batch()), reading_.clock->window(), rows.selection);
    verdict_ = reading_.clock->Judge(range_, times, rows.selection);
    return computed.status();
  }

  Reading& reading_;
  const uint64_t number_;
  const SourceClock::Range range_;
  Block block_;

  // From Run, for Retire.
  absl::Status cut_status_;
  size_t skipped_lines_ = 0;
  size_t lines_ = 0;
  size_t records_ = 0;
  BlockFaults faults_;
  SourceClock::Verdict verdict_;
};

std::unique_ptr<SourceClock> MakeClock(const plan::Source& source, bool is_live) {
  if (!source.event_time) return nullptr;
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
             Statistics& statistics)
      : source_(std::move(source)),
        reading_{.plan = plan,
                 .is_live = source_->is_live(),
                 .format = std::move(format),
                 .event_time = std::move(event_time),
                 .clock = MakeClock(plan, source_->is_live()),
                 .skips_bad_records = SkipsBadRecords(plan.connector.options, source_->is_live()),
                 .statistics = statistics,
                 .log = FaultLog(source_->name(), statistics)} {}

  void Start(Wake wake) override { source_->Start(std::move(wake)); }

  std::unique_ptr<Task> Take() override {
    std::optional<Block> block = has_ended_ ? std::nullopt : source_->Claim();
    if (!block) return nullptr;
    has_ended_ = block->ending != Ending::kMore;
    const uint64_t offset = std::exchange(offset_, offset_ + block->size);
    return std::make_unique<BlockTask>(reading_, blocks_++, offset, *std::move(block));
  }

  void Drain() override { source_->Drain(); }

 private:
  std::unique_ptr<Source> source_;
  Reading reading_;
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
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Source> opened, type->open(connector.options, context));
  return std::make_unique<SourceFeed>(source, std::move(opened),
                                      format->create(connector.options, source.schema),
                                      std::move(event_time), statistics);
}

}  // namespace nes
