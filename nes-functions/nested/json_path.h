#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// The way to one part of a stored JSON value.
class JsonPath {
 public:
  // Reads a path such as $.motor."max rpm"[0]. A text that is not `$`, and starts with neither `$.`
  // nor `$[`, is one key.
  static absl::StatusOr<JsonPath> Prepare(absl::string_view text);

  // A view of `json`, or nothing if it has no such part. Of equal keys, the last counts.
  std::optional<absl::string_view> Find(absl::string_view json) const;

 private:
  using Step = std::variant<std::string, int64_t>;  // A key, as a JSON string, or an index.

  static std::optional<Step> TakeStep(absl::string_view& path);

  std::vector<Step> steps_;
};

// The element of a stored JSON array. The first is 0, and the last is -1.
std::optional<absl::string_view> FindJsonElement(absl::string_view json, int64_t index);

// How many elements a stored JSON array has, or nothing if it is another kind of value.
std::optional<int64_t> CountJsonElements(absl::string_view json);

}  // namespace nes
