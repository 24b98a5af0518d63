#include "nes-sql/query/operator_binder.h"

#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/definition_text.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/fit.h"

namespace nes::sql {

absl::StatusOr<BoundRelation> BindOperator(const OperatorClause& clause,
                                           const Relations& relations) {
  const Location location = clause.name.location;
  plan::Apply apply;
  NES_ASSIGN_OR_RETURN(apply.function, At(location, Registry<OperatorDeclaration>::Get(
                                                        clause.name.name.spelling, "operator")));
  const OperatorDeclaration& declared = *apply.function;
  if (clause.arguments.size() != declared.parameters.size()) {
    return ErrorAt(location, "After its relation, %s takes (%s).", declared.name,
                   ToSql(declared.parameters));
  }
  NES_ASSIGN_OR_RETURN(Options::Values values, BindSettings(clause.settings, declared.options, {}));
  NES_ASSIGN_OR_RETURN(apply.options,
                       At(location, Options::Make(declared.options, std::move(values))));

  NES_ASSIGN_OR_RETURN(BoundRelation rows, BindRelation(clause.rows, relations));
  const Schema& input = rows.plan.schema();
  plan::Project project;
  for (const Term& term : clause.arguments) {
    NES_ASSIGN_OR_RETURN(Expression argument, BindTerm(term, rows.scope));
    const Name name{.spelling = argument.ToString(input), .quoted = true};
    NES_ASSIGN_OR_RETURN(
        argument, At(term.location, FitInto(declared.parameters[project.schema.size()], argument)));
    project.Add(name, std::move(argument));
  }
  for (size_t column = 0; column < input.size(); ++column)
    project.Add(input[column].name, Expression::ColumnOf(input, column));

  const Plan applied(std::move(apply), {Plan(std::move(project), {rows.plan})});
  NES_RETURN_IF_ERROR(At(location, CheckPlanLimits(applied)));
  rows.scope.Prepend(applied.schema(), declared.results.size() + 1, RowScope(declared.results, {}));
  return BoundRelation{applied, std::move(rows.scope)};
}

}  // namespace nes::sql
