// From a source to the plan that reads it. Each physical source, and each file of a glob, is an
// input of its own, and so has its own watermark.
#pragma once

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/setting.h"

namespace nes::sql {

// The worker is asked only if it has to be, so that a query can be planned without it.
absl::StatusOr<Plan> ReadParts(const InspectionRequest& request, const Environment& environment,
                               const PhysicalSource& physical = {});

absl::StatusOr<Plan> ReadLogicalSource(const LogicalSource& source, const Environment& environment);

absl::StatusOr<InspectionRequest> BindInlineSource(ConnectorClause clause,
                                                   const Environment& environment);

// Infers the columns, unless the clause has a SCHEMA(...).
absl::StatusOr<Plan> ReadInlineSource(const ConnectorClause& clause,
                                      const Environment& environment);

}  // namespace nes::sql
