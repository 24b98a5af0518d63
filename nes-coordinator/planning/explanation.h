#pragma once

#include <string>

#include "nes-coordinator/query/query.h"

namespace nes {

// The query's fragments under each of its workers, with the generated code if that was fetched.
std::string ExplainQuery(const Query& query);

}  // namespace nes
