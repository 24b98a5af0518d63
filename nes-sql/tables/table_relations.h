// Tables after FROM.
#pragma once

#include <optional>

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

// The table that `relation` names, or null if it is anything else.
const Table* FindTable(const Relation& relation, const Relations& relations);

// ISTREAM(table), and the table of a monitoring select.
absl::StatusOr<BoundBlock> BindInserts(const InsertsClause& clause, const Relations& relations);

// The side of a join that is a table to look the other side's rows up in, if it is of that kind.
std::optional<size_t> FindLookedUpSide(const JoinClause& clause, const Relations& relations);

// `sides` are those of the clause, and the one at `table_side` is a table.
absl::StatusOr<BoundRelation> BindLookup(const JoinClause& clause, size_t table_side,
                                         const std::array<BoundRelation, 2>& sides,
                                         const Relations& relations);

}  // namespace nes::sql
