#include "nes-sql/tables/memory_tables.h"

#include "nes-common/status.h"

namespace nes::sql {
namespace {

absl::Status Provide(const std::string& option, const std::string& value, Table& table) {
  if (!IsInMemory(table) || table.source.options.Has(option) || value.empty())
    return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(table.source, table.source.With(Direction::kSource, {{option, value}}));
  NES_ASSIGN_OR_RETURN(table.sink, table.sink->With(Direction::kSink, {{option, value}}));
  return absl::OkStatus();
}

}  // namespace

bool IsInMemory(const Table& table) { return table.source.type == kMemoryConnector; }

absl::Status ProvideId(const std::string& id, Table& table) { return Provide("id", id, table); }

absl::Status ProvideHost(const std::string& host, Table& table) {
  return Provide("host", host, table);
}

bool Repeats(Table table, const Table& existing) {
  if (!IsInMemory(existing)) return table == existing;
  return ProvideId(existing.source.options.GetText("id"), table).ok() &&
         ProvideHost(existing.source.host(), table).ok() && table == existing;
}

}  // namespace nes::sql
