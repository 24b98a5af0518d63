#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-runtime/io_pool.h"

namespace nes {

enum class AddressFamily : uint8_t { kAny, kVersion4, kVersion6 };

struct DialTarget {
  std::string host;
  uint16_t port = 0;
  AddressFamily family = AddressFamily::kAny;
  absl::Duration timeout = absl::InfiniteDuration();  // For all attempts together.

  std::string ToString() const;
};

// So that a peer that has vanished is noticed after a minute, not after the usual two hours.
absl::Status WatchForVanishedPeer(int socket);

// Makes one TCP connection on the I/O pool, and tries again until the timeout, since the server may
// yet start. Destroying it gives up.
class Dialer {
 public:
  // Calls `on_done` at most once, on the I/O pool, perhaps after the dialer has gone. Before that
  // it calls `on_failure` in the same way, with the reason why each attempt has failed.
  Dialer(IoPool& io, DialTarget target, std::function<void()> on_done,
         std::function<void(const std::string&)> on_failure = nullptr);
  Dialer(const Dialer&) = delete;
  Dialer& operator=(const Dialer&) = delete;
  ~Dialer();

  // A socket that does not block, and that notices a peer that has vanished. An error gives the
  // reason why the last attempt failed. REQUIRES: `on_done` has been called.
  absl::StatusOr<FileDescriptor> TakeSocket();

 private:
  class Attempts;
  std::shared_ptr<Attempts> attempts_;
};

}  // namespace nes
