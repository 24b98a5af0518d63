#include "nes-sql/tree/make_term.h"

#include <algorithm>
#include <string>

#include "nes-plan/expression.h"

namespace nes::sql {

absl::Status Measure(Term& call) {
  for (const Term& argument : call.arguments) {
    call.size += argument.size;
    call.depth = std::max(call.depth, argument.depth + 1);
  }
  return At(call.location, CheckExpressionLimits(call.size, call.depth));
}

absl::StatusOr<Term> Apply(absl::string_view function, Location location,
                           std::vector<Term> arguments) {
  Term call{.kind = Term::Kind::kOperator,
            .location = location,
            .identifier = {.name = {std::string(function)}, .location = location}};
  call.arguments = std::move(arguments);
  NES_RETURN_IF_ERROR(Measure(call));
  return call;
}

}  // namespace nes::sql
