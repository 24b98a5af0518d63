// Settings that hold for a whole process.
#pragma once

#include <cstdint>

namespace nes {

enum class Logging : uint8_t { kOff, kToStandardError };

// Call first in main(), before any thread exists. Sets up logging, raises the limit on open files,
// turns a write to a closed pipe into an error, and leaves SIGINT and SIGTERM to AwaitInterrupt.
void InitializeProcess(Logging logging);

// Waits for SIGINT or SIGTERM, and returns which came.
int AwaitInterrupt();

// From now on, SIGINT and SIGTERM end the process at once, as long as this thread lives.
void AllowInterrupt();

// Returns when a daemon is asked to shut down. A second request ends it at once.
void ServeUntilInterrupted();

}  // namespace nes
