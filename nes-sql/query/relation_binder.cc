#include "nes-sql/query/relation_binder.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "nes-common/overloaded.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/join_binder.h"
#include "nes-sql/query/operator_binder.h"
#include "nes-sql/query/source_binder.h"
#include "nes-sql/query/unnest_binder.h"
#include "nes-sql/signals/signal_binders.h"
#include "nes-sql/tables/table_relations.h"

namespace nes::sql {
namespace {

absl::StatusOr<BoundBlock> BindName(const Identifier& name, const Relations& relations) {
  for (const Relations::Named& named : std::views::reverse(relations.with)) {
    if (!MatchName(name.name, {named.name}).empty()) return BoundBlock{named.plan, {named.name}};
  }
  if (const Table* table = FindTable({.content = name}, relations)) {
    NES_ASSIGN_OR_RETURN(Plan plan, At(name.location, ReadParts({table->source, table->schema},
                                                                relations.environment)));
    return BoundBlock{std::move(plan), {table->name}};
  }
  std::vector<Name> names;  // Those of tables and after WITH only to be suggested.
  std::ranges::transform(relations.catalog.sources, std::back_inserter(names),
                         &LogicalSource::name);
  std::ranges::transform(relations.catalog.tables, std::back_inserter(names), &Table::name);
  std::ranges::transform(relations.with, std::back_inserter(names), &Relations::Named::name);
  NES_ASSIGN_OR_RETURN(const size_t index, LookUp(name, names, "source"));
  NES_CHECK(index < relations.catalog.sources.size());
  NES_ASSIGN_OR_RETURN(
      Plan plan, At(name.location,
                    ReadLogicalSource(relations.catalog.sources[index], relations.environment)));
  return BoundBlock{std::move(plan), {names[index]}};
}

absl::StatusOr<BoundBlock> BindInline(const ConnectorClause& clause, const Relations& relations) {
  NES_ASSIGN_OR_RETURN(Plan plan, ReadInlineSource(clause, relations.environment));
  return BoundBlock{.plan = std::move(plan)};
}

absl::StatusOr<BoundRelation> WithScope(const absl::StatusOr<BoundBlock>& block) {
  NES_RETURN_IF_ERROR(block.status());
  return BoundRelation{block->plan, RowScope(block->plan.schema(), block->sources)};
}

}  // namespace

absl::StatusOr<BoundRelation> BindRelation(const Relation& relation, const Relations& relations) {
  const Overloaded bind{
      [&](const Identifier& name) { return WithScope(BindName(name, relations)); },
      [&](const ConnectorClause& clause) { return WithScope(BindInline(clause, relations)); },
      [&](const InsertsClause& clause) { return WithScope(BindInserts(clause, relations)); },
      [&](const std::shared_ptr<const OperatorClause>& call) {
        return BindOperator(*call, relations);
      },
      [&](const std::shared_ptr<const Block>& block) {
        return WithScope(BindBlock(*block, relations));
      },
      [&](const std::shared_ptr<const JoinClause>& join) { return BindJoin(*join, relations); },
      [&](const std::shared_ptr<const UnnestClause>& unnest) {
        return BindUnnest(*unnest, relations);
      },
      [&](const auto& signal) { return BindSignal(*signal, relations); },
  };
  NES_ASSIGN_OR_RETURN(BoundRelation bound, std::visit(bind, relation.content));
  if (relation.alias) bound.scope.Rename(relation.alias->name);
  return bound;
}

}  // namespace nes::sql
