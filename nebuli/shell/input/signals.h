#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {

// Turns signals into events that the shell's thread waits for along with its input, so that nothing
// happens in a handler. For one thread.
class Signals {
 public:
  enum class Event : uint8_t {
    kReadable,
    kTimeout,
    kInterrupt,  // Ctrl-C
    kEnd,        // SIGTERM, SIGQUIT, or the terminal has gone.
    kSuspend,    // Ctrl-Z. Answer it with Suspend().
    kResize,
  };

  // REQUIRES: the process has no other thread yet.
  static absl::StatusOr<Signals> Catch();

  Event Await(int descriptor, absl::Duration limit);

  // Whether there has been a kEnd.
  bool is_ending() const { return is_ending_; }

  // Returns when the process is continued.
  static void Suspend();

 private:
  Event Read();

  FileDescriptor descriptor_;
  bool is_ending_ = false;
};

}  // namespace nes
