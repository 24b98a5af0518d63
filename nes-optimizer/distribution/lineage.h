// How one placement of a query follows from another, so that it can take over sources and states.
#pragma once

#include <set>
#include <string>

#include "nes-plan/plan.h"

namespace nes {

// What all later placements must respect. Sets hold labels.
struct Lineage {
  std::string default_worker;
  // States cannot be taken apart by their keys, nor put together, so these operators stay split by
  // tags, and all others whole.
  std::set<std::string> split_by_tags;
  std::set<std::string> spent;  // The sources that have ended.
  bool has_grown = false;       // A source has been added, whose rows may be late.
};

// A source keeps its label when others are added. Call it before the rules, which may drop some.
Plan LabelSources(const Plan& plan);

// Call it after the rules, and before anything is dropped.
Plan LabelStates(const Plan& plan);

// For the label of one part of an operator that is split or spread, that of the whole.
std::string LabelOfWhole(const std::string& label);

// Leaves out the workers whose sources are all spent. A source that the plan cannot do without goes
// to `refuge`, where it ends at once. REQUIRES: each source has a worker.
Plan DropSpentSources(const Plan& plan, const std::set<std::string>& spent,
                      const std::string& refuge);

// Whether `next` has a place for each state that `previous` may still hold.
bool TakesOverAllStates(const Plan& previous, const Plan& next, const std::set<std::string>& spent);

}  // namespace nes
