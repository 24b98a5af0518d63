#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-coordinator/query/query.h"

namespace nes {

// The queries that run, and the last thousand that have ended. Safe for concurrent use.
class QueryCatalog {
 public:
  using Queries = std::vector<std::shared_ptr<Query>>;

  // Both must outlive the catalog's queries.
  QueryCatalog(WorkerRegistry& workers, Monitor& monitor) : workers_(workers), monitor_(monitor) {}

  // Adds all of the queries or, if one has the name of a query that has not ended, none. A query
  // without a name gets one. An ended query gives way to a new one of its name. A running one
  // stands for a plan with its name and definition. One that is to replace it stays unlisted.
  absl::StatusOr<Queries> Add(std::vector<PlannedQuery> plans);

  // Stops the query that this one replaces, and lists this one instead. Null if there is none.
  std::shared_ptr<Query> Displace(const std::shared_ptr<Query>& successor);

  // After a restart, oldest first. `database` must outlive the queries.
  absl::Status Restore(const SqliteFile::QueryRow& row, SqliteFile& database);

  // Adds a query that only its id finds, for as long as the caller holds it.
  std::shared_ptr<Query> AddUnlisted(PlannedQuery plan);

  // Null if there is none.
  std::shared_ptr<Query> Find(QueryId id) const;

  // The error suggests another name.
  absl::StatusOr<std::shared_ptr<Query>> Get(const std::string& name) const;

  // Oldest first.
  Queries Listed() const;
  Queries All() const;
  std::vector<proto::QueryStatus> Statuses() const;  // Of the listed ones.

 private:
  Queries::const_iterator FindListed(const std::string& name) const;
  std::shared_ptr<Query> Create(QueryId id, PlannedQuery plan);
  absl::Status Admit(PlannedQuery& plan) const;
  void ForgetOldest();

  WorkerRegistry& workers_;
  Monitor& monitor_;
  mutable std::mutex mutex_;
  Queries listed_;
  std::map<QueryId, std::weak_ptr<Query>> by_id_;
  // A worker may still have queries of an earlier coordinator.
  uint64_t last_id_ = MakeUniqueNumber() % (static_cast<uint64_t>(kFirstStageId) / 2);
  uint64_t last_unnamed_ = 0;
};

}  // namespace nes
