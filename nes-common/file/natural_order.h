#pragma once

#include "absl/strings/string_view.h"

namespace nes {

// Orders by bytes, except that runs of digits compare as numbers: log2 comes before log10. The
// order is total, and the same in every locale.
bool IsNaturallyBefore(absl::string_view left, absl::string_view right);

}  // namespace nes
