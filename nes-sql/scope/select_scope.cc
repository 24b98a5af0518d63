#include "nes-sql/scope/select_scope.h"

namespace nes::sql {

absl::StatusOr<std::optional<Expression>> SelectScope::Resolve(const Term& term) {
  if (term.over == nullptr) return ResolveOwn(term);
  if (const auto found = lookbacks_.find(term.over.get()); found != lookbacks_.end())
    return found->second;
  return ErrorAt(
      term.location,
      "OVER cannot stand here. Compute it in a subquery, give it a name with AS, and use that.");
}

}  // namespace nes::sql
