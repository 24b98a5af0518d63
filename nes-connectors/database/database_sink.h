#pragma once

#include <memory>
#include <vector>

#include "nes-connectors/database/database.h"
#include "nes-runtime/output/sink.h"

namespace nes {

// Takes rows as row_text.h has them, and writes those that come together in one transaction. That
// also counts them in the table `nes_cursors`, by which it knows after any failure what has got
// there. It waits for a database that is away.
std::unique_ptr<Sink> MakeDatabaseSink(DatabaseOpener open, const Options& options,
                                       const ConnectorContext& context);

std::vector<OptionDeclaration> DatabaseSinkOptions();

}  // namespace nes
