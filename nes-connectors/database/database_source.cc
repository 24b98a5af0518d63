#include "nes-connectors/database/database_source.h"

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/live/waiting.h"

namespace nes {
namespace {

constexpr size_t kDeliveryBytes = size_t{64} << 10;

absl::Status ReadAll(Database& database, const std::string& table, TableReading& reading) {
  if (!reading.place.empty())
    return absl::AbortedError(
        "Reading it has broken off, and cannot go on from the middle. Submit the query again.");
  NES_ASSIGN_OR_RETURN(const RowMessages messages, reading.MatchTable(database));
  const std::string sql =
      absl::StrCat("SELECT ", database.ListColumns(messages.columns()), " FROM ", table);
  NES_RETURN_IF_ERROR(database.Query(sql, {}, [&](absl::Span<const Field> row) {
    reading.place.numbers = {1};
    messages.Append(row, {}, reading.gathered);
    return reading.DeliverIfFull();
  }));
  reading.Deliver();
  return absl::OkStatus();
}

// The place has the last key as its bytes, and as its number whether there is one.
void MoveTo(Field key, Place& place) {
  place = {.numbers = {key ? 1 : 0}, .bytes = std::string(key.value_or(""))};
}

absl::Status FindBeginning(Database& database, const std::string& table, const std::string& key,
                           TableReading& reading) {
  if (reading.options.Has(kAfterCursor)) {
    MoveTo(reading.options.GetText(kAfterCursor), reading.place);
    return absl::OkStatus();
  }
  NES_RETURN_IF_ERROR(database.Query(absl::StrCat("SELECT MAX(", key, ") FROM ", table), {},
                                     [&](absl::Span<const Field> row) {
                                       MoveTo(row[0], reading.place);
                                       return absl::OkStatus();
                                     }));
  reading.Deliver();
  return absl::OkStatus();
}

absl::Status FollowRisingKey(Database& database, const std::string& table, TableReading& reading) {
  const Options& options = reading.options;
  NES_ASSIGN_OR_RETURN(const RowMessages messages, reading.MatchTable(database));
  NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> all, database.Describe(table));
  NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> rising,
                       MatchColumns({Name{options.GetText("rising_key")}}, all));
  const bool has_cursor = options.Has(kCursorColumn);
  if (has_cursor && !IsInteger(rising[0].type))
    return InvalidInput("For a cursor, `rising_key` must be an integer column.");
  // With the table before it, since it may be in the list twice.
  const std::string key = absl::StrCat(table, ".", database.ListColumns(rising));
  if (reading.place.empty()) NES_RETURN_IF_ERROR(FindBeginning(database, table, key, reading));
  reading.inbox->Show({.description = "watching for inserts at " + database.address()});

  const auto take = [&](absl::Span<const Field> row) {
    MoveTo(row.back(), reading.place);
    const absl::string_view cursor = reading.place.bytes;
    messages.Append(row, {&cursor, has_cursor ? 1U : 0U}, reading.gathered);
    return reading.DeliverIfFull();
  };
  while (true) {
    const std::string last = reading.place.bytes;
    const std::vector<Field> bound(reading.place.numbers[0], last);
    const std::string condition = bound.empty() ? " IS NOT NULL" : " > " + database.Parameter(1);
    NES_RETURN_IF_ERROR(
        database.Query(absl::StrCat("SELECT ", database.ListColumns(messages.columns()), ", ", key,
                                    " FROM ", table, " WHERE ", key, condition, " ORDER BY ", key),
                       bound, take));
    if (!reading.gathered.empty()) reading.Deliver();
    NES_RETURN_IF_ERROR(Pause(
        std::max(options.GetDuration("check_interval"), absl::Milliseconds(1)), reading.stop));
  }
}

// A stream that has once begun outlasts any error, since someone may put that right.
void KeepReading(const DatabaseOpener& open, const TableReader& read, TableReading reading) {
  const std::string table = reading.options.GetText(kTableName);
  reading.inbox->Show({.is_up = false, .description = "connecting"});
  for (Backoff backoff; !reading.stop.stop_requested();
       Pause(backoff.Next(), reading.stop).IgnoreError()) {
    const absl::StatusOr<std::unique_ptr<Database>> database = open(reading.stop);
    const absl::Status status = database.ok() ? read(**database, reading) : database.status();
    const bool has_begun = !reading.place.empty();
    const bool goes_on = ReadsInserts(reading.options) ? has_begun || absl::IsUnavailable(status)
                                                       : !has_begun && absl::IsUnavailable(status);
    if (!goes_on) return reading.inbox->End(status);
    if (!reading.gathered.empty()) reading.Deliver();
    reading.inbox->Show(Connection::Failing(
        absl::StrCat("cannot read the table '", table, "': ", status.message())));
  }
}

}  // namespace

absl::StatusOr<RowMessages> TableReading::MatchTable(Database& database) const {
  NES_ASSIGN_OR_RETURN(const std::vector<DatabaseColumn> all,
                       database.Describe(database.QuoteTable(options.GetText(kTableName))));
  NES_ASSIGN_OR_RETURN(std::vector<DatabaseColumn> matched, MatchColumns(columns, all));
  return RowMessages(columns, std::move(matched));
}

void TableReading::Deliver(Receipt receipt) {
  inbox->Put({.bytes = std::exchange(gathered, {}), .place = place, .receipt = std::move(receipt)});
}

absl::Status TableReading::DeliverIfFull() {
  if (gathered.size() < kDeliveryBytes) return absl::OkStatus();
  Deliver();
  while (!inbox->AwaitRoom(absl::Hours(1), stop) && !stop.stop_requested()) {
  }
  return stop.stop_requested() ? Stopped() : absl::OkStatus();
}

absl::Status QueryTable(Database& database, TableReading& reading) {
  const std::string table = database.QuoteTable(reading.options.GetText(kTableName));
  return ReadsInserts(reading.options) ? FollowRisingKey(database, table, reading)
                                       : ReadAll(database, table, reading);
}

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
    io.RunAside(std::bind_front(KeepReading, open, read,
                                TableReading{.options = options,
                                             .columns = columns,
                                             .inbox = std::move(inbox),
                                             .place = std::move(place),
                                             .stop = std::move(stop)}));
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
