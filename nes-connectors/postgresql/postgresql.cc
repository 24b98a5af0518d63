#include "nes-common/status.h"
#include "nes-connectors/database/database_sink.h"
#include "nes-connectors/database/row_text.h"
#include "nes-connectors/database/table_options.h"
#include "nes-connectors/database/table_queries.h"
#include "nes-connectors/postgresql/logical_decoding.h"
#include "nes-connectors/postgresql/postgres_database.h"

namespace nes {
namespace {

absl::StatusOr<std::unique_ptr<Source>> OpenSource(const Options& options,
                                                   const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const PostgresServer server, PostgresServer::Find(options, context.files));
  if (!ReadsInserts(options) || options.Has("rising_key"))
    return MakeDatabaseSource(OpenerFor(server), QueryTable, options, context);
  if (context.lease == nullptr) {
    return InvalidInput(
        "For a cursor, the table needs a `rising_key`: an integer column that is greater in each "
        "new row.");
  }
  return MakeDatabaseSource(OpenerFor(server), DecodeInserts(server, context), options, context);
}

absl::StatusOr<Schema> Describe(const Options& options, const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const PostgresServer server, PostgresServer::Find(options, context.files));
  return DescribeTable(OpenerFor(server), options);
}

absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const Options& options,
                                               const ConnectorContext& context) {
  NES_ASSIGN_OR_RETURN(const PostgresServer server, PostgresServer::Find(options, context.files));
  return MakeDatabaseSink(OpenerFor(server), options, context);
}

const SourceRegistration kPostgresSource(
    DeclareTableSource(
        "PostgreSQL",
        "Reads a table or a view. Without a `rising_key`, inserts come by logical decoding.",
        JoinOptions({PostgresServer::Declare(),
                     DatabaseSourceOptions(),
                     {{.name = "publication",
                       .summary = "One that has the table, for logical decoding. Default: it "
                                  "creates one, as the table's owner."}}})),
    OpenSource, ListTableParts, Describe);

const SinkRegistration kPostgresSink(
    DeclareTableSink("PostgreSQL",
                     "Writes to a table with COPY, and connects again whenever it has to.",
                     JoinOptions({PostgresServer::Declare(), DatabaseSinkOptions()})),
    OpenSink, EncodeAsRowText);

}  // namespace
}  // namespace nes
