#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-connectors/file/output/single_file.h"
#include "nes-runtime/output/sink.h"

namespace nes {

// The File sink without rolling, also for other sinks that end in a file. The path `-` is standard
// output, and one that ends in `.gz` gets gzip.
absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(FileSinkSettings settings,
                                                   const FileRoot& files);

}  // namespace nes
