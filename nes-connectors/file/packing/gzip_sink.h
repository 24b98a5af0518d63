#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-runtime/output/sink.h"

namespace nes {

// Passes one gzip member to `packed`. Each Write is flushed, so a reader can unpack all rows so
// far. The member is completed by Finish, or on destruction if the query failed.
absl::StatusOr<std::unique_ptr<Sink>> MakeGzipSink(std::unique_ptr<Sink> packed, bool has_header);

}  // namespace nes
