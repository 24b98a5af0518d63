// From terms to typed expressions.
#pragma once

#include <optional>

#include "absl/status/statusor.h"

#include "nes-plan/expression.h"
#include "nes-sql/syntax/tree.h"

namespace nes::sql {

// Gives meaning to the terms that depend on where they stand: names and aggregates.
class Scope {
 public:
  virtual ~Scope() = default;

  // The meaning of `term` as a whole, or nothing if it is to be built from its parts. A name and an
  // aggregate must get a meaning or an error.
  virtual absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) = 0;
};

// One row of a relation, as WHERE sees it.
class RowScope final : public Scope {
 public:
  // `relation` may qualify the columns. `schema` must outlive the scope.
  RowScope(const Schema& schema, std::optional<Name> relation)
      : schema_(schema), relation_(std::move(relation)) {}

  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) override;

  const Schema& schema() const { return schema_; }

 private:
  const Schema& schema_;
  std::optional<Name> relation_;
};

absl::StatusOr<Expression> BindTerm(const Term& term, Scope& scope);

// Also checks that the term is true or false. `clause` is for the error.
absl::StatusOr<Expression> BindCondition(const Term& term, Scope& scope, absl::string_view clause);

bool IsAggregate(const Term& term);

}  // namespace nes::sql
