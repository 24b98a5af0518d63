#include "nes-runtime/input/block_task.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "absl/strings/str_format.h"

#include "nes-plan/operators/position.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/quality/row_grades.h"
#include "nes-runtime/quality/valve.h"

namespace nes {
namespace {

// As milliseconds these are in January or February of 1970; as seconds, from 1990 to 2100.
constexpr Period kPlausibleSeconds = {631'152'000, 4'102'444'800};

class BlockTask final : public Task {
 public:
  BlockTask(Reading& reading, ClaimedBlock claimed)
      : reading_(reading),
        range_{.begin = claimed.offset, .end = claimed.offset + claimed.portion.size},
        portion_(std::move(claimed.portion)),
        stamp_(claimed.stamp) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    absl::StatusOr<RecordRun> run = portion_.read ? portion_.read(thread.arena) : RecordRun();
    cut_status_ = run.status();
    if (run.ok()) run_ = *std::move(run);
    if (portion_.skipped_rows > 0) reading_.valve->Discard(portion_.skipped_rows, SteadyNow());
    if (run_.format == nullptr || ShedUnread(thread.arena)) {
      // Later blocks wait for this one, so the clock must hear of it even without rows.
      if (Selection none; reading_.clock != nullptr)
        verdict_ = reading_.clock->Judge(range_, {}, none);
      return absl::OkStatus();
    }
    BlockReader reader(run_, reading_.plan, reading_.log.wants_records(), thread.arena);
    absl::Status status = PassRows(reader, thread.arena, pipeline);
    lines_ = reader.records().lines();
    records_ = reader.record_count();
    remark_ = reader.records().Remark();
    faults_ = reader.TakeFaults();
    return status;
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    FaultLog& log = reading_.log;
    NES_RETURN_IF_ERROR(log.Locate(cut_status_));
    log.SkipLines(run_.skipped_lines);
    if (faults_.bad_records.count > 0 && !reading_.skips_bad_records)
      return log.FailOn(faults_.bad_records);
    NES_RETURN_IF_ERROR(outcome);
    NES_RETURN_IF_ERROR(log.Record(faults_, verdict_));
    Warn(log);
    log.SkipLines(lines_);
    if (portion_.ending == Ending::kRestart) log.RestartLines();
    reading_.statistics.rows_in += records_ + portion_.skipped_rows;
    reading_.statistics.shed_rows += shed_rows_ + portion_.skipped_rows;
    reading_.records += records_ + portion_.skipped_rows;
    if (records_ > 0) reading_.has_record_per_line = records_ == lines_;
    reading_.greatest = std::max<Ticks>(reading_.greatest, verdict_.greatest);
    if (reading_.clock != nullptr) reading_.clock->Forget(range_);
    reading_.progress = ProgressAfter();
    return reading_.progress;
  }

  Instant arrival() const override { return portion_.arrival; }

 private:
  // Returns whether the whole block has been dropped.
  bool ShedUnread(Arena& arena) {
    if (reading_.valve == nullptr || run_.records.size == 0) return false;
    const Instant now = SteadyNow();
    if (reading_.valve->Admits(portion_.arrival, now)) return false;
    records_ = lines_ = run_.format->CountLines(run_.records.view());
    if (!reading_.has_record_per_line || lines_ == 0 || run_.precedes_overlong)
      records_ = BlockReader(run_, reading_.plan, /*keeps_records=*/false, arena).record_count();
    shed_rows_ = records_;
    reading_.valve->Discard(shed_rows_, now);
    return true;
  }

  // Returns the weight of the rows that are left.
  double ShedRows(Rows& rows, Arena& arena) {
    if (reading_.valve == nullptr || rows.selection.size == 0) return 1;
    const Quality& quality = reading_.valve->quality();
    const auto grade = [&] {
      const Schema& schema = reading_.plan.schema;
      const size_t column = *quality.FindValueColumn(schema);
      return GradeRows(rows, column, schema[column].type, quality.value, arena);
    };
    const Valve::Sifted sifted = reading_.valve->Sift(rows.selection, grade, SteadyNow());
    shed_rows_ = sifted.dropped;
    return sifted.weight;
  }

  absl::Status PassRows(BlockReader& reader, Arena& arena, Pipeline pipeline) {
    const size_t size = reader.records().size();
    const size_t columns = reading_.plan.schema.size() + reading_.plan.provenance.size();
    Rows rows{.batch = AllocateColumnList(columns, size, arena),
              .selection = SelectAll(size, arena),
              .load = std::bind_front(&BlockReader::Load, &reader)};
    AddProvenance(rows.batch, arena);
    if (reading_.clock != nullptr) NES_RETURN_IF_ERROR(JudgeTimes(reader, rows, arena));
    SetWeight(ShedRows(rows, arena), rows.batch);
    return pipeline(rows);
  }

  void Warn(FaultLog& log) const {
    for (const std::string& warning : run_.warnings) log.Warn(warning, warning);
    if (!remark_.empty()) log.Warn("remark", remark_);
    const bool has_inferred_numbers = reading_.plan.is_inferred && reading_.clock != nullptr &&
                                      reading_.clock->window().time_type != Type::kTimestamp;
    if (has_inferred_numbers && kPlausibleSeconds.Holds(verdict_.greatest)) {
      log.Warn("seconds",
               absl::StrFormat("A window takes `%1$s` for milliseconds, but it looks like seconds. "
                               "If so, write TO_TIMESTAMP(%1$s).",
                               reading_.plan.event_time->time.ToString(reading_.plan.Output())));
    }
  }

  Progress ProgressAfter() const {
    Progress progress{.watermark = verdict_.watermark,
                      .ended = portion_.is_last(),
                      .silence = stamp_.silence,
                      .is_live = reading_.is_live};
    if (reading_.plan.KeepsArrivalTime()) progress.watermark = stamp_.arrival;
    if (portion_.ending != Ending::kEnd) return progress;
    const SourceClock* clock = reading_.clock.get();
    progress.last_watermark =
        clock == nullptr ? progress.watermark : clock->WatermarkAfter(reading_.greatest);
    progress.watermark = kEndOfTime;
    return progress;
  }

  void AddProvenance(const Batch& batch, Arena& arena) const {
    size_t column = reading_.plan.schema.size();
    for (const plan::Provenance& provenance : reading_.plan.provenance) {
      auto* values = arena.Allocate<uint64_t>(batch.size);
      batch.columns[column++].values = values;
      if (provenance.kind == plan::Provenance::Kind::kArrival) {
        std::fill_n(values, batch.size, stamp_.arrival);
      } else if (provenance.kind == plan::Provenance::Kind::kPosition) {
        // A run has at most one record more than it has bytes, so these never overlap.
        const uint64_t first = run_.offset + portion_.number;
        std::iota(values, values + batch.size, plan::FirstPositionOf(provenance.ordinal) + first);
      }
    }
  }

  void SetWeight(double weight, const Batch& batch) const {
    size_t column = reading_.plan.schema.size();
    for (const plan::Provenance& provenance : reading_.plan.provenance) {
      const ColumnData data = batch.columns[column++];
      if (provenance.kind == plan::Provenance::Kind::kWeight)
        std::fill_n(data.As<double>(), batch.size, weight);
    }
  }

  absl::Status JudgeTimes(BlockReader& reader, Rows& rows, Arena& arena) {
    const absl::StatusOr<Batch> computed = reading_.event_time->Apply(rows, arena);
    const Window& window = reading_.clock->window();
    // The clock must hear of the block even after an error.
    const absl::Span<const Ticks> times =
        reader.KeepTimed(computed.value_or(Batch()), window, stamp_.latest, rows.selection);
    std::vector<uint32_t> timed;
    if (reading_.log.wants_records()) timed.assign(rows.selection.begin(), rows.selection.end());
    verdict_ = reading_.clock->Judge(range_, times, rows.selection);
    if (verdict_.late_rows > 0) reader.NoteLate(timed, times, rows.selection, window);
    return computed.status();
  }

  Reading& reading_;
  const SourceClock::Range range_;
  Portion portion_;
  const Pulse::Stamp stamp_;

  // From Run, for Retire.
  absl::Status cut_status_;
  RecordRun run_;  // Its records are gone by then.
  std::string remark_;
  size_t lines_ = 0;
  size_t records_ = 0;
  size_t shed_rows_ = 0;
  BlockFaults faults_;
  SourceClock::Verdict verdict_;
};

}  // namespace

std::unique_ptr<Task> MakeBlockTask(Reading& reading, ClaimedBlock claimed) {
  return std::make_unique<BlockTask>(reading, std::move(claimed));
}

}  // namespace nes
