// What one HTTP server takes. docs/security.md states them.
#pragma once

#include <chrono>
#include <cstddef>

namespace nes {

inline constexpr size_t kMostHttpConnections = 512;
inline constexpr size_t kLargestRequestHead = size_t{16} << 10;
inline constexpr size_t kLargestRequestBody = size_t{8} << 20;
inline constexpr size_t kLargestWebSocketMessage = size_t{4} << 10;  // From a client.

inline constexpr std::chrono::seconds kHeadTime(30);      // Also for TLS, and between two requests.
inline constexpr std::chrono::seconds kTransferTime(60);  // For a body or an event, either way.

// Proxies close a stream that is silent, and only a write finds that a client has vanished.
inline constexpr std::chrono::seconds kHeartbeat(15);

}  // namespace nes
