#include "nes-sql/time/event_time.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-plan/analysis/column_references.h"
#include "nes-plan/analysis/expansion.h"
#include "nes-plan/analysis/ordered_shape.h"
#include "nes-plan/history.h"

namespace nes::sql {
namespace {

// A narrow integer is widened to serve as a time, which does not change it.
Expression WithoutWidening(const Expression& time) {
  const bool is_cast = time.kind() == Expression::Kind::kCall && time.function().name == "CAST";
  if (!is_cast || !IsInteger(time.type()) || WidthOf(time.type()) < sizeof(Ticks)) return time;
  return IsInteger(time.arguments()[0].type()) ? WithoutWidening(time.arguments()[0]) : time;
}

bool IsColumn(const Expression& time, size_t column) {
  const Expression plain = WithoutWidening(time);
  return plain.kind() == Expression::Kind::kColumn && plain.column() == column;
}

// Whether two times over the output of `plan` are computed alike.
bool AreSame(const Expression& one, const Expression& other, const Plan& plan) {
  if (WithoutWidening(one) == WithoutWidening(other)) return true;
  const auto* project = plan.As<plan::Project>();
  if (project == nullptr) return false;
  const absl::StatusOr<Expression> earlier_one = one.Substitute(project->expressions);
  const absl::StatusOr<Expression> earlier_other = other.Substitute(project->expressions);
  return earlier_one.ok() && earlier_other.ok() &&
         AreSame(*earlier_one, *earlier_other, plan.input());
}

// Whether `time`, over the output of `plan`, is the same as a column of one of its inputs, whose
// columns begin at `first`.
bool IsInputsColumn(const Expression& time, const Plan& plan, size_t side, size_t first,
                    size_t column) {
  const Plan& input = plan.inputs()[side];
  const std::optional<Expression> own =
      RestrictTo(time, plan.schema().size(), first, input.schema());
  return own && AreSame(*own, Expression::ColumnOf(input.schema(), column), input);
}

// Which bound of an earlier window that column of `plan` is, if any.
std::optional<Bound> FindBound(const Plan& plan, size_t column) {
  if (plan.As<plan::Filter>() != nullptr) return FindBound(plan.input(), column);
  if (const auto* project = plan.As<plan::Project>()) {
    const Expression& value = project->expressions[column];
    if (value.kind() != Expression::Kind::kColumn) return std::nullopt;
    return FindBound(plan.input(), value.column());
  }
  if ((plan.As<Aggregate>() == nullptr && plan.As<plan::Join>() == nullptr) || column > 1)
    return std::nullopt;
  return column == 0 ? Bound::kStart : Bound::kEnd;
}

// DISTINCT after a window goes by that window's start, and may have its bounds among its keys.
bool IsBoundAmongKeys(const Expression& time, const Plan& plan) {
  const Aggregate& aggregate = *plan.As<Aggregate>();
  if (!aggregate.window.is_instants() || aggregate.runs ||
      FindBound(plan.input(), 0) != Bound::kStart)
    return false;
  for (size_t key = 0; key < aggregate.keys.size(); ++key) {
    if (IsColumn(time, 2 + key)) return FindBound(plan.input(), 1 + key).has_value();
  }
  return false;
}

class Assigner {
 public:
  explicit Assigner(const Window& window) : window_(window) {}

  absl::StatusOr<Plan> Assign(const Plan& plan, const Expression& time) {
    if (plan.window() != nullptr && plan.window()->is_whole())
      return plan;  // It emits all at once.
    if (const auto* source = plan.As<plan::Source>()) return AssignToSource(*source, plan, time);
    if (const auto* aggregate = plan.As<Aggregate>())
      return AssignToAggregate(*aggregate, plan, time);
    if (const auto* join = plan.As<plan::Join>()) return AssignToJoin(*join, plan, time);
    if (const auto* dbscan = plan.As<plan::Dbscan>()) return AssignToDbscan(*dbscan, plan, time);
    if (const auto* match = plan.As<plan::Match>()) return AssignToMatch(*match, plan, time);
    if (const auto shape = OrderedShapeOf(plan))
      return AssignToOrdered(shape->orders[0], plan, time);
    if (IsExpansion(plan)) return AssignThroughExpansion(plan, time);
    Assigner further = plan.As<plan::Sort>() != nullptr ? WithinWindows() : *this;
    Expression input_time = time;
    if (const auto* project = plan.As<plan::Project>()) {
      NES_ASSIGN_OR_RETURN(input_time, time.Substitute(project->expressions));
    }
    std::vector<Plan> inputs = plan.inputs();
    for (Plan& input : inputs) {
      NES_ASSIGN_OR_RETURN(input, further.Assign(input, input_time));
    }
    return plan.WithInputs(std::move(inputs));
  }

 private:
  // For the input of an operator that works on each window's rows, and so goes by their start.
  Assigner WithinWindows() const {
    Assigner further = *this;
    further.may_promise_end_ = false;
    return further;
  }

  Bound PromiseFor(const Expression& time) const {
    return may_promise_end_ && IsColumn(time, 1) ? Bound::kEnd : Bound::kStart;
  }

