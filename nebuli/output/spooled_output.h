#pragma once

#include <mutex>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {

// One of several writers that take turns at standard output. Until its turn, what it is given waits
// in a temporary file. Safe for concurrent use.
class SpooledOutput {
 public:
  absl::Status Write(absl::string_view bytes);

  // Prints what has waited. Later writes go straight through.
  absl::Status TakeTurn();

 private:
  std::mutex mutex_;
  FileDescriptor spool_;  // Opened when first needed.
  bool has_turn_ = false;
};

}  // namespace nes
