// A YAML file as a tree that knows where each part was written. No other file includes yaml-cpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/location.h"

namespace nes::sql::yaml {

struct TreeNode {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::string text;                // Of a scalar.
  std::vector<TreeNode> children;  // A list's elements, or a map's keys and values in turn.
  Location location;
};

// Replaces each alias by a copy of what it names. Refuses a file that is too long, too deep, or too
// large after that. An error has a Location if it can.
absl::StatusOr<TreeNode> ReadDocument(absl::string_view file);

}  // namespace nes::sql::yaml
