#include "nes-runtime/input/time/timetable.h"

#include <algorithm>
#include <type_traits>

#include "nes-common/data/constant.h"
#include "nes-common/data/type_dispatch.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

absl::StatusOr<size_t> FindTimeColumn(const Expectation& expected) {
  const Schema& schema = expected.schema;
  if (!expected.options.Has("time_column")) {
    const auto first = std::ranges::find(schema, Type::kTimestamp, &Column::type);
    if (first != schema.end()) return first - schema.begin();
    return InvalidInput(
        "`replay_speed` needs the rows' time. Name its column with time_column = '...'.");
  }
  const std::string& name = expected.options.GetText("time_column");
  const std::vector<size_t> matches =
      MatchName({.spelling = name, .quoted = true}, NamesOf(schema));
  if (matches.size() != 1) {
    return InvalidInput("`time_column` names %s, but there is no such column.%s", Excerpt(name),
                        Suggest(name, Spellings(NamesOf(schema))));
  }
  const Type type = schema[matches[0]].type;
  if (type == Type::kTimestamp || IsInteger(type)) return matches[0];
  return InvalidInput(
      "`time_column` must be a TIMESTAMP, or an integer in milliseconds, but `%s` is %s.", name,
      NameOf(type));
}

}  // namespace

absl::StatusOr<Timetable> Timetable::Make(const Expectation& expected) {
  const Options& options = expected.options;
  Timetable timetable;
  if (options.Has("rows_per_second")) {
    timetable.speed_ = options.GetNumber("rows_per_second");
    return timetable;
  }
  timetable.speed_ = options.GetNumber("replay_speed");
  NES_ASSIGN_OR_RETURN(timetable.time_index_, FindTimeColumn(expected));
  timetable.time_column_ = expected.schema[*timetable.time_index_];
  if (!options.Has("replay_from")) return timetable;
  const std::string& from = options.GetText("replay_from");
  if (const auto milliseconds = Constant::Parse(Type::kInt64, from)) {
    timetable.origin_ = absl::FromUnixMillis(static_cast<int64_t>(milliseconds->bits));
  } else if (const auto time = Constant::Parse(Type::kTimestamp, from)) {
    timetable.origin_ = absl::FromUnixMicros(static_cast<int64_t>(time->bits));
  } else {
    return InvalidInput(
        "`replay_from` takes a time such as '2026-03-01 10:00:00', or milliseconds, not %s.",
        Excerpt(from));
  }
  return timetable;
}

std::vector<std::optional<absl::Time>> Timetable::ReadTimes(Records& records, Arena& arena) const {
  std::vector<std::optional<absl::Time>> times(records.size());
  if (!time_index_ || times.empty()) return times;
  const ColumnData data = AllocateColumn(time_column_, records.size(), arena);
  std::vector<uint32_t> unread;
  records.Convert(*time_index_, SelectAll(records.size(), arena), data, unread);
  const absl::Duration tick =
      time_column_.type == Type::kTimestamp ? absl::Microseconds(1) : absl::Milliseconds(1);
  DispatchOnStorage(time_column_.type, [&]<typename Stored>() {
    if constexpr (std::is_integral_v<Stored>) {
      for (size_t row = 0; row < times.size(); ++row) {
        if (data.IsNull(row)) continue;
        times[row] = absl::UnixEpoch() + tick * static_cast<int64_t>(data.As<Stored>()[row]);
      }
    }
  });
  for (const uint32_t row : unread) times[row].reset();
  return times;
}

std::vector<Timetable::Departure> Timetable::Schedule(const RecordRun& run, Arena& arena) {
  std::vector<Departure> departures = {{.offset = 0, .due = due_}};
  if (run.records.size == 0) return departures;
  const auto records =
      run.format->Split(run.records, run.position, arena, [](size_t, auto /*reason*/) {});
  const std::vector<std::optional<absl::Time>> times = ReadTimes(*records, arena);
  for (uint32_t row = 0; row < records->size(); ++row) {
    if (!origin_) origin_ = times[row];
    absl::Duration due = due_;
    if (!time_index_) due = absl::Seconds(rows_++) / speed_;
    if (times[row]) due = (*times[row] - *origin_) / speed_;
    if (due <= due_) continue;
    due_ = due;
    departures.push_back({.offset = records->OffsetOf(row), .due = due});
  }
  return departures;
}

}  // namespace nes
