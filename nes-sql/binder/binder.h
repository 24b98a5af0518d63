#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-sql/binder/worker_binder.h"
#include "nes-sql/catalog.h"
#include "nes-sql/query/query_binder.h"
#include "nes-sql/tables/insert_binder.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// Applies one submission's definitions to a catalog, and plans its queries. It takes the statements
// in order. An error has a Location, and is Unavailable if it names a worker that may yet register.
//
// Repeating a definition from an earlier submission changes nothing, so that a script can be
// submitted again.
class Binder {
 public:
  // `environment` lists the workers that have registered; declared ones are added to it.
  Binder(Catalog catalog, Environment environment);

  // Call first with all of a file's statements, so that it may name a worker before declaring it.
  void ForeseeWorkers(absl::Span<const Statement> statements);

  absl::Status Define(const CreateWorker& create);
  absl::Status Define(const CreateLogicalSource& create);
  absl::Status Define(const CreatePhysicalSource& create);
  absl::Status Define(const CreateSink& create);
  absl::Status Define(const CreateTable& create);
  absl::Status Define(const CreateModel& create);
  absl::Status Define(const CreateEngine& create);

  // Returns the query that is to feed it, unless an existing stream is kept.
  absl::StatusOr<std::optional<Query>> Define(const CreateStream& create,
                                              const std::string& default_host);

  // REQUIRES: it drops a definition, not a query.
  absl::Status Remove(const Drop& drop);

  absl::StatusOr<BoundQuery> Bind(const Query& query) const;
  absl::StatusOr<InspectionRequest> Bind(const Describe& describe) const;

  absl::StatusOr<TableChange> Bind(const Insert& insert) const;

  // Puts those that name no host on `worker`.
  absl::Status HostMemoryTables(const std::string& worker);

  // The tables in memory and the histories that have been dropped or replaced since the last call.
  std::vector<TableChange> TakeEmptiedTables() { return std::exchange(emptied_, {}); }

  // After the statements so far.
  const Catalog& catalog() const { return catalog_; }

  const Environment& environment() const { return environment_; }

  // The catalog after the whole submission. Fails if that has repeated a logical source but changed
  // its physical ones, which would otherwise be read as well as the old ones.
  absl::StatusOr<Catalog> Finish() const;

 private:
  size_t CountMentions(const LogicalSource& source) const;
  void NoteGone(const Table& table);
  void AddWorkerName(const std::string& name);

  Catalog catalog_;
  std::vector<TableChange> emptied_;
  Environment environment_;
  const std::vector<std::string> registered_workers_;
  uint64_t last_earlier_id_;                     // Of the physical sources from before this script.
  std::multiset<std::string> foreseen_workers_;  // Once for each declaration that is still to come.
  // The ids of the physical sources that this submission has defined or repeated. Within one
  // submission, the same one twice is two sources.
  std::set<uint64_t> mentioned_;
  // The logical sources that it has repeated, by folded name, and how many physical ones each had.
  std::map<std::string, size_t> repeated_;
};

}  // namespace nes::sql
