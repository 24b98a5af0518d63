#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "absl/status/statusor.h"

#include "nes-optimizer/distribution/lineage.h"
#include "nes-optimizer/topology/router.h"
#include "nes-plan/plan.h"

namespace nes {

struct Distribution {
  const Router& router;
  WorkerIndex sink = 0;
  bool splits_by_tags = false;
  size_t parallelism = 1;            // Over how many cloud workers a keyed operator is spread.
  const Lineage* lineage = nullptr;  // If the query is running. It overrules `splits_by_tags`.
  bool may_be_late = false;          // Rows of a source that is never idle, at an operator.
};

struct Pieces {
  Plan plan;
  std::set<std::string> split_by_tags;  // See Lineage.
};

// Breaks a plan into the pieces that could run on different workers. Streams come together where
// their routes do. An aggregate over fixed windows starts on each worker, and its states are merged
// at each such place. Every operator has the earliest worker that could run it. Each piece of a
// labelled operator that keeps a state to the end has a label of its own.
// REQUIRES: the sources are on workers that have a way to the sink.
absl::StatusOr<Pieces> Distribute(const Plan& plan, const Distribution& distribution);

}  // namespace nes
