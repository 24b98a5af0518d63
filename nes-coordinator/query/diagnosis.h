#pragma once

#include <string>
#include <vector>

#include "nes-coordinator/query/operator_tree.h"

namespace nes {

// Answers "why does my query emit nothing?" in sentences, from the sources to the sink. For a query
// that has ended, they tell only where its rows were lost.
std::vector<std::string> Diagnose(const OperatorTree& query, bool is_running);

}  // namespace nes
