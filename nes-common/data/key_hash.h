#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "nes-common/data/batch.h"

namespace nes {

// Fills `hashes` for the rows of the key columns from `first` on. Keys that group together hash
// alike: all NULLs, 0.0 and -0.0, and all NaNs. No hash is zero.
//
// The result is the same in every process and on every CPU, so workers agree on where a key
// belongs.
void HashKeys(absl::Span<const Column> keys, absl::Span<const ColumnData> columns, size_t first,
              absl::Span<uint64_t> hashes);

}  // namespace nes
