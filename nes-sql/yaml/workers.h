#pragma once

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "nes-sql/yaml/document.h"
#include "nes-sql/yaml/script.h"

namespace nes::sql::yaml {

// Adds the entries of `workers:` to the script. None may come twice, nor their links form a cycle.
absl::Status AddWorkers(absl::Span<const TreeNode> entries, Script& script);

}  // namespace nes::sql::yaml
