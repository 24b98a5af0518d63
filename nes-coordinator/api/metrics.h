#pragma once

#include <string>

#include "absl/types/span.h"

#include "grpc/client.pb.h"

namespace nes {

inline constexpr const char* kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

// In Prometheus's text format.
std::string WriteMetrics(absl::Span<const proto::QueryStatus> queries,
                         const proto::Topology& topology);

}  // namespace nes