  // A source judges each row by one time, before any operator sees it.
  absl::StatusOr<Plan> AssignThroughExpansion(const Plan& plan, const Expression& time) {
    const std::optional<Expression> input_time = MoveBeforeExpansion(time, plan);
    if (!input_time && plan.As<plan::Unnest>() == nullptr) {
      return InvalidInput(
          "A window's time cannot come from a table or an operator, because it belongs to the "
          "source. Use a column of the stream.");
    }
    if (!input_time) {
      return InvalidInput(
          "A window's time cannot come from the elements of UNNEST, because a source's row has one "
          "time. Use a column of that row, or write the elements to a sink and read them from "
          "there.");
    }
    NES_ASSIGN_OR_RETURN(Plan input, Assign(plan.input(), *input_time));
    return plan.WithInputs({std::move(input)});
  }

  Plan AssignToSource(plan::Source source, const Plan& plan, const Expression& time) const {
    source.event_time = {.time = time, .window = window_};
    return {std::move(source), {}, plan.worker()};
  }

  absl::StatusOr<Plan> AssignToAggregate(Aggregate aggregate, const Plan& plan,
                                         const Expression& time) const {
    if (IsColumn(time, 0) || IsColumn(time, 1)) {
      aggregate.promises = PromiseFor(time);
      return Plan(std::move(aggregate), plan.inputs());
    }
    if (IsBoundAmongKeys(time, plan)) return plan;
    return InvalidInput("A window over windows must take their `start` or `end` as its time.");
  }

  // No row's time is before the start of its window, so a promise about that holds for it too.
  absl::StatusOr<Plan> AssignToJoin(plan::Join join, const Plan& plan,
                                    const Expression& time) const {
    const size_t right_first = plan::Join::kBoundColumns + plan.input().schema().size();
    if (!IsColumn(time, 0) && !IsColumn(time, 1) &&
        !IsInputsColumn(time, plan, plan::Join::kLeft, plan::Join::kBoundColumns,
                        join.time_columns[0]) &&
        !IsInputsColumn(time, plan, plan::Join::kRight, right_first, join.time_columns[1])) {
      return InvalidInput(
          "After a join, the time must be its `start` or `end`, or one of the times in its "
          "window.");
    }
    join.promises = PromiseFor(time);
    return Plan(std::move(join), plan.inputs());
  }

  absl::StatusOr<Plan> AssignToDbscan(plan::Dbscan dbscan, const Plan& plan,
                                      const Expression& time) const {
    if (!IsColumn(time, 0) && !IsColumn(time, 1) &&
        !IsInputsColumn(time, plan, 0, plan::Dbscan::kOwnColumns, dbscan.order.time_column))
      return InvalidInput(
          "After DBSCAN, the time must be its `start` or `end`, or the one in its window.");
    dbscan.promises = PromiseFor(time);
    return Plan(std::move(dbscan), plan.inputs());
  }

  // No row of a match is before its first, about which the operator gives its promise.
  static absl::StatusOr<Plan> AssignToMatch(const plan::Match& match, const Plan& plan,
                                            const Expression& time) {
    for (size_t column = 0; column < match.registers.size(); ++column) {
      if (match.IsTime(column) && IsColumn(time, column)) return plan;
    }
    return InvalidInput(
        "After a pattern, the time must be that of one of its rows. Select one, such as LAST(%s).",
        plan.input().schema()[match.order.time_column].name.spelling);
  }

  static absl::StatusOr<Plan> AssignToOrdered(const plan::KeyedOrder& order, const Plan& plan,
                                              const Expression& time) {
    const bool is_resampled = plan.As<plan::Resample>() != nullptr;
    if (is_resampled ? IsColumn(time, order.time_column)
                     : IsInputsColumn(time, plan, 0, 0, order.time_column))
      return plan;
    const std::string& name = plan.schema()[order.time_column].name.spelling;
    if (is_resampled) return InvalidInput("After RESAMPLE, the time must be its own, `%s`.", name);
    if (plan.As<plan::AsOfJoin>() != nullptr)
      return InvalidInput("After an ASOF JOIN, the time must be that of its left side, `%s`.",
                          name);
    return InvalidInput("After OVER, the time must be the one in its ORDER BY, `%s`.", name);
  }

  Window window_;
  bool may_promise_end_ = true;
};

absl::StatusOr<Plan> RequireEnd(const Plan& plan) {
  if (const auto* limit = plan.As<plan::Limit>(); limit != nullptr && limit->end != UINT64_MAX)
    return plan;
  if (plan.As<plan::Source>() != nullptr) {
    plan::Source source = *plan.As<plan::Source>();
    NES_ASSIGN_OR_RETURN(const Declaration* type,
                         GetConnector(Direction::kSource, source.connector.type));
    if (IsStream(source.connector)) return plan::WouldWaitForEver("a stream");
    if (type->is_always_live)
      return plan::WouldWaitForEver(absl::StrCat("a ", type->name, " source"));
    source.must_end = true;  // Only its worker can tell a file from a pipe.
    return Plan(std::move(source), {}, plan.worker());
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, RequireEnd(input));
  }
  return plan.WithInputs(std::move(inputs));
}

}  // namespace

absl::StatusOr<Plan> AssignEventTime(const Plan& plan, const Expression& time,
                                     const Window& window) {
  return window.is_whole() ? RequireEnd(plan) : Assigner(window).Assign(plan, time);
}

}  // namespace nes::sql
