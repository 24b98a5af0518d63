#pragma once

#include <map>
#include <optional>
#include <utility>

#include "nes-plan/plan.h"
#include "nes-sql/binder/term_binder.h"

namespace nes::sql {

// What a select list can refer to: the rows of a relation, or the groups of an aggregate.
class SelectScope : public Scope {
 public:
  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) final;

  // What `*` stands for, or `qualifier.*`.
  virtual absl::StatusOr<plan::Project> Star(const std::optional<Identifier>& qualifier) const = 0;

  // Gives a term with OVER its meaning, once the operator that computes it is planned.
  void DefineLookback(const Term& term, Expression value) {
    lookbacks_.insert_or_assign(term.over.get(), std::move(value));
  }

 protected:
  // Resolve, for a term without OVER.
  virtual absl::StatusOr<std::optional<Expression>> ResolveOwn(const Term& term) = 0;

 private:
  std::map<const OverClause*, Expression> lookbacks_;  // Copies of a term share their clause.
};

}  // namespace nes::sql
