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

// Writes bytes as they are to one file, pipe or device.
absl::StatusOr<std::unique_ptr<Sink>> OpenSingleFile(FileSinkSettings settings,
                                                     const FileRoot& files);

}  // namespace nes
