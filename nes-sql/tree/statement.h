// A script's statements as they were written.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "nes-sql/tree/query.h"

namespace nes::sql {

enum class IfExists : uint8_t { kFailIfDifferent, kKeep, kReplace };

struct CreateLogicalSource {
  IfExists if_exists;
  Identifier name;
  Schema schema;
};

struct CreatePhysicalSource {
  Identifier logical_source;
  ConnectorClause connector;
};

struct CreateSink {
  IfExists if_exists;
  Identifier name;
  std::optional<Schema> schema;
  ConnectorClause connector;
};

struct CreateWorker {
  IfExists if_exists;
  Identifier name;
  std::vector<Setting> settings;
};

using Statement =
    std::variant<CreateLogicalSource, CreatePhysicalSource, CreateSink, CreateWorker, Query>;

}  // namespace nes::sql
