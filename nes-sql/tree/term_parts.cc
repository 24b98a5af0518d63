#include "nes-sql/tree/term_parts.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/match.h"

namespace nes::sql {

std::vector<const Term*> PartsOf(const Term& term) {
  std::vector<const Term*> parts;
  parts.reserve(term.arguments.size());
  for (const Term& argument : term.arguments) parts.push_back(&argument);
  if (term.over == nullptr) return parts;
  for (const Term& key : term.over->keys) parts.push_back(&key);
  parts.push_back(&term.over->time);
  return parts;
}

std::vector<const Term*> ConjunctsOf(const Term& condition) {
  if (condition.kind != Term::Kind::kOperator || condition.identifier.name.spelling != "AND")
    return {&condition};
  std::vector<const Term*> conjuncts;
  for (const Term& part : condition.arguments)
    std::ranges::copy(ConjunctsOf(part), std::back_inserter(conjuncts));
  return conjuncts;
}

bool Calls(const Term& term, absl::string_view function) {
  return term.kind == Term::Kind::kFunction &&
         absl::EqualsIgnoreCase(term.identifier.name.spelling, function);
}

}  // namespace nes::sql
