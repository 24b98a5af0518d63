// From CREATE TABLE to a definition, and from that to what reads and writes the table.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

absl::StatusOr<Table> BindTable(const CreateTable& create, const Environment& environment);

// As they are declared, or else as the table's worker finds them.
absl::StatusOr<Schema> ColumnsOf(const Table& table, const Environment& environment);

// The error says why the table cannot be written to.
absl::StatusOr<Connector> SinkOf(const Table& table);

// Those columns of `table` that are `given`, in its order. Fails if a NOT NULL one is left out.
absl::StatusOr<Schema> ChooseWrittenColumns(const Schema& table, absl::Span<const Name> given);

}  // namespace nes::sql
