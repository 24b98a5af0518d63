#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-optimizer/cost/observations.h"
#include "nes-optimizer/distribution/lineage.h"
#include "nes-optimizer/placement/strategy.h"
#include "nes-optimizer/topology/topology.h"
#include "nes-plan/plan.h"

namespace nes {

struct PlacementRequest {
  const Topology& topology;
  const Recall& recall;
  const PlacementStrategy& strategy;
  size_t parallelism = 1;            // Over how many cloud workers keyed operators are spread.
  const Lineage* lineage = nullptr;  // If the query is running.
  bool has_grown = false;            // A new query is to be planned as if it had. See Lineage.
  bool has_stragglers = false;       // Windows may close without a worker that is cut off.
  // If set, puts Delegates into the plan once the rules are through and its sources have workers.
  std::function<Plan(const Plan& rows, const std::string& default_worker)> delegate;
};

// What the cost model expects of a placed query.
struct Forecast {
  struct Traffic {
    std::string from;
    std::string to;
    Flow flow;
  };

  // In seconds, the mean over the paths from a source to the sink, without the wait for a window to
  // close. Infinite if a worker or link is overloaded.
  double latency = 0;
  std::vector<Traffic> links;
  std::map<std::string, size_t> slots;  // By worker.
};

struct PlacedQuery {
  Plan whole;
  std::vector<Plan> fragments;  // The last one holds the sink.
  Forecast forecast;
  Lineage lineage;
};

// Takes a bound query through the rules, placement and cutting. Fails if a source has no way to the
// sink, with Unavailable if a host is missing, or with ResourceExhausted if the operators do not
// fit.
absl::StatusOr<PlacedQuery> Optimize(const Plan& query, const PlacementRequest& request);

}  // namespace nes
