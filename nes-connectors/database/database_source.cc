#include "nes-connectors/database/database_source.h"

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"

namespace nes {

std::unique_ptr<Source> MakeDatabaseSource(DatabaseOpener open, TableReader read,
                                           const Options& options,
                                           const ConnectorContext& context) {
  std::vector<Name> columns = NamesOf(context.schema);
  if (options.Has(kCursorColumn)) {
    const absl::StatusOr<size_t> cursor =
        FindNamedColumn(options.GetText(kCursorColumn), context.schema);
    if (cursor.ok()) columns.erase(columns.begin() + static_cast<ptrdiff_t>(*cursor));
  }
  const auto produce = [&io = context.io, open = std::move(open), read = std::move(read), options,
                        columns](std::shared_ptr<Inbox> inbox, Place place, std::stop_token stop) {
    KeepReading(open, read,
                {.options = options,
                 .columns = columns,
                 .inbox = std::move(inbox),
                 .place = std::move(place),
                 .stop = std::move(stop)},
                io);
  };
  return MakePushedSource(absl::StrCat("the table '", options.GetText(kTableName), "'"), produce,
                          context, ReadsInserts(options));
}

std::vector<OptionDeclaration> DatabaseSourceOptions() {
  return {{.name = "rising_key",
           .summary = "A unique column that is greater in each new row. Inserts are then found by "
                      "asking for greater ones."},
          {.name = "check_interval",
           .kind = OptionKind::kDuration,
           .default_value = "200 MS",
           .summary = "How often it asks."}};
}

// One that asks for a cursor wants to begin where it says, or else with its own call.
absl::StatusOr<std::vector<SourcePart>> ListTableParts(const Options& options,
                                                       const ConnectorContext& /*context*/) {
  const bool is_live = ReadsInserts(options);
  const bool has_cursor = options.Has(kCursorColumn) || options.Has(kAfterCursor);
  return std::vector<SourcePart>{{.is_live = is_live, .is_shared = is_live && !has_cursor}};
}

absl::StatusOr<Schema> DescribeTable(const DatabaseOpener& open, const Options& options) {
  const auto describe = [&]() -> absl::StatusOr<Schema> {
    NES_ASSIGN_OR_RETURN(const std::unique_ptr<Database> database, open({}));
    NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> columns,
                         database->Describe(database->QuoteTable(options.GetText(kTableName))));
    if (columns.empty()) return InvalidInput("It has none.");
    return ToSchema(columns);
  };
  absl::StatusOr<Schema> schema = describe();
  if (schema.ok()) return schema;
  return InvalidInput("Cannot find the table's columns: %s Correct that, or declare them.",
                      schema.status().message());
}

}  // namespace nes
