#include "nes-sql/scope/row_scope.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/name.h"
#include "nes-sql/binder/lookup.h"

namespace nes::sql {

RowScope::RowScope(Schema schema, const std::vector<Name>& qualifiers)
    : schema_(std::move(schema)), qualifiers_(qualifiers) {
  for (size_t column = 0; column < schema_.size(); ++column)
    entries_.push_back({column, qualifiers});
}

RowScope RowScope::OfJoin(Schema schema, const RowScope& left, size_t left_first,
                          const RowScope& right, size_t right_first) {
  RowScope scope({}, {});
  scope.schema_ = std::move(schema);
  scope.Adopt(left, left_first);
  scope.Adopt(right, right_first);
  return scope;
}

void RowScope::ShowBounds() {
  entries_.insert(entries_.begin(),
                  {{.column = 0, .is_bound = true}, {.column = 1, .is_bound = true}});
}

void RowScope::Prepend(Schema schema, size_t count, const RowScope& added) {
  schema_ = std::move(schema);
  for (Entry& entry : entries_) entry.column += count;
  Adopt(added, 0);
}

void RowScope::Adopt(const RowScope& side, size_t first) {
  for (const Entry& entry : side.entries_) {
    if (!entry.is_bound || !entry.qualifiers.empty())
      entries_.push_back({first + entry.column, entry.qualifiers});
  }
  qualifiers_.insert(qualifiers_.end(), side.qualifiers_.begin(), side.qualifiers_.end());
}

void RowScope::Rename(const Name& alias) {
  qualifiers_ = {alias};
  for (Entry& entry : entries_) entry.qualifiers = qualifiers_;
}

void RowScope::AddQualifier(const Name& qualifier) {
  if (std::ranges::count(qualifiers_, qualifier) == 0) qualifiers_.push_back(qualifier);
  for (Entry& entry : entries_) entry.qualifiers.push_back(qualifier);
}

void RowScope::Hide(absl::Span<const Name> names) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return std::ranges::count(names, schema_[entry.column].name.Folded(), &Name::Folded) > 0;
  });
}

bool RowScope::Knows(const Term& term) const {
  return term.kind == Term::Kind::kName && !term.qualifier &&
         !MatchName(term.identifier.name, Names()).empty();
}

std::vector<Name> RowScope::Names() const { return NamesOf(entries_); }

std::vector<Name> RowScope::NamesOf(const std::vector<Entry>& entries) const {
  std::vector<Name> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(schema_[entry.column].name);
  return names;
}

absl::StatusOr<std::vector<RowScope::Entry>> RowScope::EntriesOf(
    const std::optional<Identifier>& qualifier) const {
  if (!qualifier) return entries_;
  std::vector<Entry> entries;
  std::ranges::copy_if(entries_, std::back_inserter(entries), [&](const Entry& entry) {
    return !MatchName(qualifier->name, entry.qualifiers).empty();
  });
  if (!entries.empty()) return entries;
  // Older scripts qualify a join's bounds with the names of its sources, run together.
  const std::string joined = absl::StrJoin(Spellings(qualifiers_), "");
  if (absl::EqualsIgnoreCase(joined, qualifier->name.spelling)) return entries_;
  if (qualifiers_.empty()) {
    return ErrorAt(qualifier->location,
                   "The relation has no name. Give it one with AS, or leave out `%s.`.",
                   qualifier->name.spelling);
  }
  return LookUp(*qualifier, qualifiers_, "source").status();
}

absl::StatusOr<plan::Project> RowScope::Star(const std::optional<Identifier>& qualifier) const {
  NES_ASSIGN_OR_RETURN(const std::vector<Entry> entries, EntriesOf(qualifier));
  plan::Project all;
  UniqueNames names;
  for (const Entry& entry : entries) {
    all.Add(names.Claim(schema_[entry.column].name), Expression::ColumnOf(schema_, entry.column));
  }
  return all;
}

absl::StatusOr<std::optional<Expression>> RowScope::ResolveOwn(const Term& term) {
  if (IsAggregate(term)) {
    return ErrorAt(
        term.location,
        "An aggregate can stand only in the select list, HAVING or ORDER BY, outside other "
        "aggregates.");
  }
  if (term.kind != Term::Kind::kName) return std::nullopt;
  std::vector<Entry> qualified;
  if (term.qualifier && !EntriesOf(term.qualifier).ok()) {
    // motor.rpm may be one name, that of a nested value.
    const Name dotted{
        absl::StrCat(term.qualifier->name.spelling, ".", term.identifier.name.spelling)};
    const std::vector<size_t> nested = MatchName(dotted, Names());
    if (nested.size() == 1) return Expression::ColumnOf(schema_, entries_[nested[0]].column);
  }
  if (term.qualifier) {
    NES_ASSIGN_OR_RETURN(qualified, EntriesOf(term.qualifier));
  }
  const std::vector<Entry>& entries = term.qualifier ? qualified : entries_;
  const std::vector<Name> names = NamesOf(entries);
  const std::vector<size_t> matches = MatchName(term.identifier.name, names);
  if (!matches.empty() && entries[matches[0]].is_bound) {
    return Expression::ColumnOf(schema_, entries[matches[0]].column);
  }
  if (matches.size() > 1 && names[matches[0]].Folded() == names[matches[1]].Folded()) {
    return ErrorAt(
        term.location,
        "More than one side of the join has a column `%s`. Say which, as in `a.%s`, after "
        "naming the sides with AS if need be.",
        term.identifier.name.spelling, term.identifier.name.spelling);
  }
  NES_ASSIGN_OR_RETURN(const size_t found, LookUp(term.identifier, names, "column"));
  return Expression::ColumnOf(schema_, entries[found].column);
}

}  // namespace nes::sql
