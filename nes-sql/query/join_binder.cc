#include "nes-sql/query/join_binder.h"

#include <array>
#include <utility>
#include <vector>

#include "nes-sql/query/block_binder.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/tables/table_relations.h"
#include "nes-sql/time/event_time.h"
#include "nes-sql/time/provenance.h"
#include "nes-sql/time/window_binder.h"

namespace nes::sql {
namespace {

constexpr size_t kDeepest = 100;

using Sides = std::array<BoundRelation, 2>;
using Times = std::array<Expression, 2>;

absl::StatusOr<Times> BindTimes(const Term& left_term, const Term& right_term, Sides& sides) {
  NES_ASSIGN_OR_RETURN(const Expression left, BindTime(left_term, sides[0].scope));
  NES_ASSIGN_OR_RETURN(const Expression right, BindTime(right_term, sides[1].scope));
  return Times{left, right};
}

// One name serves both sides. Two may come in either order.
absl::StatusOr<Times> BindTimes(const WindowClause& window, Sides& sides) {
  if (window.times.empty()) {
    NES_ASSIGN_OR_RETURN(const Expression left, At(window.location, AddArrivalTime(sides[0].plan)));
    NES_ASSIGN_OR_RETURN(const Expression right,
                         At(window.location, AddArrivalTime(sides[1].plan)));
    return Times{left, right};
  }
  absl::StatusOr<Times> times = BindTimes(window.times.front(), window.times.back(), sides);
  if (times.ok()) return times;
  absl::StatusOr<Times> swapped = BindTimes(window.times.back(), window.times.front(), sides);
  return swapped.ok() ? swapped : times;
}

absl::StatusOr<Window> BindJoinWindow(const WindowClause& clause, const Times& times) {
  using enum WindowClause::Kind;
  if ((clause.kind != kTumbling && clause.kind != kSliding) || clause.size->rows) {
    return ErrorAt(clause.location, "A join's window is TUMBLING or SLIDING, by time.");
  }
  if (BoundTypeOf(times[0].type()) != BoundTypeOf(times[1].type())) {
    return ErrorAt(
        clause.location,
        "One of the times is a TIMESTAMP and the other an integer. Turn the TIMESTAMP into "
        "milliseconds with EPOCH_MS(...).");
  }
  return BindFixedWindow(clause, times[0].type());
}

struct Timing {
  Times times;
  Window window;
  Location location;
};

absl::StatusOr<Timing> BindTiming(const JoinClause& clause, Sides& sides) {
  if (!clause.window) {
    const BoundWindow whole = BoundWindow::Whole(sides[0].plan, clause.location);
    return Timing{{whole.time, whole.time}, whole.window, whole.location};
  }
  NES_ASSIGN_OR_RETURN(const Times times, BindTimes(*clause.window, sides));
  NES_ASSIGN_OR_RETURN(const Window window, BindJoinWindow(*clause.window, times));
  return Timing{times, window, clause.window->location};
}

// Gives `side` a watermark for `time` and a column that holds it. Returns that column.
absl::StatusOr<size_t> PrepareSide(const Expression& time, const Window& window, Plan& side) {
  NES_ASSIGN_OR_RETURN(side, AssignEventTime(side, time, window));
  if (time.kind() == Expression::Kind::kColumn) return time.column();
  plan::Project project = plan::Project::Keeping(side.schema());
  const size_t column = project.Provide(time, side.schema());
  side = Plan(std::move(project), {side});
  return column;
}

}  // namespace

absl::StatusOr<BoundRelation> BindJoin(const JoinClause& clause, const Relations& relations) {
  Relations within = relations;
  if (++within.join_depth > kDeepest)
    return ErrorAt(clause.location, "Joins may be nested %d deep.", kDeepest);
  NES_ASSIGN_OR_RETURN(BoundRelation left_relation, BindRelation(clause.left, within));
  NES_ASSIGN_OR_RETURN(BoundRelation right_relation, BindRelation(clause.right, within));
  Sides sides = {std::move(left_relation), std::move(right_relation)};
  if (clause.is_as_of) return BindAsOfJoin(clause, std::move(sides));
  if (const std::optional<size_t> table_side = FindLookedUpSide(clause, relations))
    return BindLookup(clause, *table_side, sides, relations);
  if (clause.window && (FindTable(clause.left, relations) != nullptr ||
                        FindTable(clause.right, relations) != nullptr)) {
    return ErrorAt(clause.location,
                   "A table is joined without a window. To aggregate the result, put GROUP BY or "
                   "WHERE TRUE before WINDOW.");
  }
  NES_ASSIGN_OR_RETURN(const Timing timing, BindTiming(clause, sides));
  std::array<size_t, 2> time_columns{};
  for (size_t side = 0; side < sides.size(); ++side) {
    NES_ASSIGN_OR_RETURN(
        time_columns[side],
        At(timing.location, PrepareSide(timing.times[side], timing.window, sides[side].plan)));
  }

  const auto& [left, right] = sides;
  const size_t left_width = left.plan.schema().size();
  RowScope pair = RowScope::OfJoin(plan::Join::PairSchema(left.plan.schema(), right.plan.schema()),
                                   left.scope, 0, right.scope, left_width);
  NES_ASSIGN_OR_RETURN(Expression condition, BindCondition(clause.condition, pair, "ON"));
  const Plan joined(plan::Join{.window = timing.window,
                               .time_columns = time_columns,
                               .keeps_unmatched = clause.keeps_unmatched,
                               .condition = std::move(condition)},
                    {left.plan, right.plan});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(joined)));
  constexpr size_t kFirst = plan::Join::kBoundColumns;
  RowScope scope =
      RowScope::OfJoin(joined.schema(), left.scope, kFirst, right.scope, kFirst + left_width);
  if (clause.window) scope.ShowBounds();
  return BoundRelation{joined, std::move(scope)};
}

}  // namespace nes::sql
