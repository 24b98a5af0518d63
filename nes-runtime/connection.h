#pragma once

#include <string>
#include <utility>

namespace nes {

// How a connector stands with whatever it reads from or writes to.
struct Connection {
  bool is_up = true;        // Only then can a source count as idle.
  std::string description;  // For `status`, as in "connected". Empty if there is nothing to tell.
  bool has_failed = false;  // It is down for a reason, which the description gives.

  static Connection Failing(std::string description) {
    return {.is_up = false, .description = std::move(description), .has_failed = true};
  }
};

}  // namespace nes
