#pragma once

#include "nes-connectors/database/database_source.h"
#include "nes-connectors/postgresql/postgres_connection.h"

namespace nes {

// Reads a table's inserts from the server's log, in the order in which they were committed. The
// slot goes by the context's lease, and is temporary unless that outlasts restarts. REQUIRES: there
// is one.
TableReader DecodeInserts(PostgresServer server, const ConnectorContext& context);

}  // namespace nes
