#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "absl/status/statusor.h"

#include "nes-operators/rows/row_buffer.h"
#include "nes-plan/operators/source.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// All rows that a table had at one time. Immutable once it has been read.
struct TableRows {
  explicit TableRows(Schema columns) : schema(std::move(columns)) {}

  const Schema schema;
  RowBuffer rows{schema};
};

// Reads `source` to its end, and waits for it until `stop` is requested. Meanwhile it calls `show`
// with the source's state. A bad record is an error, unless the source says to skip it.
absl::StatusOr<std::shared_ptr<const TableRows>> ReadTable(
    const plan::Source& source, const ConnectorContext& context, const std::stop_token& stop,
    const std::function<void(Connection)>& show);

}  // namespace nes
