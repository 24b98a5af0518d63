#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "nes-sql/catalog.h"
#include "nes-sql/environment.h"
#include "nes-sql/tables/insert_binder.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

struct BoundStream {
  Query query;  // That feeds it. It has the stream's name.
  Schema schema;
  Connector source;
};

// Unless they change, it keeps the columns, the host and so the history of `existing`, which may be
// null.
absl::StatusOr<BoundStream> BindStream(const CreateStream& create, const LogicalSource* existing,
                                       const std::string& default_host, const Catalog& catalog,
                                       const Environment& environment);

// That has its worker erase the history. REQUIRES: it is a stream.
TableChange ErasureOf(const LogicalSource& stream);

// For a statement that takes it for a plain source.
absl::Status RefuseStream(const LogicalSource& source, Location location);

}  // namespace nes::sql
