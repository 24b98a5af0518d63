// The REST API. openapi.json describes it.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "nes-coordinator/http/exchange.h"
#include "nes-rpc/security/tokens.h"

namespace nes {

class Coordinator;

struct RestCall {
  Coordinator& coordinator;
  HttpExchange& exchange;
  Role role;
  std::string name;  // What stands for the part of the path that is in braces.
  std::string body;
};

struct RestRoute {
  std::string method;
  std::string path;  // As in /v1/queries/{name}.
  Role least_role;
  // Responds, unless it gives an error.
  absl::Status (*serve)(const RestCall& call);
  std::vector<std::string> parameters;
};

absl::Span<const RestRoute> RestRoutes();

}  // namespace nes
