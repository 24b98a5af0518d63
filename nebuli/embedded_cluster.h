#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nebuli/client.h"
#include "nes-worker/worker.h"

namespace nes {

class Coordinator;

// A coordinator and its workers in this process: the daemons' code, joined by the same gRPC calls
// and channels, but with no open port. Each worker starts when a query first needs it.
class EmbeddedCluster {
 public:
  // Every worker is like `workers`, but for its name. If that has a data directory, the cluster
  // keeps one script there, until all its queries have ended and the cluster is destroyed.
  static absl::StatusOr<std::unique_ptr<EmbeddedCluster>> Start(WorkerSettings workers);

  virtual ~EmbeddedCluster() = default;

  virtual const Client& client() const = 0;
  virtual Coordinator& coordinator() = 0;
};

}  // namespace nes
