// The methods of Deployments that take durable queries through a restart, and to their end.
#include "spdlog/spdlog.h"

#include "nes-rpc/control_protocol.h"
#include "nes-runtime/sharing/shared_sources.h"
#include "nes-worker/deployments.h"
#include "nes-worker/links/peers.h"

namespace nes {

bool Deployments::IsStored(QueryId query) const {
  return store_ != nullptr && store_->deployments().contains(query);
}

void Deployments::NotePeer(const proto::Peer& peer) {
  if (store_ == nullptr) return;
  store_->NoteAddress(peer);
  Relocate(peer);
}

void Deployments::Relocate(const proto::Peer& peer) {
  if (const absl::StatusOr<Address> address = AddressOf(peer, resources_.coordinator); address.ok())
    resources_.channels.Relocate(peer.name(), *address);
}

// Queries may share a source's log, so all take their places in it before any goes on.
void Deployments::Restore() {
  if (store_ == nullptr) return;
  for (const auto& [name, address] : store_->worker().addresses()) {
    proto::Peer peer;
    peer.set_name(name);
    peer.set_address(address);
    Relocate(peer);
  }
  std::set<uint64_t> logs;
  for (const auto& [query, stored] : store_->deployments()) {
    if (!stored.has_failure()) halted_[query].reason = std::string(HoldLogs(query, logs).message());
  }
  SourceLog::Sweep(store_->journal(), logs);
  for (auto& [query, halted] : halted_) {
    if (halted.reason.empty())
      halted.reason =
          std::string(Deploy({query}, store_->deployments().at(query).prepare()).message());
    if (!halted.reason.empty()) spdlog::error("A query cannot go on. {}", halted.reason);
  }
  for (const auto& [id, deployment] : deployments_) {
    const proto::StoredDeployment& stored = store_->deployments().at(id.query);
    halted_.erase(id.query);
    Start(id, deployment, {});
    deployment->RunOut({stored.running_out().begin(), stored.running_out().end()});
    deployment->Retire({stored.retired().begin(), stored.retired().end()});
    if (stored.is_draining()) deployment->Drain();
  }
  if (!deployments_.empty()) spdlog::info("Going on with {} durable queries.", deployments_.size());
}

absl::Status Deployments::HoldLogs(QueryId query, std::set<uint64_t>& logs) {
  NES_ASSIGN_OR_RETURN(const std::vector<proto::StoredSource> sources,
                       FragmentStore::ListLogged(store_->journal(), WorkerStore::PrefixOf(query)));
  for (const proto::StoredSource& source : sources) {
    logs.insert(source.log());
    halted_[query].holds.push_back(resources_.connectors.shared->HoldFor(source));
  }
  return absl::OkStatus();
}

void Deployments::Halt(const absl::Status& reason) {
  if (journal_status_.ok())
    spdlog::error("The durable queries stop. {}", std::string(reason.message()));
  journal_status_ = reason;
  std::erase_if(deployments_, [&](const auto& entry) {
    if (!IsStored(entry.first.query)) return false;
    halted_[entry.first.query].reason = std::string(reason.message());
    entry.second->Abort();
    return true;
  });
}

// One that has ended well keeps its receivers, for the senders that have yet to learn of it.
void Deployments::EndStored(DeploymentId id, const Deployment& deployment) {
  proto::Report last = deployment.Report();
  last.set_ended(true);
  if (aborted_.erase(id.query) > 0) {
    store_->Forget(id.query);
    deployments_.erase(id);
  } else if (deployment.has_failed()) {
    store_->NoteFailure(id.query, last);
    deployments_.erase(id);
  }
  Send(std::move(last), /*is_durable=*/true);
}

void Deployments::Forget(QueryId query) {
  store_->Forget(query);
  halted_.erase(query);
  proto::Report last;
  last.set_query(static_cast<uint64_t>(query));
  last.set_ended(true);
  Send(std::move(last), /*is_durable=*/true);
}

void Deployments::ReportUndeployed() {
  if (store_ == nullptr) return;
  for (const auto& [query, stored] : store_->deployments()) {
    if (stored.has_failure()) Send(stored.failure(), /*is_durable=*/true);
  }
  for (const auto& [query, halted] : halted_) {
    proto::Report report;
    report.set_query(static_cast<uint64_t>(query));
    report.set_halted(halted.reason);
    Send(std::move(report), /*is_durable=*/false);
  }
}

}  // namespace nes
