#include "nes-sql/time/window_binder.h"

#include <utility>

#include "nes-common/time/duration.h"
#include "nes-common/time/overlap.h"
#include "nes-common/time/zone.h"
#include "nes-functions/type_rules.h"
#include "nes-sql/time/provenance.h"

namespace nes::sql {
namespace {

using Kind = WindowClause::Kind;

// `what` completes "A window's ...".
absl::StatusOr<Ticks> ToTicks(const Length& length, const Window& window, absl::string_view what,
                              Ticks least = 1) {
  if (length.rows || length.duration == absl::InfiniteDuration()) {
    return ErrorAt(length.location, "This window's %s is a length of time, such as 10 SEC.", what);
  }
  const Ticks ticks = length.duration / window.tick();
  if (ticks >= least && ticks * window.tick() == length.duration) return ticks;
  return ErrorAt(length.location, "A window's %s must be %s or a multiple of it.", what,
                 DescribeDuration(window.tick()));
}

absl::StatusOr<uint64_t> ToRows(const Length& length) {
  if (length.rows.value_or(0) > 0) return *length.rows;
  return ErrorAt(length.location,
                 "Give both the size and the advance as 1 ROWS or more, or both as times.");
}

absl::Status CheckOverlap(uint64_t size, uint64_t advance, const WindowClause& clause) {
  const uint64_t windows = WindowsPerRow(size, advance);
  if (windows <= kMostWindowsPerRow) return absl::OkStatus();
  return ErrorAt(clause.advance.value_or(*clause.size).location,
                 "Each row would lie in %d windows and make as many results, but the limit is %d. "
                 "Advance by more, or make the window smaller.",
                 windows, kMostWindowsPerRow);
}

absl::Status PutInZone(const Identifier& name, const WindowClause& clause, Window& window) {
  NES_ASSIGN_OR_RETURN(const absl::TimeZone zone, At(name.location, LoadZone(name.name.spelling)));
  if (window.advance != window.size) {
    return ErrorAt(name.location,
                   "Only TUMBLING windows take a TIME ZONE. Shift these with OFFSET instead.");
  }
  // Changes of the clocks do not move windows that divide an hour, and a repeated hour has its own.
  if (absl::Hours(1) % clause.size->duration == absl::ZeroDuration()) {
    const absl::Time reference = absl::FromCivil(absl::CivilYear(2026), absl::UTCTimeZone());
    const Ticks ahead = (absl::Seconds(zone.At(reference).offset) / window.tick()) % window.size;
    window.offset = (window.offset - ahead + window.size) % window.size;
    return absl::OkStatus();
  }
  window.zone = zone;
  if (window.IsValid()) return absl::OkStatus();
  return ErrorAt(name.location, "With a TIME ZONE, the size and the offset must be whole seconds.");
}

absl::StatusOr<Runs> BindRowWindows(const WindowClause& clause) {
  if (clause.offset || clause.zone) {
    return ErrorAt(clause.location,
                   "A window of rows takes neither OFFSET nor TIME ZONE. Leave it out.");
  }
  RowWindows windows;
  NES_ASSIGN_OR_RETURN(windows.size, ToRows(*clause.size));
  NES_ASSIGN_OR_RETURN(windows.advance, ToRows(clause.advance.value_or(*clause.size)));
  NES_RETURN_IF_ERROR(CheckOverlap(windows.size, windows.advance, clause));
  return windows;
}

absl::StatusOr<Runs> BindRuns(const WindowClause& clause, const Window& instants) {
  if (clause.kind == Kind::kSession) {
    NES_ASSIGN_OR_RETURN(const Ticks gap, ToTicks(*clause.size, instants, "gap"));
    return Sessions{gap};
  }
  if (clause.kind != Kind::kThreshold) return BindRowWindows(clause);
  Thresholds thresholds{.emits_on_open = clause.emits_on_open};
  if (clause.size) {
    NES_ASSIGN_OR_RETURN(thresholds.least_duration, ToTicks(*clause.size, instants, "FOR", 0));
  }
  return thresholds;
}

absl::StatusOr<std::vector<Expression>> BindConditions(const WindowClause& clause, Scope& rows) {
  if (!clause.condition) return std::vector<Expression>();
  NES_ASSIGN_OR_RETURN(const Expression opens, BindCondition(*clause.condition, rows, "THRESHOLD"));
  NES_ASSIGN_OR_RETURN(const Expression ends,
                       clause.until ? BindCondition(*clause.until, rows, "UNTIL")
                                    : At(clause.location, Expression::Call("NOT", {opens})));
  return std::vector{opens, ends};
}

}  // namespace

BoundWindow BoundWindow::Whole(Plan input, Location location) {
  return {.input = std::move(input),
          .time = Expression::Literal(Constant::Integer(Type::kUInt64, 0)),
          .window = Window::Whole(),
          .location = location};
}

absl::StatusOr<BoundWindow> BindWindow(const WindowClause& clause, Plan input, Scope& rows) {
  if (clause.times.size() > 1) {
    return ErrorAt(clause.times[1].location,
                   "Only the window of a join has two times. Remove one.");
  }
  const Location location = clause.times.empty() ? clause.location : clause.times[0].location;
  NES_ASSIGN_OR_RETURN(const Expression time, clause.times.empty()
                                                  ? At(location, AddArrivalTime(input))
                                                  : BindTime(clause.times[0], rows));
  BoundWindow bound{.input = std::move(input),
                    .time = time,
                    .window = Window::Instants(BoundTypeOf(time.type())),
                    .location = location};
  if (clause.kind == Kind::kSession || clause.kind == Kind::kThreshold || clause.size->rows) {
    NES_ASSIGN_OR_RETURN(bound.runs, BindRuns(clause, bound.window));
    NES_ASSIGN_OR_RETURN(bound.conditions, BindConditions(clause, rows));
  } else {
    NES_ASSIGN_OR_RETURN(bound.window, BindFixedWindow(clause, time.type()));
  }
  return bound;
}

absl::StatusOr<Expression> BindTime(const Term& term, Scope& scope) {
  NES_ASSIGN_OR_RETURN(Expression time, BindTerm(term, scope));
  if (time.type() == Type::kTimestamp) return time;
  if (IsInteger(time.type()))
    return At(term.location, Expression::Cast(time, WidestOfKind(time.type())));
  return ErrorAt(
      term.location,
      "A window's time is a TIMESTAMP or an integer in milliseconds, but this is %s. "
      "Declare the column as one of those%s.",
      NameOf(time.type()),
      IsFloat(time.type())
          ? ", or convert seconds with TO_TIMESTAMP(x) and milliseconds with CAST(x AS INT64)"
          : "");
}

absl::StatusOr<Window> BindFixedWindow(const WindowClause& clause, Type time_type) {
  Window window{.time_type = BoundTypeOf(time_type)};
  NES_ASSIGN_OR_RETURN(window.size, ToTicks(*clause.size, window, "size"));
  NES_ASSIGN_OR_RETURN(window.advance,
                       ToTicks(clause.advance.value_or(*clause.size), window, "advance"));
  NES_RETURN_IF_ERROR(CheckOverlap(window.size, window.advance, clause));
  if (clause.offset) {
    NES_ASSIGN_OR_RETURN(window.offset, ToTicks(*clause.offset, window, "offset", 0));
    window.offset %= window.advance;
  }
  if (clause.zone) NES_RETURN_IF_ERROR(PutInZone(*clause.zone, clause, window));
  return window;
}

}  // namespace nes::sql
