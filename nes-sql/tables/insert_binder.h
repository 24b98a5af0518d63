#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// What a table's worker is to do to it.
struct TableChange {
  std::string table;
  Connector sink;
  Schema schema;
  std::string rows;  // Encoded batches to insert. Without any, the table is to be emptied.
};

absl::StatusOr<TableChange> BindInsert(const Insert& insert, const Catalog& catalog,
                                       const Environment& environment);

}  // namespace nes::sql
