#pragma once

#include <map>
#include <string>

#include "nes-coordinator/planning/script_planner.h"

namespace nes {

// By worker.
using GeneratedCode = std::map<std::string, std::string>;

// The query's plan as it was bound, after the rules, and in fragments under each of its workers.
std::string ExplainQuery(const PlannedQuery& query, const GeneratedCode& code = {});

}  // namespace nes
