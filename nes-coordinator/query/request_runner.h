#pragma once

#include <vector>

#include "absl/types/span.h"

#include "grpc/client.pb.h"
#include "nes-coordinator/planning/script_planner.h"
#include "nes-coordinator/query/query_catalog.h"

namespace nes {

// Carries out a script's SHOW, EXPLAIN and DROP QUERY.
//
// Its queries start all at once, yet each request is to see only those before it. So the requests
// are gone through twice: before the deployment for the cluster's earlier queries, which frees the
// names and files of those that are dropped, and after it for the script's own.
class RequestRunner {
 public:
  // Both must outlive the runner, which adds its results to `submission`.
  RequestRunner(absl::Span<const Request> requests, proto::Submission& submission)
      : requests_(requests), submission_(submission), seen_(requests.size()) {}

  void BeforeDeployment(const QueryCatalog& earlier);
  void AfterDeployment(const QueryCatalog::Queries& own);

 private:
  absl::Span<const Request> requests_;
  proto::Submission& submission_;
  std::vector<std::vector<proto::QueryStatus>> seen_;  // By each request that is SHOW QUERIES.
};

}  // namespace nes
