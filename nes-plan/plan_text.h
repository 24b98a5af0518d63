#pragma once

#include <cstddef>
#include <string>

#include "nes-plan/plan.h"

namespace nes {

// One operator on one line, such as "Filter value < 60.0".
std::string DescribeOperator(const Plan& plan);

// An operator a line, each above its inputs, which are indented further.
std::string DescribePlan(const Plan& plan, size_t indent = 0);

}  // namespace nes
