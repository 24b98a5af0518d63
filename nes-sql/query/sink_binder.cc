#include "nes-sql/query/sink_binder.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-sql/binder/lookup.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/block_binder.h"
#include "nes-sql/query/fit.h"
#include "nes-sql/tables/table_binder.h"

namespace nes::sql {
namespace {

Plan WriteTo(const Connector& connector, const Plan& input) {
  return {plan::Sink{connector}, {input}, connector.host()};
}

absl::StatusOr<Plan> WriteTo(const NamedSink& sink, const Plan& input) {
  if (!sink.schema) return WriteTo(sink.connector, input);
  NES_ASSIGN_OR_RETURN(const std::vector<size_t> positions,
                       PairByName(*sink.schema, "the sink", input.schema(), "the query"));
  plan::Project project{.schema = *sink.schema};
  for (size_t index = 0; index < positions.size(); ++index) {
    const Column& column = project.schema[index];
    const auto fitted = FitInto(column, Expression::ColumnOf(input.schema(), positions[index]));
    NES_RETURN_IF_ERROR(WithContext(
        fitted.status(), absl::StrCat("For the sink's column `", column.name.spelling, "`")));
    project.expressions.push_back(*fitted);
  }
  return WriteTo(sink.connector, Plan(std::move(project), {input}));
}

absl::StatusOr<Plan> WriteTo(const Table& table, const Plan& input) {
  NamedSink sink{.name = table.name};
  NES_ASSIGN_OR_RETURN(sink.connector, SinkOf(table));
  if (table.schema) {
    NES_ASSIGN_OR_RETURN(sink.schema, ChooseWrittenColumns(*table.schema, NamesOf(input.schema())));
  }
  return WriteTo(sink, input);
}

absl::StatusOr<Plan> WriteToNamed(const Identifier& name, const Plan& input,
                                  const Catalog& catalog) {
  std::vector<Name> names;
  std::ranges::transform(catalog.sinks, std::back_inserter(names), &NamedSink::name);
  std::ranges::transform(catalog.tables, std::back_inserter(names), &Table::name);
  const absl::StatusOr<size_t> index = LookUp(name, names, "sink");
  if (!index.ok() && GetConnector(Direction::kSink, name.name.spelling).ok()) {
    return ErrorAt(name.location, "A type of sink needs parentheses for its options: %s().",
                   name.name.spelling);
  }
  NES_RETURN_IF_ERROR(index.status());
  const size_t sinks = catalog.sinks.size();
  return At(name.location, *index < sinks ? WriteTo(catalog.sinks[*index], input)
                                          : WriteTo(catalog.tables[*index - sinks], input));
}

// The file that `step` reads without holding a lock all the while, if there is one.
const Connector* FindUnlockedInput(const Plan& step) {
  if (const auto* lookup = step.As<plan::Lookup>()) return &lookup->table.source.connector;
  const auto* source = step.As<plan::Source>();
  if (source == nullptr || !source->connector.options.Has("follow")) return nullptr;
  return source->connector.options.GetBoolean("follow") ? &source->connector : nullptr;
}

// Locks keep a query from overwriting any other input.
absl::Status CheckSparesInputs(const Connector& sink, const Plan& plan) {
  for (const Plan& input : plan.inputs()) NES_RETURN_IF_ERROR(CheckSparesInputs(sink, input));
  const Connector* const input = FindUnlockedInput(plan);
  if (input == nullptr || !input->options.Has("file_path") || !sink.options.Has("file_path") ||
      input->host() != sink.host())
    return absl::OkStatus();
  const std::filesystem::path written = sink.options.GetText("file_path");
  const std::filesystem::path read = input->options.GetText("file_path");
  if (written.lexically_normal() != read.lexically_normal()) return absl::OkStatus();
  return InvalidInput("The query would overwrite %s, which it %s. Write to another file.",
                      Excerpt(written.string()), plan.inputs().empty() ? "follows" : "looks up");
}

absl::StatusOr<Plan> WriteToTarget(const Query& query, const Plan& input, const Catalog& catalog,
                                   const Environment& environment) {
  if (const auto* name = std::get_if<Identifier>(&query.into))
    return WriteToNamed(*name, input, catalog);
  if (const auto* stream = std::get_if<Connector>(&query.into)) return WriteTo(*stream, input);
  if (const auto* clause = std::get_if<ConnectorClause>(&query.into)) {
    ConnectorClause settings = *clause;
    NamedSink sink;
    NES_ASSIGN_OR_RETURN(sink.schema, TakeSchema(settings));
    NES_ASSIGN_OR_RETURN(sink.connector,
                         BindConnector(Direction::kSink, settings, environment.workers));
    return At(clause->type.location, WriteTo(sink, input));
  }
  return Plan(plan::Send{}, {input});
}

}  // namespace

absl::StatusOr<Plan> BindInto(const Query& query, const Plan& rows, const Catalog& catalog,
                              const Environment& environment) {
  NES_ASSIGN_OR_RETURN(Plan plan, WriteToTarget(query, rows, catalog, environment));
  if (const auto* sink = plan.As<plan::Sink>()) {
    NES_RETURN_IF_ERROR(At(query.block.location, CheckSparesInputs(sink->connector, plan)));
  }
  return plan;
}

}  // namespace nes::sql
