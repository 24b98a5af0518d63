// Sources that read a database's table.
#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/database/database.h"
#include "nes-connectors/database/table_stream.h"

namespace nes {

std::unique_ptr<Source> MakeDatabaseSource(DatabaseOpener open, TableReader read,
                                           const Options& options, const ConnectorContext& context);

// These are for its registration.
std::vector<OptionDeclaration> DatabaseSourceOptions();
absl::StatusOr<std::vector<SourcePart>> ListTableParts(const Options& options,
                                                       const ConnectorContext& context);
absl::StatusOr<Schema> DescribeTable(const DatabaseOpener& open, const Options& options);

}  // namespace nes
