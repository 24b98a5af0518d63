#include "nebuli/embedded_cluster.h"

#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-compiler/code_cache.h"
#include "nes-coordinator/coordinator.h"

namespace nes {
namespace {

class RunningCluster final : public EmbeddedCluster {
 public:
  explicit RunningCluster(WorkerSettings workers) : worker_settings_(std::move(workers)) {}

  RunningCluster(const RunningCluster&) = delete;
  RunningCluster& operator=(const RunningCluster&) = delete;

  ~RunningCluster() override {
    client_.reset();
    workers_.clear();
    const bool has_started = std::exchange(coordinator_, nullptr) != nullptr;
    if (!has_started || database_ == nullptr || !database_->HaveAllEnded().value_or(false)) return;
    // From the clearing on, the same command would start anew, so it comes last.
    RemoveWorkersData();
    database_->Clear().IgnoreError();
  }

  absl::Status Open() {
    if (!worker_settings_.data_dir.empty()) {
      NES_ASSIGN_OR_RETURN(database_, SqliteFile::Open(worker_settings_.data_dir));
      NES_ASSIGN_OR_RETURN(const SqliteFile::Contents contents, database_->Load());
      if (!contents.run) RemoveWorkersData();
    }
    NES_ASSIGN_OR_RETURN(
        coordinator_,
        Coordinator::Start({.database = database_.get(),
                            .launch_worker = std::bind_front(&RunningCluster::Launch, this)},
                           *network_));
    client_ = std::make_unique<Client>(*network_, coordinator_->address());
    return absl::OkStatus();
  }

  const Client& client() const override { return *client_; }
  Coordinator& coordinator() override { return *coordinator_; }

 private:
  std::filesystem::path WorkersFolder() const {
    return std::filesystem::path(worker_settings_.data_dir) / "embedded-workers";
  }

  void RemoveWorkersData() const {
    std::error_code ignored;  // The coordinator would have the workers forget what is left.
    std::filesystem::remove_all(WorkersFolder(), ignored);
  }

  // The coordinator calls this for one submission at a time.
  absl::Status Launch(const std::string& name, const Address& coordinator) {
    WorkerSettings settings = worker_settings_;
    settings.name = name;
    settings.coordinator = coordinator;
    if (database_ != nullptr) settings.data_dir = WorkersFolder() / absl::StrCat("worker-", name);
    NES_ASSIGN_OR_RETURN(auto worker, Worker::Start(std::move(settings), *network_, code_));
    workers_.push_back(std::move(worker));
    return absl::OkStatus();
  }

  const WorkerSettings worker_settings_;
  const std::unique_ptr<Network> network_ = MakeInProcessNetwork();
  CodeCache code_;
  std::unique_ptr<SqliteFile> database_;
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
