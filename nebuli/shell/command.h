// The shell's own commands.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nebuli/shell/session.h"

namespace nes {

enum class Afterwards : uint8_t { kStay, kLeave };

// `text` is the command with its arguments.
absl::StatusOr<Afterwards> RunCommand(absl::string_view text, Session& session);

}  // namespace nes
