// Reads a YAML file into the statements that SQL would have given. docs/yaml.md has the format.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/statement.h"
#include "nes-sql/yaml/embedded_sql.h"

namespace nes::sql::yaml {

struct Script {
  std::vector<Statement> statements;
  std::vector<std::string> notes;  // On parts that have no effect.
};

// All locations, also an error's, are to be mapped by `embedded`.
absl::StatusOr<Script> ReadScript(absl::string_view file, EmbeddedSql& embedded);

}  // namespace nes::sql::yaml
