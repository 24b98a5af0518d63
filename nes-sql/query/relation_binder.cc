#include "nes-sql/query/relation_binder.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "absl/strings/match.h"

#include "nes-common/overloaded.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/join_binder.h"

namespace nes::sql {
namespace {

// Reads the columns that are in the data, and adds those that are tags.
Plan ReadPhysicalSource(const Schema& schema, const PhysicalSource& physical) {
  plan::Source source{.connector = physical.connector};
  plan::Project project{.schema = schema};
  for (size_t index = 0; index < schema.size(); ++index) {
    if (physical.tags.contains(index)) {
      project.expressions.push_back(Expression::Literal(physical.tags.at(index)));
    } else {
      source.schema.push_back(schema[index]);
      project.expressions.push_back(Expression::ColumnOf(source.schema, source.schema.size() - 1));
    }
  }
  const Plan read(std::move(source), {}, physical.connector.host());
  return physical.tags.empty() ? read : Plan(std::move(project), {read});
}

absl::StatusOr<Plan> ReadLogicalSource(const LogicalSource& source) {
  if (source.physical_sources.empty()) {
    return InvalidInput(
        "Nothing feeds `%s` yet. Add CREATE PHYSICAL SOURCE FOR %s TYPE File SET(file_path = "
        "'...') before the query.",
        source.name.spelling, source.name.spelling);
  }
  std::vector<Plan> inputs;
  inputs.reserve(source.physical_sources.size());
  for (const PhysicalSource& physical : source.physical_sources) {
    inputs.push_back(ReadPhysicalSource(source.schema, physical));
  }
  return inputs.size() == 1 ? inputs[0] : Plan(plan::Union{}, std::move(inputs));
}

absl::StatusOr<BoundBlock> BindName(const Identifier& name, const Relations& relations) {
  for (const Relations::Named& named : std::views::reverse(relations.with)) {
    if (!MatchName(name.name, {named.name}).empty()) return BoundBlock{named.plan, {named.name}};
  }
  std::vector<Name> names;  // Those after WITH only to be suggested.
  std::ranges::transform(relations.catalog.sources, std::back_inserter(names),
                         &LogicalSource::name);
  std::ranges::transform(relations.with, std::back_inserter(names), &Relations::Named::name);
  NES_ASSIGN_OR_RETURN(const size_t index, LookUp(name, names, "source"));
  NES_ASSIGN_OR_RETURN(Plan plan,
                       At(name.location, ReadLogicalSource(relations.catalog.sources[index])));
  return BoundBlock{std::move(plan), {names[index]}};
}

absl::StatusOr<BoundBlock> BindInlineSource(ConnectorClause clause, const Relations& relations) {
  NES_ASSIGN_OR_RETURN(const std::optional<Schema> schema, TakeSchema(clause));
  for (const Setting& setting : clause.settings) {
    if (!setting.group || !absl::EqualsIgnoreCase(setting.group->name.spelling, "tags")) continue;
    return ErrorAt(setting.key.location,
                   "An inline source takes no tags. Select a constant instead.");
  }
  NES_ASSIGN_OR_RETURN(const Connector connector,
                       BindConnector(Direction::kSource, clause, relations.workers));
  if (!schema) {
    return ErrorAt(
        clause.type.location,
        "An inline source needs its columns. Add SCHEMA(name TYPE, ...) to its options.");
  }
  return BoundBlock{.plan = ReadPhysicalSource(*schema, {.connector = connector})};
}

absl::StatusOr<BoundRelation> WithScope(const absl::StatusOr<BoundBlock>& block) {
  NES_RETURN_IF_ERROR(block.status());
  return BoundRelation{block->plan, RowScope(block->plan.schema(), block->sources)};
}

}  // namespace

absl::StatusOr<BoundRelation> BindRelation(const Relation& relation, const Relations& relations) {
  const Overloaded bind{
      [&](const Identifier& name) { return WithScope(BindName(name, relations)); },
      [&](const ConnectorClause& clause) { return WithScope(BindInlineSource(clause, relations)); },
      [&](const std::shared_ptr<const Block>& block) {
        return WithScope(BindBlock(*block, relations));
      },
      [&](const std::shared_ptr<const JoinClause>& join) { return BindJoin(*join, relations); },
  };
  NES_ASSIGN_OR_RETURN(BoundRelation bound, std::visit(bind, relation.content));
  if (relation.alias) bound.scope.Rename(relation.alias->name);
  return bound;
}

absl::StatusOr<std::optional<Schema>> TakeSchema(ConnectorClause& clause) {
  const auto is_schema = [](const Setting& setting) {
    return absl::EqualsIgnoreCase(setting.key.name.spelling, "schema");
  };
  std::optional<Schema> schema;
  for (const Setting& setting : clause.settings) {
    if (!is_schema(setting)) continue;
    if (schema || !setting.schema) {
      return ErrorAt(setting.value_location, "Give the columns once, as SCHEMA(name TYPE, ...).");
    }
    schema = setting.schema;
  }
  std::erase_if(clause.settings, is_schema);
  return schema;
}

}  // namespace nes::sql
