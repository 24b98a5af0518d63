#include "nes-sql/query/source_binder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/match.h"

#include "nes-sql/binder/setting_binder.h"

namespace nes::sql {
namespace {

Plan UnionOf(std::vector<Plan> inputs) {
  return inputs.size() == 1 ? inputs[0] : Plan(plan::Union{}, std::move(inputs));
}

// Reads the columns that are in the data, and adds those that are tags.
absl::StatusOr<Plan> ReadPhysicalSource(const Schema& schema, const PhysicalSource& physical,
                                        const Environment& environment) {
  Schema data;
  plan::Project project{.schema = schema};
  for (size_t index = 0; index < schema.size(); ++index) {
    if (physical.tags.contains(index)) {
      project.expressions.push_back(Expression::Literal(physical.tags.at(index)));
    } else {
      data.push_back(schema[index]);
      project.expressions.push_back(Expression::ColumnOf(data, data.size() - 1));
    }
  }
  NES_ASSIGN_OR_RETURN(const Plan read, ReadParts({.connector = physical.connector, .schema = data},
                                                  environment, physical));
  return physical.tags.empty() ? read : Plan(std::move(project), {read});
}

}  // namespace

absl::StatusOr<Plan> ReadParts(const InspectionRequest& request, const Environment& environment,
                               const PhysicalSource& physical) {
  plan::Source source{
      .is_inferred = !request.schema, .physical_id = physical.id, .twin = physical.twin};
  if (request.schema && !request.connector.HasParts()) {
    source.connector = request.connector;
    source.schema = *request.schema;
    return Plan(std::move(source), {}, request.connector.host());
  }
  if (environment.inspector == nullptr) {
    return InvalidInput(
        "No worker can look at this source. Name one file, and declare its columns.");
  }
  NES_ASSIGN_OR_RETURN(const Inspection inspection, environment.inspector->Inspect(request));
  std::vector<Plan> parts;
  parts.reserve(inspection.parts.size());
  source.schema = inspection.schema;
  for (const Inspection::Part& part : inspection.parts) {
    source.connector = part.connector;
    parts.emplace_back(source, std::vector<Plan>(), inspection.worker);
  }
  return UnionOf(std::move(parts));
}

absl::StatusOr<Plan> ReadLogicalSource(const LogicalSource& source,
                                       const Environment& environment) {
  if (source.physical_sources.empty()) {
    return InvalidInput(
        "Nothing feeds `%s` yet. Add CREATE PHYSICAL SOURCE FOR %s TYPE File SET(file_path = "
        "'...') before the query.",
        source.name.spelling, source.name.spelling);
  }
  std::vector<Plan> inputs;
  for (const PhysicalSource& physical : source.physical_sources) {
    NES_ASSIGN_OR_RETURN(Plan input, ReadPhysicalSource(source.schema, physical, environment));
    inputs.push_back(std::move(input));
  }
  return UnionOf(std::move(inputs));
}

absl::StatusOr<InspectionRequest> BindInlineSource(ConnectorClause clause,
                                                   const Environment& environment) {
  InspectionRequest request;
  NES_ASSIGN_OR_RETURN(request.schema, TakeSchema(clause));
  for (const Setting& setting : clause.settings) {
    if (!setting.group || !absl::EqualsIgnoreCase(setting.group->name.spelling, "tags")) continue;
    return ErrorAt(setting.key.location,
                   "An inline source takes no tags. Select a constant instead.");
  }
  NES_ASSIGN_OR_RETURN(request.connector,
                       BindConnector(Direction::kSource, clause, environment.workers));
  request.may_choose_format = !NamesFormat(clause);
  return request;
}

absl::StatusOr<Plan> ReadInlineSource(const ConnectorClause& clause,
                                      const Environment& environment) {
  NES_ASSIGN_OR_RETURN(const InspectionRequest request, BindInlineSource(clause, environment));
  return At(clause.type.location, ReadParts(request, environment));
}

}  // namespace nes::sql
