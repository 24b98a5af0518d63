#include "nes-runtime/input/block_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/simd/scan.h"

namespace nes {
namespace {

void Deselect(absl::Span<const uint32_t> unwanted, Selection& selection) {
  size_t kept = 0;
  for (const uint32_t row : selection) {
    if (!unwanted.empty() && unwanted.front() == row) {
      unwanted.remove_prefix(1);
    } else {
      selection.rows[kept++] = row;
    }
  }
  selection.size = kept;
}

}  // namespace

BlockReader::BlockReader(const RecordRun& run, const plan::Source& source, bool keeps_records,
                         Arena& arena)
    : run_(run), source_(source), arena_(arena) {
  for (Faults* left_out :
       {&faults_.bad_records, &faults_.without_time, &faults_.in_future, &faults_.late})
    left_out->keeps_records = keeps_records;
  const auto report = [&](size_t offset, absl::FunctionRef<std::string()> reason) {
    Note(faults_.bad_records, offset, reason);
  };
  records_ = run.format->Split(run.records, run.position, arena, report);
  if (run.precedes_overlong) report(run.records.size, DescribeOverlongRecord);
  record_count_ = records_->size() + faults_.bad_records.count;
}

void BlockReader::Load(Rows& rows, size_t column) {
  const bool is_judged = !source_.unread_columns.contains(column);
  const Column declared{.type = source_.schema[column].type,
                        .nullable = source_.schema[column].nullable || !is_judged};
  const ColumnData data = AllocateColumn(declared, records_->size(), arena_);
  rows.batch.columns[column] = data;
  if (rows.selection.size == 0) return;
  unread_.clear();
  records_->Convert(column, rows.selection, data, unread_);
  std::vector<uint32_t> bad;
  for (const uint32_t record : unread_) {
    if (declared.nullable) data.SetNull(record);
    const Flaw flaw = records_->Judge(column, record);
    if (declared.nullable && (flaw == Flaw::kNull || !is_judged)) continue;
    const bool is_bad = !declared.nullable || source_.is_inferred || flaw == Flaw::kAmbiguous;
    Note(is_bad ? faults_.bad_records : faults_.malformed_values, records_->OffsetOf(record),
         [&] { return records_->Explain(column, record); });
    if (is_bad) bad.push_back(record);
  }
  if (!bad.empty()) Deselect(bad, rows.selection);
}

absl::Span<const Ticks> BlockReader::KeepTimed(const Batch& times, const Window& window,
                                               Ticks latest, Selection& selection) {
  if (times.size == 0) return {};
  const ColumnData& column = times.columns[0];
  const Ticks* values = column.As<Ticks>();
  const Period range = window.Range();
  const auto [least, greatest] = FindExtremes({values, times.size});
  if (range.Holds(least) && range.Holds(greatest) && greatest <= latest &&
      !HasNulls(column, times.size))
    return {values, times.size};

  const auto has_time = [&](size_t index) {
    return !column.IsNull(index) && range.Holds(values[index]);
  };
  // The times may be a column of the rows, so they cannot be moved together in place.
  auto* kept = arena_.Allocate<Ticks>(times.size);
  selection.size = 0;
  for (size_t index = 0; index < times.size; ++index) {
    if (has_time(index) && values[index] <= latest) {
      kept[selection.size] = values[index];
      selection.rows[selection.size++] = selection.rows[index];
      continue;
    }
    Faults& faults = has_time(index) ? faults_.in_future : faults_.without_time;
    Note(faults, records_->OffsetOf(selection.rows[index]), [&]() -> std::string {
      if (column.IsNull(index)) {
        return absl::StrCat("Its time, `", source_.event_time->time.ToString(source_.Output()),
                            "`, is NULL or missing.");
      }
      if (!has_time(index)) return "Its time lies before the first window, or is too large.";
      return absl::StrCat("Its time, ", window.Print(values[index]),
                          ", is further ahead of the clock than max_clock_skew allows.");
    });
  }
  return {kept, selection.size};
}

void BlockReader::NoteLate(absl::Span<const uint32_t> timed, absl::Span<const Ticks> times,
                           Selection kept, const Window& window) {
  for (size_t index = 0; index < timed.size(); ++index) {
    if (std::ranges::binary_search(kept, timed[index])) continue;
    Note(faults_.late, records_->OffsetOf(timed[index]), [&] {
      return absl::StrCat("Its time, ", window.Print(times[index]),
                          ", lies further back than max_delay allows.");
    });
  }
}

void BlockReader::Note(Faults& faults, size_t offset,
                       absl::FunctionRef<std::string()> reason) const {
  ++faults.count;
  std::vector<Fault>& first = faults.first;
  if (faults.keeps_records) {
    const absl::string_view rest = run_.records.view().substr(offset);
    const absl::string_view record =
        run_.format->ShowRecord(rest.substr(0, run_.format->MeasureFirstRecord(rest)));
    first.push_back(
        {.offset = offset,
         .reason = reason(),
         .record = std::string(absl::StripSuffix(absl::StripSuffix(record, "\n"), "\r"))});
  } else if (first.size() < Faults::kReported || offset < first.back().offset) {
    first.insert(std::ranges::upper_bound(first, offset, {}, &Fault::offset),
                 {.offset = offset, .reason = reason()});
    first.resize(std::min(first.size(), Faults::kReported));
  }
}

void BlockReader::Locate(Faults& faults) const {
  std::ranges::sort(faults.first, {}, &Fault::offset);
  size_t offset = 0;
  size_t line = 0;
  for (Fault& fault : faults.first) {
    line += run_.format->CountLines(run_.records.view().substr(offset, fault.offset - offset));
    offset = fault.offset;
    fault.line = line;
  }
}

BlockFaults BlockReader::TakeFaults() {
  for (Faults* faults : {&faults_.bad_records, &faults_.malformed_values, &faults_.without_time,
                         &faults_.in_future, &faults_.late}) {
    Locate(*faults);
  }
  return std::move(faults_);
}

}  // namespace nes
