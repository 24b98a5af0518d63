#include "nes-sql/query/block_binder.h"
#include "nes-sql/signals/ordering.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/time/window_binder.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {
namespace {

// The rows that are made have no other columns to compute a time or a key from.
absl::StatusOr<size_t> FindColumn(const Term& term, const plan::Project& columns, Scope& scope) {
  NES_ASSIGN_OR_RETURN(const Expression value, BindTerm(term, scope));
  const auto found = std::ranges::find(columns.expressions, value);
  if (found != columns.expressions.end()) return found - columns.expressions.begin();
  return ErrorAt(term.location,
                 "RESAMPLE takes a column here. Compute this in a subquery, and name it with AS.");
}

void Replace(size_t column, Expression value, plan::Project& project) {
  project.schema[column].type = value.type();
  project.schema[column].nullable = value.nullable();
  project.expressions[column] = std::move(value);
}

// The relation's columns, as the operator is to have them. Fills in the time's and the keys'.
absl::StatusOr<plan::Project> PrepareColumns(const ResampleClause& clause, RowScope& scope,
                                             plan::Resample& resample) {
  NES_ASSIGN_OR_RETURN(plan::Project project, scope.Star(std::nullopt));
  if (!MatchName({plan::Resample::kFilledColumn}, NamesOf(project.schema)).empty()) {
    return ErrorAt(clause.location,
                   "RESAMPLE adds the column `%s`. Rename or leave out that of its input.",
                   plan::Resample::kFilledColumn);
  }
  plan::KeyedOrder& order = resample.order;
  NES_ASSIGN_OR_RETURN(order.time_column, FindColumn(clause.time, project, scope));
  for (const Term& key : clause.keys) {
    NES_ASSIGN_OR_RETURN(order.key_columns.emplace_back(), FindColumn(key, project, scope));
  }
  NES_ASSIGN_OR_RETURN(Expression time, BindTime(clause.time, scope));
  Replace(order.time_column, std::move(time), project);
  if (resample.fill != plan::Resample::Fill::kLinear) return project;
  for (size_t column = 0; column < project.schema.size(); ++column) {
    if (column == order.time_column || order.IsKey(column) ||
        !IsNumber(project.schema[column].type))
      continue;
    NES_ASSIGN_OR_RETURN(Expression number,
                         Expression::Cast(project.expressions[column], Type::kFloat64));
    Replace(column, std::move(number), project);
  }
  return project;
}

}  // namespace

absl::StatusOr<BoundRelation> BindSignal(const ResampleClause& clause, const Relations& relations) {
  NES_ASSIGN_OR_RETURN(BoundRelation relation, BindRelation(clause.rows, relations));
  plan::Resample resample{.fill = clause.fill.value_or(plan::Resample::Fill::kLinear)};
  NES_ASSIGN_OR_RETURN(plan::Project columns, PrepareColumns(clause, relation.scope, resample));
  const size_t width = columns.schema.size();
  Plan rows(std::move(columns), {relation.plan});

  const Expression time = Expression::ColumnOf(rows.schema(), resample.order.time_column);
  resample.window = Window::Instants(BoundTypeOf(time.type()));
  NES_ASSIGN_OR_RETURN(resample.step, BindLength(*clause.step, resample.window, "EVERY", 1));
  if (clause.longest_gap) {
    NES_ASSIGN_OR_RETURN(resample.longest_gap,
                         BindLength(*clause.longest_gap, resample.window, "MAX GAP", 0));
  }
  NES_ASSIGN_OR_RETURN(const plan::KeyedOrder order,
                       At(clause.time.location, PutInOrder(rows, time, {}, resample.window)));
  resample.order.position_column = order.position_column;

  const Plan resampled(std::move(resample), {rows});
  const Schema& all = resampled.schema();
  plan::Project shown =
      plan::Project::Keeping({all.begin(), all.begin() + static_cast<ptrdiff_t>(width)});
  shown.Add(all.back().name, Expression::ColumnOf(all, all.size() - 1));
  const Plan result(std::move(shown), {resampled});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(result)));
  return BoundRelation{result, RowScope(result.schema(), relation.scope.qualifiers())};
}

}  // namespace nes::sql
