#pragma once

#include <cstdint>
#include <memory>

#include "absl/types/span.h"

#include "nes-runtime/input/intake.h"

namespace nes {

// How many keys a source remembers: more than an MQTT broker can have under way to one client.
inline constexpr size_t kRememberedKeys = size_t{1} << 16;

// `intake`, without the messages all of whose records have the key of a recent one. Those without a
// whole key all pass. Each run lists the keys that it adds. Its portions must be read in order.
// `earlier_keys` are those from before a restart. REQUIRES: the source has `deduplicate_by`.
absl::StatusOr<std::unique_ptr<Intake>> Deduplicate(std::unique_ptr<Intake> intake,
                                                    const plan::Source& source,
                                                    absl::Span<const uint64_t> earlier_keys);

}  // namespace nes
