#pragma once

#include <optional>
#include <vector>

#include "nes-sql/scope/select_scope.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// What HAVING and ORDER BY see: the names that the select list gives with AS, before those of
// another scope. Both arguments must outlive it.
class OutputScope final : public Scope {
 public:
  OutputScope(const std::vector<SelectItem>& items, Scope& inner) : items_(items), inner_(inner) {}

  absl::StatusOr<std::optional<Expression>> Resolve(const Term& term) override;

 private:
  const std::vector<SelectItem>& items_;
  Scope& inner_;
};

// The item that `term`, a bare name, is the alias of. Null if there is none.
const SelectItem* FindAliased(const Term& term, const std::vector<SelectItem>& items);

}  // namespace nes::sql
