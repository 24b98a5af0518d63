#pragma once

#include <string>

#include "absl/status/status.h"

#include "nes-sql/catalog.h"

namespace nes::sql {

// The rows of a table in memory lie on one worker, under an id of their own. So a new definition
// never finds those of an earlier one, even if that was never completed or its worker was away when
// it was dropped.

bool IsInMemory(const Table& table);

// Gives it that id or host, unless it has one, or is not in memory.
absl::Status ProvideId(const std::string& id, Table& table);
absl::Status ProvideHost(const std::string& host, Table& table);

// Whether `table`, which has just been bound, says nothing else than `existing`.
bool Repeats(Table table, const Table& existing);

}  // namespace nes::sql
