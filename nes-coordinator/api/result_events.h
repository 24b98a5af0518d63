#pragma once

#include "nes-coordinator/http/exchange.h"
#include "nes-coordinator/query/query.h"

namespace nes {

// Sends a query's results as the JSON events of docs/api.md, until it ends or the client leaves.
void StreamResults(Query& query, ResultHub::Claim claim, EventStream& stream);

}  // namespace nes
