// From INTO to the operator that a query ends in.

#pragma once

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// Ends `rows` in a Sink, fitted to any columns that it declares, or without INTO in a Send to the
// client. Refuses a sink that would overwrite a file which the query follows or looks up.
absl::StatusOr<Plan> BindInto(const Query& query, const Plan& rows, const Catalog& catalog,
                              const Environment& environment);

}  // namespace nes::sql
