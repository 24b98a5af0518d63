// Batches as bytes, the same on every CPU. docs/protocols.md gives the layout.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"
#include "nes-common/data/schema.h"

namespace nes {

// Appends `batch` to `output`. Encoded batches may follow each other directly.
void EncodeBatch(const Schema& schema, const Batch& batch, std::string& output);

// Calls `consume` with each batch in `bytes`, which need not be trustworthy. Each lives in `arena`
// for the length of that call. Stops at the first error.
absl::Status DecodeBatches(const Schema& schema, absl::string_view bytes, Arena& arena,
                           absl::FunctionRef<absl::Status(const Batch&)> consume);

// The same for exactly one batch, which stays in `arena`.
absl::StatusOr<Batch> DecodeBatch(const Schema& schema, absl::string_view bytes, Arena& arena);

}  // namespace nes
