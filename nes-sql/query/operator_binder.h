#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

// name(relation, argument, ..., option = value, ...). `*` gives the relation's columns, and then
// the operator's.
absl::StatusOr<BoundRelation> BindOperator(const OperatorClause& clause,
                                           const Relations& relations);

}  // namespace nes::sql
