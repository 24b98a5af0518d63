#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace nes {

struct Scheme {
  absl::string_view name;
  uint16_t usual_port = 0;
  bool uses_tls = false;
};

// scheme://host[:port][/path]
struct ServerUri {
  Scheme scheme;
  std::string host;  // An IPv6 address has no brackets.
  uint16_t port = 0;
  std::string path;  // With its query. Empty if there is none.

  // Refuses one with a user or a password, and does not repeat them. The first scheme is the usual
  // one.
  static absl::StatusOr<ServerUri> Parse(absl::string_view text, absl::Span<const Scheme> schemes);

  std::string Authority() const { return JoinHostAndPort(host, port); }

  // Without the query, which may hold a key.
  std::string ToString() const;

  static std::string JoinHostAndPort(const std::string& host, uint16_t port);
};

// Whether `text` could be a name or an address, without a port.
bool IsHost(absl::string_view text);

}  // namespace nes
