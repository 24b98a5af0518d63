#pragma once

#include <vector>

#include "nes-optimizer/topology/router.h"
#include "nes-plan/plan.h"

namespace nes {

// Cuts a placed plan wherever rows change workers or are shared out, and joins the pieces with
// channels. A worker on the way gets a fragment that only forwards. Each fragment lies wholly on
// its root's worker, and comes after those that feed it. Channels count from 1; 0 is the
// client's.
std::vector<Plan> CutIntoFragments(const Plan& placed, const Router& router);

}  // namespace nes
