#pragma once

#include <array>
#include <memory>

#include "nes-operators/join/join_layout.h"
#include "nes-operators/lookup/table_caches.h"
#include "nes-runtime/dataflow/expander.h"
#include "nes-runtime/rows.h"

namespace nes {

// The table is the left side of the pairs, and the stream the right one.
PairLayout LayOutLookup(const Plan& plan);

struct LookupParts {
  PairLayout layout;
  std::array<std::unique_ptr<const Transform>, 2> add_keys;  // By side.
  std::unique_ptr<const Transform> rest;  // Null if the keys are the whole condition.
  std::unique_ptr<TableView> table;
};

// Rows keep their order. REQUIRES: the operator of `plan` is a Lookup.
std::unique_ptr<Expander> MakeLookup(const Plan& plan, LookupParts parts);

}  // namespace nes
