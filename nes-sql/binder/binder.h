#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-sql/catalog.h"
#include "nes-sql/query/query_binder.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// Applies one submission's definitions to a catalog, and plans its queries.
//
// Repeating a definition from an earlier submission changes nothing, so that a script can be
// submitted again.
class Binder {
 public:
  // `environment` lists the workers that have registered; declared ones are added to it.
  Binder(Catalog catalog, Environment environment);

  // May be called once for each file of the submission. An error has a Location. It is Unavailable
  // if it names a worker that may yet register.
  absl::StatusOr<std::vector<BoundQuery>> Bind(absl::Span<const Statement> statements);

  // The catalog after the whole submission. Fails if that has repeated a logical source but changed
  // its physical ones, which would otherwise be read as well as the old ones.
  absl::StatusOr<Catalog> Finish() const;

 private:
  absl::Status DefineWorkers(absl::Span<const Statement> statements);
  absl::Status Define(const CreateWorker& create);
  absl::Status Define(const CreateLogicalSource& create);
  absl::Status Define(const CreatePhysicalSource& create);
  absl::Status Define(const CreateSink& create);
  size_t CountMentions(size_t logical_source) const;
  void AddWorkerName(const std::string& name);

  Catalog catalog_;
  Environment environment_;
  // The physical sources that this submission has defined or repeated, as positions of the logical
  // and the physical source. Within one submission, the same one twice is two sources.
  std::set<std::pair<size_t, size_t>> mentioned_;
  // The logical sources that it has repeated, and how many physical ones each had then.
  std::map<size_t, size_t> repeated_;
};

// What may follow CREATE WORKER in SET(...).
std::vector<OptionDeclaration> WorkerOptions();

}  // namespace nes::sql
