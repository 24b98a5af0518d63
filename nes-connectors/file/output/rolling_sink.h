#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/file/output/record_ends.h"
#include "nes-connectors/file/output/rolled_names.h"
#include "nes-runtime/output/sink.h"

namespace nes {

struct Rolling {
  RolledNames names;
  RecordEnds record_ends;
  // Opens one of the files, as a sink that writes whatever header it is given.
  std::function<absl::StatusOr<std::unique_ptr<Sink>>(const std::string& path)> open;
  bool has_header = true;
  uint64_t size = UINT64_MAX;  // A file is larger only if its header and one record are.
  std::optional<absl::Duration> interval;  // From a file's first record to its end.
};

// Spreads records over a series of files, each of which is begun by its first record. The last is
// finished even if the query fails, unless a write to it has failed.
std::unique_ptr<Sink> MakeRollingSink(Rolling rolling);

}  // namespace nes
