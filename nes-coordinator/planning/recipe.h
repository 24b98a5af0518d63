#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-plan/inspector.h"
#include "nes-sql/catalog.h"
#include "nes-sql/query/query_binder.h"

namespace nes {

// A physical source that has been added to a logical one.
struct Addition {
  uint64_t logical_id = 0;
  PhysicalSource source;
};

// All that a query was bound from. Binding it again gives the same plan but for the sources that
// have been added, whatever has become of the catalog and the files since.
class Recipe {
 public:
  using Ask = absl::FunctionRef<absl::StatusOr<Inspection>(const InspectionRequest&)>;

  Recipe(sql::Query statement, sql::Environment environment)
      : statement_(std::move(statement)), environment_(std::move(environment)) {}

  // Call it first. It keeps what it needs of `catalog`, and the answers of `ask`.
  absl::StatusOr<sql::BoundQuery> Bind(const Catalog& catalog, Ask ask);
  absl::StatusOr<sql::BoundQuery> BindAgain(Ask ask) { return BindTo(catalog_, ask); }

  bool Reads(uint64_t logical_id) const;

  // REQUIRES: it reads that logical source.
  void Add(const Addition& addition);

 private:
  class Memory;
  using Answers = std::vector<std::pair<InspectionRequest, Inspection>>;

  absl::StatusOr<sql::BoundQuery> BindTo(const Catalog& catalog, Ask ask);

  sql::Query statement_;
  sql::Environment environment_;
  Catalog catalog_;
  Answers answers_;
};

}  // namespace nes
