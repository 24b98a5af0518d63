#include "nes-sql/query/row_scope.h"

#include "nes-sql/binder/lookup.h"

namespace nes::sql {

absl::StatusOr<std::optional<Expression>> RowScope::Resolve(const Term& term) {
  if (IsAggregate(term)) {
    return ErrorAt(term.location,
                   "An aggregate can stand only in the select list or in HAVING, outside other "
                   "aggregates, and needs a window such as WINDOW TUMBLING(ts, SIZE 1 MIN).");
  }
  if (term.kind != Term::Kind::kName) return std::nullopt;
  if (term.qualifier) {
    if (!relation_) {
      return ErrorAt(term.qualifier->location,
                     "The subquery has no name. Give it one with AS, or leave out `%s.`.",
                     term.qualifier->name.spelling);
    }
    NES_RETURN_IF_ERROR(LookUp(*term.qualifier, {*relation_}, "source").status());
  }
  NES_ASSIGN_OR_RETURN(const size_t column, LookUpEntry(term.identifier, schema_, "column"));
  return Expression::ColumnOf(schema_, column);
}

}  // namespace nes::sql
