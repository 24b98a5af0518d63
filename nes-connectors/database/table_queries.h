#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-connectors/database/table_stream.h"

namespace nes {

// A TableReader: all rows once, or with a `rising_key` the inserted ones.
absl::StatusOr<std::unique_ptr<TableStream>> QueryTable(Database& database, TableReading& reading);

}  // namespace nes
