// The binders of the relations that align, cluster, match and infer.
#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

// `sides` are those of the clause, bound.
absl::StatusOr<BoundRelation> BindAsOfJoin(const JoinClause& clause,
                                           std::array<BoundRelation, 2> sides);

absl::StatusOr<BoundRelation> BindSignal(const ResampleClause& clause, const Relations& relations);
absl::StatusOr<BoundRelation> BindSignal(const DbscanClause& clause, const Relations& relations);
absl::StatusOr<BoundRelation> BindSignal(const InferenceClause& clause, const Relations& relations);
absl::StatusOr<BoundRelation> BindSignal(const RecognizeClause& clause, const Relations& relations);
absl::StatusOr<BoundRelation> BindSignal(const PatternClause& clause, const Relations& relations);

}  // namespace nes::sql
