#include "nes-sql/scope/output_scope.h"

#include "absl/strings/match.h"

#include "nes-common/suggestion.h"

namespace nes::sql {

absl::StatusOr<std::optional<Expression>> OutputScope::Resolve(const Term& term) {
  if (const SelectItem* item = FindAliased(term, items_)) return BindTerm(*item->term, inner_);
  absl::StatusOr<std::optional<Expression>> resolved = inner_.Resolve(term);
  if (resolved.ok() || term.kind != Term::Kind::kName || term.qualifier) return resolved;

  const std::string& name = term.identifier.name.spelling;
  for (const SelectItem& item : items_) {
    if (item.alias && ClosestMatch(name, {item.alias->name.spelling}) &&
        absl::StartsWith(resolved.status().message(), "Unknown")) {
      return ErrorAt(term.location, "Unknown column `%s`. Did you mean `%s`?", name,
                     item.alias->name.spelling);
    }
  }
  return resolved;
}

const SelectItem* FindAliased(const Term& term, const std::vector<SelectItem>& items) {
  if (term.kind != Term::Kind::kName || term.qualifier) return nullptr;
  std::vector<Name> aliases;
  aliases.reserve(items.size());
  for (const SelectItem& item : items) aliases.push_back(item.alias ? item.alias->name : Name());
  const std::vector<size_t> matches = MatchName(term.identifier.name, aliases);
  return matches.empty() ? nullptr : &items[matches[0]];
}

}  // namespace nes::sql
