#include "nes-worker/durability/worker_store.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr const char* kWorker = "worker";
constexpr const char* kQueries = "query/";
constexpr const char* kDeployment = "deployment";

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerStore>> WorkerStore::Open(const std::string& path,
                                                               const std::string& worker) {
  std::unique_ptr<WorkerStore> store(new WorkerStore());
  NES_ASSIGN_OR_RETURN(store->disk_, OpenDataDirectory(path));
  NES_ASSIGN_OR_RETURN(store->journal_, Journal::Open(*store->disk_));
  NES_RETURN_IF_ERROR(store->Load(worker));
  return store;
}

absl::Status WorkerStore::Load(const std::string& worker) {
  if (!journal_->Has(kWorker, 0)) {
    worker_.set_name(worker);
    worker_.set_identity(MakeUniqueNumber());
    SaveWorker();
    return journal_->Flush();
  }
  NES_ASSIGN_OR_RETURN(worker_, journal_->ReadMessage<proto::StoredWorker>(kWorker, 0));
  if (worker_.name() != worker) {
    return InvalidInput(
        "The data directory %s belongs to worker `%s`. Use that name, or another folder.",
        disk_->name(), worker_.name());
  }
  for (const std::string& name : journal_->ListNames(kQueries)) {
    if (!name.ends_with(kDeployment)) continue;
    NES_ASSIGN_OR_RETURN(const auto stored,
                         journal_->ReadMessage<proto::StoredDeployment>(name, 0));
    deployments_[QueryId{stored.query()}] = stored;
  }
  return absl::OkStatus();
}

void WorkerStore::Start(std::function<void(absl::Status)> on_failure) {
  writer_ = std::jthread([this, on_failure = std::move(on_failure)](const std::stop_token& stop) {
    const absl::Status status = journal_->Run(stop);
    if (!status.ok() && !stop.stop_requested()) on_failure(status);
  });
}

void WorkerStore::Stop() {
  journal_->Close();
  writer_ = {};
}

void WorkerStore::NoteWelcome(const proto::Command::Welcome& welcome) {
  if (worker_.coordinator().identity() == welcome.identity()) return;
  *worker_.mutable_coordinator() = welcome;
  SaveWorker();
}

void WorkerStore::NoteAddress(const proto::Peer& peer) {
  if (std::exchange((*worker_.mutable_addresses())[peer.name()], peer.address()) != peer.address())
    SaveWorker();
}

void WorkerStore::SaveWorker() {
  Transaction transaction;
  transaction.Put(kWorker, 0, worker_.SerializeAsString());
  journal_->Commit(std::move(transaction));
}

std::string WorkerStore::PrefixOf(QueryId query) { return absl::StrCat(kQueries, query, "/"); }

void WorkerStore::Begin(QueryId query, proto::Prepare prepare, Transaction beginning) {
  deployments_[query].set_query(static_cast<uint64_t>(query));
  *deployments_[query].mutable_prepare() = std::move(prepare);
  Save(query, std::move(beginning));
}

void WorkerStore::NoteCommand(const proto::Command& command) {
  const auto found = deployments_.find(QueryId{command.query()});
  const bool is_lasting = command.has_drain() || command.has_run_out() || command.has_retire();
  if (found == deployments_.end() || !is_lasting) return;
  proto::StoredDeployment& stored = found->second;
  if (command.has_drain()) stored.set_is_draining(true);
  if (command.has_retire()) *stored.mutable_retired() = command.retire().workers();
  for (const std::string& label : command.run_out().labels()) {
    if (std::ranges::count(stored.running_out(), label) == 0) stored.add_running_out(label);
  }
  Save(found->first, {});
}

void WorkerStore::NoteFailure(QueryId query, proto::Report last) {
  *deployments_.at(query).mutable_failure() = std::move(last);
  Transaction transaction;
  transaction.ErasePrefix(PrefixOf(query));
  Save(query, std::move(transaction));
}

void WorkerStore::Forget(QueryId query) {
  deployments_.erase(query);
  Transaction transaction;
  transaction.ErasePrefix(PrefixOf(query));
  journal_->Commit(std::move(transaction));
}

void WorkerStore::Save(QueryId query, Transaction transaction) {
  transaction.Put(PrefixOf(query) + kDeployment, 0, deployments_.at(query).SerializeAsString());
  journal_->Commit(std::move(transaction));
}

}  // namespace nes
