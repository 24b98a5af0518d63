#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/program/command_line.h"
#include "nes-rpc/security/credentials.h"

namespace nes {

class Coordinator;

// What --http serves: the REST API, the metrics, the dashboard and the user's own pages.
class WebApi {
 public:
  // Null if `flags` has no address. `coordinator` must outlive the result. Nobody gets more than
  // `highest_role`.
  static absl::StatusOr<std::unique_ptr<WebApi>> Start(Coordinator& coordinator,
                                                       const WebFlags& flags,
                                                       const Exposure& exposure,
                                                       Role highest_role = Role::kAdmin);

  // Also closes the coordinator, since requests may be waiting for its workers.
  virtual ~WebApi() = default;

  // For a browser on this machine.
  virtual std::string url() const = 0;
};

}  // namespace nes
