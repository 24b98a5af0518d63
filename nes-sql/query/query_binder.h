#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/options.h"
#include "nes-plan/outage_policy.h"
#include "nes-plan/plan.h"
#include "nes-plan/quality/quality.h"
#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

struct BoundQuery {
  Plan plan;              // Ends in a Sink or, without INTO, in a Send to the client.
  std::string name;       // Empty if the query gives none.
  std::string placement;  // Likewise.
  size_t parallelism = 1;
  bool replaces = false;  // A running query of its name.
  OutagePolicy outages;
  Quality quality;
  std::optional<Engine> engine;  // That is to compute what it can.
  Location location;
};

// What may follow a query in SET(...).
std::vector<OptionDeclaration> QueryOptions(std::vector<std::string> placements);

absl::StatusOr<BoundQuery> BindQuery(const Query& query, const Catalog& catalog,
                                     const Environment& environment);

}  // namespace nes::sql
