#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace nes {

// Steps through the elements of a stored JSON array, or the members of an object. The value was
// checked when it was stored, so this only finds where the parts end, and they are views of it.
// Other bytes give parts that mean nothing, but still lie within them.
class JsonParts {
 public:
  struct Part {
    absl::string_view key;  // As a JSON string. Empty in an array.
    absl::string_view value;
  };

  // A scalar has no parts.
  explicit JsonParts(absl::string_view json);

  bool is_array() const { return bracket_ == '['; }
  bool is_object() const { return bracket_ == '{'; }

  // Nothing after the last.
  std::optional<Part> Next();

 private:
  absl::string_view TakeUpTo(char separator);

  char bracket_;
  absl::string_view rest_;
};

}  // namespace nes
