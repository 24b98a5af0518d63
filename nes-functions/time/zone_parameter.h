#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

#include "nes-common/status.h"
#include "nes-common/time/zone.h"

namespace nes {

// The parameter of a native function that names a time zone.
struct Zone {
  static absl::StatusOr<Zone> Prepare(absl::string_view name) {
    NES_ASSIGN_OR_RETURN(const absl::TimeZone rules, LoadZone(name));
    return Zone{rules};
  }

  absl::TimeZone rules;
};

}  // namespace nes
