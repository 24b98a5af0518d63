#include "nes-sql/query/block_binder.h"
#include "nes-sql/signals/ordering.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/time/window_binder.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {
namespace {

// Returns the column that it adds for the term.
absl::StatusOr<size_t> AddDegrees(const Term& term, BoundRelation& relation) {
  NES_ASSIGN_OR_RETURN(Expression degrees, BindTerm(term, relation.scope));
  if (!IsNumber(degrees.type())) {
    return ErrorAt(term.location, "DBSCAN takes degrees here, but this is %s. CAST it to FLOAT64.",
                   NameOf(degrees.type()));
  }
  NES_ASSIGN_OR_RETURN(degrees, Expression::Cast(degrees, Type::kFloat64));
  plan::Project project = plan::Project::Keeping(relation.plan.schema());
  const size_t column = project.Provide(degrees, relation.plan.schema());
  relation.plan = Plan(std::move(project), {relation.plan});
  return column;
}

}  // namespace

absl::StatusOr<BoundRelation> BindSignal(const DbscanClause& clause, const Relations& relations) {
  NES_ASSIGN_OR_RETURN(BoundRelation rows, BindRelation(clause.rows, relations));
  plan::Dbscan dbscan{.metres = *clause.metres, .least_points = *clause.least_points};
  NES_ASSIGN_OR_RETURN(dbscan.latitude_column, AddDegrees(clause.latitude, rows));
  NES_ASSIGN_OR_RETURN(dbscan.longitude_column, AddDegrees(clause.longitude, rows));
  NES_ASSIGN_OR_RETURN(const std::vector<Expression> keys, BindTerms(clause.keys, rows.scope));
  NES_ASSIGN_OR_RETURN(BoundWindow window, BindWindow(*clause.window, rows.plan, rows.scope));
  if (window.runs)
    return ErrorAt(clause.window->location,
                   "The window of DBSCAN is TUMBLING or SLIDING, by time.");
  dbscan.window = window.window;
  NES_ASSIGN_OR_RETURN(dbscan.order, At(window.location, PutInOrder(window.input, window.time, keys,
                                                                    window.window)));

  const Plan clustered(std::move(dbscan), {window.input});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(clustered)));
  const Schema own(clustered.schema().begin(),
                   clustered.schema().begin() + plan::Dbscan::kOwnColumns);
  rows.scope.Hide(NamesOf(own));
  rows.scope.Prepend(clustered.schema(), own.size(), RowScope(own, {}));
  return BoundRelation{clustered, std::move(rows.scope)};
}

}  // namespace nes::sql
