#pragma once

#include <string>
#include <vector>

#include "nes-plan/plan.h"

namespace nes::test {

// The fragments of a script's only query. An error ends the test.
std::vector<Plan> PlanFragments(const std::string& script, const std::string& placement = "nes");

}  // namespace nes::test
