#pragma once

#include <set>
#include <string>

#include "nes-plan/plan.h"

namespace nes {

// The plugins that a worker must have to run the root of `plan`.
std::set<std::string> PluginsNeededBy(const Plan& plan);

}  // namespace nes
