// From a submitted script to the fragments of its queries. Changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/client.pb.h"
#include "nes-coordinator/planning/cluster_view.h"
#include "nes-coordinator/planning/planned_query.h"
#include "nes-coordinator/planning/source_description.h"
#include "nes-sql/catalog.h"
#include "nes-sql/tables/insert_binder.h"
#include "nes-sql/tree/statement.h"

namespace nes {

// A statement that neither defines something nor starts a query.
struct Request {
  struct Stop {
    std::string query;
    bool is_of_this_script = false;
  };

  size_t queries_before = 0;
  // An answer to SHOW or DESCRIBE, SHOW QUERIES, EXPLAIN, or DROP QUERY.
  std::variant<proto::Answer, sql::Show, PlannedQuery, Stop> content;
};

// An INSERT, or the end of a table in memory.
struct PlannedChange {
  std::string worker;
  sql::TableChange change;
  bool follows_queries = false;  // Otherwise it comes before all of the script's.
};

struct PlannedScript {
  Catalog catalog;  // With the script's definitions.
  std::vector<PlannedQuery> queries;
  std::vector<Request> requests;
  std::vector<PlannedChange> changes;
  std::vector<std::string> notes;
};

enum class Purpose : uint8_t { kRun, kExplain };

// An error shows its place in the script. It is Unavailable if a worker's arrival could cure it.
absl::StatusOr<PlannedScript> PlanScript(const proto::Script& script, Purpose purpose,
                                         const ClusterView& cluster, const AskWorker& ask);

}  // namespace nes
