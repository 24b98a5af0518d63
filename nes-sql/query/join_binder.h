#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

absl::StatusOr<BoundRelation> BindJoin(const JoinClause& clause, const Relations& relations);

}  // namespace nes::sql
