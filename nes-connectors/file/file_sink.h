#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-runtime/output/sink.h"

namespace nes {

struct FileSinkSettings {
  std::string path;
  bool appends = false;
  bool has_header = true;
  std::string terminator = "\n";  // Of the records that it is given.
};

// The File sink, also for other sinks that end in a file.
absl::StatusOr<std::unique_ptr<Sink>> OpenFileSink(FileSinkSettings settings,
                                                   const FileRoot& files);

}  // namespace nes
