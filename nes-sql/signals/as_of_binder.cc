#include "nes-plan/analysis/column_references.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/signals/ordering.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/time/window_binder.h"
#include "nes-sql/tree/term_parts.h"

namespace nes::sql {
namespace {

using Operands = std::array<Expression, 2>;  // Each over its own side.

// Takes an ON apart.
class AsOfCondition {
 public:
  explicit AsOfCondition(const std::array<BoundRelation, 2>& sides)
      : schemas_{sides[0].plan.schema(), sides[1].plan.schema()},
        pair_(RowScope::OfJoin(plan::Join::PairSchema(schemas_[0], schemas_[1]), sides[0].scope, 0,
                               sides[1].scope, schemas_[0].size())) {}

  absl::Status Add(const Term& term) {
    NES_ASSIGN_OR_RETURN(const Expression condition, BindCondition(term, pair_, "ON"));
    const std::string name =
        term.kind == Term::Kind::kOperator ? term.identifier.name.spelling : "";
    if (name == "=") return AddKey(condition, term.location);
    if (!times && (name == "<" || name == "<=" || name == ">" || name == ">="))
      return AddTimes(term, name);
    return Refuse(term.location);
  }

  std::array<std::vector<Expression>, 2> keys;
  std::optional<Operands> times;
  bool is_strict = false;

 private:
  static absl::Status Refuse(Location location) {
    return ErrorAt(location,
                   "The ON of an ASOF JOIN has equalities between its sides, and one comparison of "
                   "their times, as in a.k = b.k AND a.ts >= b.ts. Put anything else in WHERE, or "
                   "in a subquery.");
  }

  std::optional<Operands> Divide(const Expression& left, const Expression& right) const {
    const size_t width = pair_.schema().size();
    const auto on_left = RestrictTo(left, width, 0, schemas_[0]);
    const auto on_right = RestrictTo(right, width, schemas_[0].size(), schemas_[1]);
    if (!on_left || !on_right || ColumnsOf(left, width).empty() || ColumnsOf(right, width).empty())
      return std::nullopt;
    return Operands{*on_left, *on_right};
  }

  // UINT64 and a signed integer have no common type. A value beyond INT64 equals none of the other.
  absl::Status AddKey(const Expression& equality, Location location) {
    const std::vector<Expression>& arguments = equality.arguments();
    std::optional<Operands> operands = Divide(arguments[0], arguments[1]);
    if (!operands) operands = Divide(arguments[1], arguments[0]);
    if (!operands) return Refuse(location);
    const bool differ = arguments[0].type() != arguments[1].type();
    if (differ && !(IsInteger(arguments[0].type()) && IsInteger(arguments[1].type())))
      return ErrorAt(location, "These keys are of different types. CAST one of them.");
    for (size_t side = 0; side < keys.size(); ++side) {
      Expression key = (*operands)[side];
      if (differ && key.type() != Type::kInt64) {
        NES_ASSIGN_OR_RETURN(key, At(location, Expression::Call("TRY_CAST", {key}, Type::kInt64)));
      }
      keys[side].push_back(std::move(key));
    }
    return absl::OkStatus();
  }

  absl::Status AddTimes(const Term& comparison, const std::string& name) {
    const size_t later_operand = name[0] == '>' ? 0 : 1;
    NES_ASSIGN_OR_RETURN(const Expression later,
                         BindTime(comparison.arguments[later_operand], pair_));
    NES_ASSIGN_OR_RETURN(const Expression earlier,
                         BindTime(comparison.arguments[1 - later_operand], pair_));
    is_strict = name.size() == 1;
    times = Divide(later, earlier);
    if (!times && Divide(earlier, later)) {
      return ErrorAt(comparison.location,
                     "An ASOF JOIN looks back, never ahead. Write left time >= right time, or swap "
                     "the sides.");
    }
    if (!times) return Refuse(comparison.location);
    if (BoundTypeOf(later.type()) == BoundTypeOf(earlier.type())) return absl::OkStatus();
    return ErrorAt(comparison.location,
                   "One of the times is a TIMESTAMP and the other an integer. Turn the TIMESTAMP "
                   "into milliseconds with EPOCH_MS(...).");
  }

  const std::array<Schema, 2> schemas_;
  RowScope pair_;
};

}  // namespace

absl::StatusOr<BoundRelation> BindAsOfJoin(const JoinClause& clause,
                                           std::array<BoundRelation, 2> sides) {
  AsOfCondition condition(sides);
  for (const Term* term : ConjunctsOf(clause.condition)) NES_RETURN_IF_ERROR(condition.Add(*term));
  if (!condition.times) {
    return ErrorAt(clause.condition.location,
                   "An ASOF JOIN compares its sides' times. Add that, as in AND a.ts >= b.ts.");
  }
  plan::AsOfJoin join{.window = Window::Instants(BoundTypeOf((*condition.times)[0].type())),
                      .keeps_unmatched = clause.keeps_unmatched[0],
                      .is_strict = condition.is_strict};
  if (clause.within) {
    NES_ASSIGN_OR_RETURN(join.within, BindLength(*clause.within, join.window, "WITHIN", 0));
  }
  for (size_t side = 0; side < sides.size(); ++side) {
    NES_ASSIGN_OR_RETURN(
        join.orders[side],
        At(clause.condition.location, PutInOrder(sides[side].plan, (*condition.times)[side],
                                                 condition.keys[side], join.window)));
  }
  const auto& [left, right] = sides;
  const Plan joined(std::move(join), {left.plan, right.plan});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(joined)));
  return BoundRelation{joined, RowScope::OfJoin(joined.schema(), left.scope, 0, right.scope,
                                                left.plan.schema().size())};
}

}  // namespace nes::sql
