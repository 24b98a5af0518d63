#include "nes-runtime/input/block_reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace nes {
namespace {

bool IsBlank(Text field) { return absl::StripAsciiWhitespace(field.view()).empty(); }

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

BlockReader::BlockReader(const InputFormat& format, const plan::Source& source, Text bytes,
                         Arena& arena, BlockFaults& faults)
    : source_(source), bytes_(bytes), arena_(arena), faults_(faults) {
  records_ =
      format.Split(bytes, arena, [&](size_t offset, absl::FunctionRef<std::string()> reason) {
        Note(faults_.bad_records, offset, reason);
      });
}

void BlockReader::Load(Rows& rows, size_t column) {
  const Column& declared = source_.schema[column];
  const ColumnData data = AllocateColumn(declared, size(), arena_);
  rows.batch.columns[column] = data;
  if (rows.selection.size == 0) return;
  unread_.clear();
  records_->Convert(column, rows.selection, data, unread_);
  for (const uint32_t record : unread_) {
    const Text field = records_->Field(column, record);
    if (declared.nullable) data.SetNull(record);
    if (declared.nullable && (IsBlank(field) || source_.unread_columns.contains(column))) continue;
    Note(declared.nullable ? faults_.malformed_values : faults_.bad_records,
         records_->OffsetOf(record), [&] { return records_->Explain(column, record); });
  }
  if (!declared.nullable && !unread_.empty()) Deselect(unread_, rows.selection);
}

absl::Span<const Ticks> BlockReader::KeepTimed(const Batch& times, const Window& window,
                                               Ticks latest, Selection& selection) {
  if (times.size == 0) return {};
  const ColumnData& column = times.columns[0];
  const Ticks* values = column.As<Ticks>();
  const Period range = window.Range();
  const auto has_time = [&](size_t index) {
    return !column.IsNull(index) && range.Holds(values[index]);
  };
  const auto is_timed = [&](size_t index) {
    return has_time(index) && values[index] <= latest;
  };
  size_t timed = 0;
  while (timed < times.size && is_timed(timed)) ++timed;
  if (timed == times.size) return {values, timed};

  // The times may be a column of the rows, so they cannot be moved together in place.
  auto* kept = arena_.Allocate<Ticks>(times.size);
  selection.size = 0;
  for (size_t index = 0; index < times.size; ++index) {
    if (is_timed(index)) {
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

void BlockReader::Note(Faults& faults, size_t offset,
                       absl::FunctionRef<std::string()> reason) const {
  ++faults.count;
  if (offset >= faults.offset) return;
  faults.offset = offset;
  faults.line = std::count(bytes_.data, bytes_.data + offset, '\n');
  faults.reason = reason();
}

}  // namespace nes
