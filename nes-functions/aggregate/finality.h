#pragma once

namespace nes {

// An aggregate whose state is one BOOLEAN, false for every row. An operator sets that in the groups
// that it reports early.
inline constexpr const char* kIsFinal = "IS_FINAL";

}  // namespace nes
