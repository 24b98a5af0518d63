#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "nes-sql/scope/select_scope.h"

namespace nes::sql {

// One row of a relation, as WHERE sees it. The relation's plan may have further columns after those
// that the scope was made for.
class RowScope final : public SelectScope {
 public:
  // Any of `qualifiers` may stand before a column's name.
  RowScope(Schema schema, const std::vector<Name>& qualifiers);

  // The columns of both sides, which begin at those positions of `schema`.
  static RowScope OfJoin(Schema schema, const RowScope& left, size_t left_first,
                         const RowScope& right, size_t right_first);

  // Adds a join's own `start` and `end`, the first two columns.
  void ShowBounds();

  // The row becomes `schema`, which has `count` new columns before the former ones. `added` names
  // them, and `*` lists them last.
  void Prepend(Schema schema, size_t count, const RowScope& added);

  // Replaces all qualifiers.
  void Rename(const Name& alias);

  // Lets one more stand before any column.
  void AddQualifier(const Name& qualifier);

  // Columns of these names can no longer be referred to.
  void Hide(absl::Span<const Name> names);

  const Schema& schema() const { return schema_; }
  const std::vector<Name>& qualifiers() const { return qualifiers_; }

  // Whether `term` is the bare name of some column.
  bool Knows(const Term& term) const;
  std::vector<Name> Names() const;

  absl::StatusOr<plan::Project> Star(const std::optional<Identifier>& qualifier) const override;

 private:
  struct Entry {
    size_t column = 0;
    std::vector<Name> qualifiers;
    bool is_bound = false;  // A join's `start` or `end`, which hides any namesake.
  };

  absl::StatusOr<std::optional<Expression>> ResolveOwn(const Term& term) override;
  absl::StatusOr<std::vector<Entry>> EntriesOf(const std::optional<Identifier>& qualifier) const;
  std::vector<Name> NamesOf(const std::vector<Entry>& entries) const;
  void Adopt(const RowScope& side, size_t first);

  Schema schema_;
  std::vector<Entry> entries_;
  std::vector<Name> qualifiers_;
};

}  // namespace nes::sql
