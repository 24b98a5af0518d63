// SELECT ... FROM /*+ EVENT */ table, for clients that can only pull.
#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

bool IsMonitoringSelect(const Block& block);

// The plan ends with the first rows that match, and gives each one's cursor.
absl::StatusOr<BoundBlock> BindMonitoringSelect(Block block, Relations relations);

}  // namespace nes::sql
