#pragma once

#include "absl/strings/string_view.h"

#include "nes-common/file/file_descriptor.h"
#include "tests/support/status_assertions.h"

namespace nes::test {

// Writes to a pipe or a socket, and waits for as long as that is full.
inline void Send(const FileDescriptor& peer, absl::string_view bytes) {
  ASSERT_OK(WriteAll(peer.number(), bytes, "the peer"));
}

}  // namespace nes::test
