// Lengths of time as SQL writes them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace nes {

// `count` times a unit such as SEC or minutes. Refuses more than a thousand years.
absl::StatusOr<absl::Duration> MakeDuration(uint64_t count, absl::string_view unit);

// Reads "5 SEC", "0", or "unbounded", which is infinite.
absl::StatusOr<absl::Duration> ParseDuration(absl::string_view text);

// The inverse of ParseDuration, in the largest unit that divides `duration`.
std::string DescribeDuration(absl::Duration duration);

}  // namespace nes
