#pragma once

#include <string>

#include "grpc/client.pb.h"

namespace nes {

// What a SHOW or EXPLAIN prints. A listing that asks for no format is laid out as a query's rows
// are: a table on a terminal, otherwise CSV with a header. As JSON it is one array, on one line.
std::string RenderAnswer(const proto::Answer& answer, bool is_terminal);

}  // namespace nes
