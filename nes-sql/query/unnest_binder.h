#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

absl::StatusOr<BoundRelation> BindUnnest(const UnnestClause& clause, const Relations& relations);

}  // namespace nes::sql
