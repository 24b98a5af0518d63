#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "nes-sql/catalog.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// Removes a definition. A logical source takes its physical ones along, but a worker must be free
// of users. `registered_workers` is for the error. REQUIRES: `drop` is not about a query.
absl::Status DropDefinition(const Drop& drop, absl::Span<const std::string> registered_workers,
                            Catalog& catalog);

// The stream that `drop` names, or null.
const LogicalSource* FindDroppedStream(const Drop& drop, const Catalog& catalog);

}  // namespace nes::sql
