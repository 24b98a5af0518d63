#include "nes-sql/query/unnest_binder.h"

#include <utility>
#include <vector>

#include "nes-sql/query/block_binder.h"

namespace nes::sql {
namespace {

constexpr size_t kDeepest = 100;

absl::StatusOr<Expression> BindArray(const Term& term, Scope& scope) {
  NES_ASSIGN_OR_RETURN(Expression array, BindTerm(term, scope));
  if (IsArray(array.type())) return array;
  if (array.type() != Type::kJson) {
    return ErrorAt(
        term.location,
        "UNNEST takes an array or JSON, but this is %s. Make one with CAST or STRING_SPLIT.",
        NameOf(array.type()));
  }
  constexpr Type kJsonArray = ArrayOf(Type::kJson);
  NES_ASSIGN_OR_RETURN(array, At(term.location, PrepareForConversion(array, kJsonArray)));
  return At(term.location, Expression::Cast(std::move(array), kJsonArray));
}

// An alias without columns names the element too.
plan::Unnest NameColumns(const UnnestClause& clause) {
  plan::Unnest unnest{.element = {"unnest"}, .ordinal = {"ordinality"}};
  if (clause.alias) unnest.element = clause.alias->name;
  if (!clause.columns.empty()) unnest.element = clause.columns[0].name;
  if (clause.columns.size() > 1) unnest.ordinal = clause.columns[1].name;
  return unnest;
}

// Puts `array` before the columns of `rows`.
Plan WithArrayFirst(const Expression& array, const Plan& rows) {
  plan::Project project;
  project.Provide(array, rows.schema());
  for (size_t column = 0; column < rows.schema().size(); ++column) {
    project.Add(rows.schema()[column].name, Expression::ColumnOf(rows.schema(), column));
  }
  return {std::move(project), {rows}};
}

RowScope ScopeOfElements(const UnnestClause& clause, Schema columns) {
  columns.resize(clause.has_ordinality ? plan::Unnest::kOwnColumns : 1);
  RowScope scope(std::move(columns), {});
  if (clause.alias) scope.Rename(clause.alias->name);
  return scope;
}

}  // namespace

absl::StatusOr<BoundRelation> BindUnnest(const UnnestClause& clause, const Relations& relations) {
  Relations within = relations;
  if (++within.join_depth > kDeepest) {
    return ErrorAt(clause.location, "Joins and UNNEST may be nested %d deep.", kDeepest);
  }
  NES_ASSIGN_OR_RETURN(BoundRelation rows, BindRelation(clause.rows, within));
  NES_ASSIGN_OR_RETURN(const Expression array, BindArray(clause.array, rows.scope));
  const Plan unnested(NameColumns(clause), {WithArrayFirst(array, rows.plan)});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(unnested)));
  rows.scope.Prepend(unnested.schema(), plan::Unnest::kOwnColumns,
                     ScopeOfElements(clause, unnested.schema()));
  return BoundRelation{unnested, std::move(rows.scope)};
}

}  // namespace nes::sql
