#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace nes {

// The zone of the system's tz database that has this name, such as "Europe/Berlin", or "UTC".
absl::StatusOr<absl::TimeZone> LoadZone(absl::string_view name);

}  // namespace nes
