#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-coordinator/http/message.h"
#include "nes-rpc/security/tokens.h"

namespace nes {

// Decides who may use the HTTP server. A browser lets any page send requests to loopback, so being
// there proves nothing.
class Gate {
 public:
  // `host` is what the server listens on. With `tokens` it has TLS. An origin is one whose pages
  // may call it, as in https://example.com:8443.
  static absl::StatusOr<Gate> Make(const std::string& host, const std::vector<std::string>& origins,
                                   std::optional<Tokens> tokens);

  // Refuses a name that someone else may have pointed at this machine.
  absl::Status CheckHost(const HttpRequest& request) const;

  // Refuses what a page of another origin has caused.
  absl::Status CheckOrigin(const HttpRequest& request) const;

  bool IsListed(const std::string& origin) const { return origins_.contains(origin); }

  absl::StatusOr<Role> Authenticate(const HttpRequest& request) const;

 private:
  Gate() = default;

  std::set<std::string> hosts_;
  std::set<std::string> origins_;
  std::optional<Tokens> tokens_;
};

}  // namespace nes
