#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// Where the coordinator listens, and is looked for, unless a flag says otherwise.
inline constexpr const char* kDefaultCoordinator = "127.0.0.1:7420";

struct Address {
  std::string host;  // An IPv6 address keeps its brackets.
  uint16_t port = 0;

  // Reads HOST:PORT.
  static absl::StatusOr<Address> Parse(absl::string_view text);

  std::string ToString() const;
  bool IsLoopback() const;
  bool IsWildcard() const;
};

}  // namespace nes
