// From what follows FROM to a plan, and to the names that its columns go by.
#pragma once

#include <vector>

#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/scope/row_scope.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// A query without its sink.
struct BoundBlock {
  Plan plan;
  std::vector<Name> sources;  // That it reads. They may qualify its columns, if it has no alias.
};

// What the names after FROM can mean. What it refers to must outlive it.
struct Relations {
  struct Named {
    Name name;
    Plan plan;
  };

  const Catalog& catalog;
  const Environment& environment;
  std::vector<Named> with;   // A later one hides an earlier one, and any hides a source.
  size_t join_depth = 0;     // How many joins this relation lies within.
  bool may_monitor = false;  // It is the table of a monitoring select.
};

struct BoundRelation {
  Plan plan;
  RowScope scope;
};

absl::StatusOr<BoundRelation> BindRelation(const Relation& relation, const Relations& relations);

}  // namespace nes::sql
