#pragma once

#include <memory>
#include <optional>

#include "absl/status/statusor.h"

#include "nes-coordinator/http/exchange.h"
#include "nes-rpc/address.h"
#include "nes-rpc/security/certificate.h"

namespace nes {

// Serves each connection on a thread of its own, so that a handler may block as the coordinator's
// methods do.
class HttpServer {
 public:
  // With an identity it takes only TLS.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Address& address,
                                                           const std::optional<Identity>& identity,
                                                           HttpHandler handler);

  // Cuts all connections, and waits for their handlers.
  virtual ~HttpServer() = default;

  // With the port that was picked.
  virtual const Address& address() const = 0;
};

}  // namespace nes
