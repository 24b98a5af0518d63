// The state of queries and workers, for people.
#pragma once

#include <string>

#include "grpc/client.pb.h"

namespace nes {

// A line for each query.
std::string ListQueries(const proto::StatusReply& status);

// One query with its operators, links, findings, warnings and error.
std::string DescribeQuery(const proto::QueryStatus& query);

std::string ListWorkers(const proto::Topology& topology);

}  // namespace nes
