#include "nes-common/status.h"
#include "nes-connectors/database/database_sink.h"
#include "nes-connectors/database/database_source.h"
#include "nes-connectors/database/row_text.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/database/table_queries.h"
#include "nes-connectors/odbc/odbc_database.h"

namespace nes {
namespace {

absl::StatusOr<std::unique_ptr<Source>> OpenSource(const Options& options,
                                                   const ConnectorContext& context) {
  if (ReadsInserts(options) && !options.Has("rising_key")) {
    return InvalidInput(
        "To find its inserts, the table needs a `rising_key`: a column that is greater in each new "
        "row.");
  }
  NES_ASSIGN_OR_RETURN(DatabaseOpener open, OpenerForOdbc(options, context.files));
  return MakeDatabaseSource(std::move(open), QueryTable, options, context);
}

absl::StatusOr<Schema> Describe(const Options& options, const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const DatabaseOpener open, OpenerForOdbc(options, context.files));
  return DescribeTable(open, options);
}

absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const Options& options,
                                               const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(DatabaseOpener open, OpenerForOdbc(options, context.files));
  return MakeDatabaseSink(std::move(open), options, context);
}

const SourceRegistration kOdbcSource(
    DeclareTableSource("ODBC", "Reads a table or a view of any database that has a driver.",
                       JoinOptions({OdbcOptions(), DatabaseSourceOptions()})),
    OpenSource, ListTableParts, Describe);

const SinkRegistration kOdbcSink(
    DeclareTableSink(
        "ODBC",
        "Writes to a table row by row, in transactions, and connects again whenever it has to.",
        JoinOptions({OdbcOptions(), DatabaseSinkOptions()})),
    OpenSink, EncodeAsRowText);

}  // namespace
}  // namespace nes
