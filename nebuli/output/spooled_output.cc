#include "nebuli/output/spooled_output.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "nes-common/status.h"

namespace nes {

absl::Status SpooledOutput::Write(absl::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (has_turn_) return WriteToStandardOutput(bytes);
  if (spool_.number() < 0) {
    NES_ASSIGN_OR_RETURN(spool_, OpenNamelessFile());
  }
  return WriteAll(spool_.number(), bytes, "a temporary file");
}

absl::Status SpooledOutput::TakeTurn() {
  const std::scoped_lock lock(mutex_);
  has_turn_ = true;
  const FileDescriptor spool = std::move(spool_);
  if (spool.number() < 0) return absl::OkStatus();
  std::array<char, size_t{64} << 10> buffer;
  for (off_t offset = 0;;) {
    const ssize_t size = pread(spool.number(), buffer.data(), buffer.size(), offset);
    if (size < 0) return SystemError(errno, "Cannot read a temporary file");
    if (size == 0) return absl::OkStatus();
    NES_RETURN_IF_ERROR(WriteToStandardOutput({buffer.data(), static_cast<size_t>(size)}));
    offset += size;
  }
}

}  // namespace nes
