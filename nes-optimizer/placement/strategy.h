#pragma once

#include <string>

#include "nes-common/registry.h"
#include "nes-optimizer/cost/allocation.h"

namespace nes {

// Decides which worker runs each operator. Whatever it decides, the query gives the same rows.
struct PlacementStrategy {
  std::string name;
  std::string summary;
  // A worker for the allocation's next operator, that has a way to its inputs. Where none has room,
  // it is the one to name in the error.
  WorkerIndex (*choose)(const Allocation& allocation) = nullptr;
  Limits limits = Limits::kSlots;  // That the query is refused for exceeding.
  // An operator whose keys are tags that keep to one worker is split into one for each worker.
  bool splits_by_tags = false;
  bool ships_all_columns = false;  // Also those that the query does not read.
};

using PlacementRegistration = Registration<PlacementStrategy>;

}  // namespace nes
