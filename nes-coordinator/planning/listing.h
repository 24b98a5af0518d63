// What SHOW gives. docs/commands.md lists the columns.
#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "grpc/client.pb.h"
#include "nes-coordinator/planning/cluster_view.h"
#include "nes-sql/tree/statement.h"

namespace nes {

// In one script. Each answer may be as large as the catalog.
inline constexpr size_t kMostRequests = 1000;

struct ShowScope {
  const Catalog& catalog;  // In place of the cluster's own.
  const ClusterView& cluster;
  absl::Span<const proto::QueryStatus> queries;
};

// An error has a Location. Whether there is one does not depend on the queries.
absl::StatusOr<proto::Answer> AnswerShow(const sql::Show& show, const ShowScope& scope);

// PermissionDenied if the script has any other statement.
absl::StatusOr<proto::Submission> AnswerShows(const proto::Script& script, const ShowScope& scope);

}  // namespace nes
