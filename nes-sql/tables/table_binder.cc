#include "nes-sql/tables/table_binder.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/time/duration.h"
#include "nes-sql/binder/setting_binder.h"
#include "nes-sql/query/source_binder.h"

namespace nes::sql {
namespace {

bool Declares(const Declaration* connector, const Setting& setting) {
  return connector != nullptr &&
         std::ranges::any_of(connector->options, std::bind_front(Sets, std::cref(setting)));
}

// A table's options are those of its source and its sink together.
struct Division {
  ConnectorClause source;
  ConnectorClause sink;
  absl::Duration refresh = ParseDuration(*TableRefreshOption().default_value).value();
};

absl::StatusOr<Division> DivideSettings(const ConnectorClause& clause, const Declaration& source,
                                        const Declaration* sink) {
  Division division{.source = {.type = clause.type}, .sink = {.type = clause.type}};
  for (const Setting& setting : clause.settings) {
    for (const char* own : {kTableRows, kCursorColumn, kAfterCursor, "follow", kPollInterval}) {
      if (!Sets(setting, {.name = own})) continue;
      return ErrorAt(setting.key.location,
                     "A table takes no `%s`. It is read again as `refresh` says, and ISTREAM gives "
                     "its new rows.",
                     own);
    }
    if (sink == nullptr && Sets(setting, {.name = kTableKey}))
      return ErrorAt(setting.key.location, "A table that is only read takes no key. Leave it out.");
    if (Sets(setting, TableRefreshOption())) {
      NES_ASSIGN_OR_RETURN(const Options::Values values,
                           BindSettings({setting}, {TableRefreshOption()}, {}));
      division.refresh = ParseDuration(values.begin()->second).value();
      continue;
    }
    if (Declares(sink, setting) || Sets(setting, {.name = "host"}))
      division.sink.settings.push_back(setting);
    if (Declares(&source, setting) || !Declares(sink, setting))
      division.source.settings.push_back(setting);
  }
  return division;
}

// Unless it says otherwise, a table goes by its own name wherever it lies.
ConnectorClause WithTableName(const CreateTable& create, const Declaration& source) {
  ConnectorClause clause = create.connector;
  const Name& name = create.name.name;
  const Setting usual{.key = {{kTableName}, create.name.location},
                      .value = name.quoted ? name.spelling : absl::AsciiStrToLower(name.spelling),
                      .value_location = create.name.location};
  const auto names_it = [](const Setting& setting) {
    return Sets(setting, {.name = kTableName});
  };
  if (Declares(&source, usual) && std::ranges::none_of(clause.settings, names_it))
    clause.settings.push_back(usual);
  return clause;
}

}  // namespace

absl::StatusOr<Table> BindTable(const CreateTable& create, const Environment& environment) {
  const Identifier& type = create.connector.type;
  NES_ASSIGN_OR_RETURN(const Declaration* source,
                       At(type.location, GetConnector(Direction::kSource, type.name.spelling)));
  if (source->is_always_live) {
    return ErrorAt(type.location, "%s is a stream, not a table. Use CREATE LOGICAL SOURCE.",
                   source->name);
  }
  if (source->name == kMemoryConnector && !create.schema)
    return ErrorAt(create.name.location, "Declare the columns of a table in memory.");
  const bool has_inserts = Declares(source, {.key = {.name = {kTableRows}}});
  const Declaration* sink =
      has_inserts ? GetConnector(Direction::kSink, source->name).value_or(nullptr) : nullptr;
  NES_ASSIGN_OR_RETURN(const Division division,
                       DivideSettings(WithTableName(create, *source), *source, sink));

  Table table{.name = create.name.name, .schema = create.schema, .refresh = division.refresh};
  NES_ASSIGN_OR_RETURN(table.source,
                       BindConnector(Direction::kSource, division.source, environment.workers));
  if (table.source.HasParts())
    return ErrorAt(type.location, "A table is one file, so its path takes no wildcards.");
  if (sink == nullptr) return table;
  NES_ASSIGN_OR_RETURN(table.sink,
                       BindConnector(Direction::kSink, division.sink, environment.workers));
  if (table.schema) {
    NES_RETURN_IF_ERROR(
        At(create.name.location,
           FindListedColumns(table.sink->options, kTableKey, *table.schema).status()));
  }
  return table;
}

absl::StatusOr<Schema> ColumnsOf(const Table& table, const Environment& environment) {
  NES_ASSIGN_OR_RETURN(const Plan rows, ReadParts({table.source, table.schema}, environment));
  return rows.schema();
}

absl::StatusOr<Connector> SinkOf(const Table& table) {
  if (table.sink) return *table.sink;
  return InvalidInput(
      "`%s` is a table of the type %s, which is only read. Write to a sink instead.",
      table.name.spelling, table.source.type);
}

absl::StatusOr<Schema> ChooseWrittenColumns(const Schema& table, absl::Span<const Name> given) {
  Schema written;
  for (const Column& column : table) {
    if (!MatchName(column.name, given).empty()) {
      written.push_back(column);
    } else if (!column.nullable) {
      return InvalidInput("The table's column `%s` is NOT NULL. Give it a value.",
                          column.name.spelling);
    }
  }
  return written.empty() ? table : written;
}

}  // namespace nes::sql
