#pragma once

#include "absl/types/span.h"

#include "nes-common/data/schema.h"
#include "nes-common/data/text.h"
#include "nes-common/options.h"

namespace nes {

// A column for each key, in the order in which they first occur. A nested object gives a column for
// each of its own, as `motor.rpm`; one with very many keys, or a value of changing shape, is JSON.
// REQUIRES: FindMembers has accepted each record.
Schema InferJsonSchema(absl::Span<const Text> records, const Options& options);

}  // namespace nes
