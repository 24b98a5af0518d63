#include "nes-sql/tables/table_relations.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "nes-sql/binder/lookup.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/source_binder.h"
#include "nes-sql/tables/table_binder.h"

namespace nes::sql {
namespace {

const Relation& SideOf(const JoinClause& clause, size_t side) {
  return side == plan::Join::kLeft ? clause.left : clause.right;
}

absl::StatusOr<Plan> ReadInserts(const Table& table, const InsertsClause& clause,
                                 const Environment& environment) {
  if (!table.source.options.Has(kTableRows)) {
    return InvalidInput(
        "A table of the type %s has no stream of inserts. Read it with File(..., follow = TRUE).",
        table.source.type);
  }
  NES_ASSIGN_OR_RETURN(Schema schema, ColumnsOf(table, environment));
  Options::Values options = {{kTableRows, "inserted"}};
  if (clause.is_monitored) {
    if (FindNamedColumn(InsertsClause::kCursor, schema).ok()) {
      return InvalidInput(
          "A monitoring select adds the column `%s`. Declare the table without its own.",
          InsertsClause::kCursor);
    }
    schema.push_back({.name = {InsertsClause::kCursor}, .type = Type::kInt64});
    options[kCursorColumn] = InsertsClause::kCursor;
    if (clause.after) options[kAfterCursor] = absl::StrCat(*clause.after);
  }
  NES_ASSIGN_OR_RETURN(const Connector inserts,
                       table.source.With(Direction::kSource, std::move(options)));
  return ReadParts({inserts, std::move(schema)}, environment);
}

}  // namespace

const Table* FindTable(const Relation& relation, const Relations& relations) {
  const auto* name = std::get_if<Identifier>(&relation.content);
  if (name == nullptr) return nullptr;
  const auto is_meant = [&](const auto& entry) {
    return !MatchName(name->name, {entry.name}).empty();
  };
  if (std::ranges::any_of(relations.with, is_meant) ||
      std::ranges::any_of(relations.catalog.sources, is_meant))
    return nullptr;
  const absl::StatusOr<size_t> index = LookUpEntry(*name, relations.catalog.tables, "table");
  return index.ok() ? &relations.catalog.tables[*index] : nullptr;
}

absl::StatusOr<BoundBlock> BindInserts(const InsertsClause& clause, const Relations& relations) {
  if (clause.is_monitored && !relations.may_monitor) {
    return ErrorAt(clause.table.location,
                   "A monitoring select has only a select list, one table, WHERE and LIMIT. For "
                   "anything else, read ISTREAM(%s).",
                   clause.table.name.spelling);
  }
  NES_ASSIGN_OR_RETURN(const size_t index,
                       LookUpEntry(clause.table, relations.catalog.tables, "table"));
  const Table& table = relations.catalog.tables[index];
  NES_ASSIGN_OR_RETURN(
      Plan plan, At(clause.table.location, ReadInserts(table, clause, relations.environment)));
  return BoundBlock{std::move(plan), {table.name}};
}

std::optional<size_t> FindLookedUpSide(const JoinClause& clause, const Relations& relations) {
  if (clause.window) return std::nullopt;
  for (const size_t side : {plan::Join::kRight, plan::Join::kLeft}) {
    if (!clause.keeps_unmatched[side] && FindTable(SideOf(clause, side), relations) != nullptr)
      return side;
  }
  return std::nullopt;
}

absl::StatusOr<BoundRelation> BindLookup(const JoinClause& clause, size_t table_side,
                                         const std::array<BoundRelation, 2>& sides,
                                         const Relations& relations) {
  const Table& table = *FindTable(SideOf(clause, table_side), relations);
  const plan::Source& source = *sides[table_side].plan.As<plan::Source>();
  const Plan& stream = sides[1 - table_side].plan;
  // Names go by the order of the clause, and columns have the table first.
  const auto scope_over = [&](Schema schema, size_t stream_first) {
    return RowScope::OfJoin(std::move(schema), sides[0].scope, table_side == 0 ? 0 : stream_first,
                            sides[1].scope, table_side == 0 ? stream_first : 0);
  };
  RowScope pair =
      scope_over(plan::Join::PairSchema(source.schema, stream.schema()), source.schema.size());
  NES_ASSIGN_OR_RETURN(Expression condition, BindCondition(clause.condition, pair, "ON"));
  const Plan joined(plan::Lookup{.table = {table.name.spelling, source, table.refresh},
                                 .keeps_unmatched = clause.keeps_unmatched[1 - table_side],
                                 .condition = std::move(condition)},
                    {stream});
  NES_RETURN_IF_ERROR(At(clause.location, CheckPlanLimits(joined)));
  return BoundRelation{joined, scope_over(joined.schema(), source.schema.size() + 1)};
}

}  // namespace nes::sql
