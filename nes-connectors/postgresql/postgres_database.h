#pragma once

#include "nes-connectors/database/database.h"
#include "nes-connectors/postgresql/postgres_connection.h"

namespace nes {

// Its connections write with COPY.
DatabaseOpener OpenerFor(PostgresServer server);

}  // namespace nes
