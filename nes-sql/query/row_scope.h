#pragma once

#include <optional>

#include "nes-sql/binder/term_binder.h"

namespace nes::sql {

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

}  // namespace nes::sql
