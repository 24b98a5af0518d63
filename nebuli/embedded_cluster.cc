#include "nebuli/embedded_cluster.h"

#include <utility>
#include <vector>

#include "nes-compiler/code_cache.h"
#include "nes-coordinator/coordinator.h"

namespace nes {
namespace {

class RunningCluster final : public EmbeddedCluster {
 public:
  explicit RunningCluster(WorkerSettings workers) : worker_settings_(std::move(workers)) {}

  absl::Status Open() {
    NES_ASSIGN_OR_RETURN(
        coordinator_,
        Coordinator::Start({.launch_worker = std::bind_front(&RunningCluster::Launch, this)},
                           *network_));
    client_ = std::make_unique<Client>(*network_, coordinator_->address());
    return absl::OkStatus();
  }

  const Client& client() const override { return *client_; }

 private:
  // The coordinator calls this for one submission at a time.
  absl::Status Launch(const std::string& name, const Address& coordinator) {
    WorkerSettings settings = worker_settings_;
    settings.name = name;
    settings.coordinator = coordinator;
    NES_ASSIGN_OR_RETURN(auto worker, Worker::Start(std::move(settings), *network_, code_));
    workers_.push_back(std::move(worker));
    return absl::OkStatus();
  }

  const WorkerSettings worker_settings_;
  const std::unique_ptr<Network> network_ = MakeInProcessNetwork();
  CodeCache code_;
  std::unique_ptr<Coordinator> coordinator_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::unique_ptr<Client> client_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EmbeddedCluster>> EmbeddedCluster::Start(WorkerSettings workers) {
  auto cluster = std::make_unique<RunningCluster>(std::move(workers));
  NES_RETURN_IF_ERROR(cluster->Open());
  return cluster;
}

}  // namespace nes
