// Options as they were written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

// `group.name = value`, or `value AS group.name`.
struct Setting {
  std::optional<Identifier> group;
  Identifier key;
  std::optional<std::string> value;  // Empty for NULL.
  std::optional<Schema> schema;      // Instead of a value: SCHEMA(...).
  Location value_location;
};

struct ConnectorClause {
  Identifier type;
  std::vector<Setting> settings;
};

}  // namespace nes::sql
