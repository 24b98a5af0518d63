#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// By Unicode's simple mappings, whatever the process's locale. Bytes that are not UTF-8 stay.
absl::StatusOr<std::string> LowerCase(absl::string_view text);

}  // namespace nes
