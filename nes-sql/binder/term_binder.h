// From terms to typed expressions.
#pragma once

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-plan/expression.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

// Gives meaning to the terms that depend on where they stand: names and aggregates.
class Scope {
 public:
  virtual ~Scope() = default;

  // The meaning of `term` as a whole, or nothing if it is to be built from its parts. A name, an
  // aggregate and a call with OVER must get a meaning or an error.
  virtual absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) = 0;
};

absl::StatusOr<Expression> BindTerm(const Term& term, Scope& scope);
absl::StatusOr<std::vector<Expression>> BindTerms(absl::Span<const Term> terms, Scope& scope);

// Also checks that the term is true or false. `clause` is for the error.
absl::StatusOr<Expression> BindCondition(const Term& term, Scope& scope, absl::string_view clause);

bool IsAggregate(const Term& term);

// `value` as a conversion to `target` takes it. JSON's null is NULL in any type that cannot show
// it.
absl::StatusOr<Expression> PrepareForConversion(Expression value, Type target);

}  // namespace nes::sql
