#include "nes-worker/deployments.h"

#include <algorithm>
#include <functional>

#include "spdlog/spdlog.h"

#include "nes-rpc/control_protocol.h"

namespace nes {
namespace {

// More queries take turns, so that reporting costs the same however many there are.
constexpr size_t kMostReportsPerTurn = 64;

constexpr size_t kStatePieceSize = size_t{1} << 20;

}  // namespace

void Deployments::Obey(const proto::Command& command) {
  const DeploymentId id{QueryId{command.query()}, command.generation()};
  if (command.has_tap()) return SetTap(id.query, command.tap().enabled());
  if (store_ != nullptr) store_->NoteCommand(command);
  if (const auto found = deployments_.find(id); found != deployments_.end())
    return Direct(id, std::shared_ptr(found->second), command);
  if (IsStored(id.query)) {
    if (command.has_abort()) Forget(id.query);
  } else if (command.has_prepare()) {
    Prepare(id, command.prepare());
  }
}

void Deployments::Direct(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
                         const proto::Command& command) {
  if (command.has_inherit()) {
    deployment->Inherit(command.inherit());
  } else if (command.has_start()) {
    Start(id, deployment, command.start());
  } else if (command.has_drain()) {
    deployment->Drain();
  } else if (command.has_suspend()) {
    deployment->Suspend();
  } else if (command.has_run_out()) {
    deployment->RunOut({command.run_out().labels().begin(), command.run_out().labels().end()});
  } else if (command.has_retire()) {
    deployment->Retire({command.retire().workers().begin(), command.retire().workers().end()});
  } else if (command.has_abort()) {
    if (IsStored(id.query)) aborted_.insert(id.query);
    deployment->Abort();
    EndIfIdle(id, deployment);
  }
}

Deployment* Deployments::FindFrom(DeploymentId id) const {
  const auto found = deployments_.lower_bound(id);
  return found != deployments_.end() && found->first.query == id.query ? found->second.get()
                                                                       : nullptr;
}

void Deployments::SetTap(QueryId query, bool is_on) {
  Deployment* deployment = FindFrom({query});
  if (deployment == nullptr) return;
  deployment->SetTap(is_on);
  if (is_on) SendTapped(query, {});
}

void Deployments::Prepare(DeploymentId id, const proto::Prepare& request) {
  proto::WorkerMessage message;
  proto::Prepared& answer = *message.mutable_prepared();
  answer.set_query(static_cast<uint64_t>(id.query));
  answer.set_generation(id.generation);
  if (request.describe_only()) {
    const absl::StatusOr<std::string> code = DescribeGeneratedCode(request);
    answer.set_generated_code(code.value_or(""));
    *answer.mutable_error() = ToProto(code.status());
  } else if (const absl::Status deployed = Deploy(id, request); deployed.ok()) {
    deployments_[id]->DescribeStages(answer);
    for (const proto::Peer& peer : request.peers()) NotePeer(peer);
  } else {
    *answer.mutable_error() = ToProto(deployed);
    for (const uint64_t stage : resources_.stages.ListClosed(request))
      answer.add_closed_stages(stage);
  }
  link_.Send(std::move(message));
}

absl::Status Deployments::Deploy(DeploymentId id, const proto::Prepare& request) {
  if (request.is_durable()) NES_RETURN_IF_ERROR(journal_status_);
  if (!resources_.stages.ListClosed(request).empty()) return StageHasClosed();
  NES_ASSIGN_OR_RETURN(
      std::unique_ptr<Deployment> deployment,
      Deployment::Prepare(id, request, resources_, FindFrom({id.query}),
                          std::bind_front(&Deployments::SendTapped, this, id.query)));
  deployments_[id] = std::move(deployment);
  return absl::OkStatus();
}

void Deployments::Start(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
                        const proto::Command::Start& command) {
  if (deployment->has_started()) return;
  const std::optional<proto::Prepare>& durable_request = deployment->durable_request();
  if (durable_request && !IsStored(id.query)) {
    Transaction beginning;
    deployment->SaveBeginning(beginning);
    store_->Begin(id.query, *durable_request, std::move(beginning));
  }
  ++running_;
  deployment->Start(command, [this, id, deployment](const absl::Status& status) {
    post_([this, id, deployment, status] {
      deployment->NotePartEnd(status);
      if (!deployment->is_running()) --running_;
      EndIfIdle(id, deployment);
    });
  });
  if (durable_request && !journal_status_.ok()) Halt(journal_status_);
}

void Deployments::EndIfIdle(DeploymentId id, const std::shared_ptr<Deployment>& deployment) {
  const auto found = deployments_.find(id);
  const bool is_abandoned = found == deployments_.end() || found->second != deployment;
  if (deployment->is_running()) {
    if (!is_abandoned && deployment->BeginsToLinger()) Report(id, *deployment, /*has_ended=*/false);
    return;
  }
  Estate estate = deployment->TakeEstate();
  if (is_abandoned) return;
  if (IsStored(id.query)) return EndStored(id, *deployment);
  deployments_.erase(found);
  Deployment* successor = FindFrom(id);
  if (successor != nullptr && successor->follows() == id.generation) successor->Inherit(estate);
  SendStates(id.query, std::move(estate));
  Report(id, *deployment, /*has_ended=*/true);
}

void Deployments::SendStates(QueryId query, Estate estate) {
  for (auto& [label, state] : estate.states) {
    for (size_t offset = 0; offset < state.size(); offset += kStatePieceSize) {
      proto::WorkerMessage message;
      message.mutable_saved_state()->set_query(static_cast<uint64_t>(query));
      message.mutable_saved_state()->set_label(label);
      message.mutable_saved_state()->set_piece(std::string(state.Subcord(offset, kStatePieceSize)));
      link_.Send(std::move(message));
    }
    state.Clear();
  }
}

void Deployments::Abandon(bool keeps_durable) {
  const size_t count = std::erase_if(deployments_, [&](const auto& entry) {
    if (keeps_durable && IsStored(entry.first.query)) return false;
    entry.second->Abort();
    return true;
  });
  if (count > 0 && keeps_durable) spdlog::warn("Ending {} queries that are not durable.", count);
  if (!keeps_durable) halted_.clear();
}

void Deployments::ReportInTurn() {
  if (link_.is_congested()) return;
  for (size_t left = std::min(deployments_.size(), kMostReportsPerTurn); left > 0; --left) {
    auto next = deployments_.upper_bound(last_reported_);
    if (next == deployments_.end()) next = deployments_.begin();
    const auto& [id, deployment] = *next;
    last_reported_ = id;
    Report(id, *deployment, /*has_ended=*/IsStored(id.query) && !deployment->is_running());
  }
  ReportUndeployed();
}

void Deployments::Report(DeploymentId id, const Deployment& deployment, bool has_ended) {
  proto::Report report = deployment.Report();
  report.set_ended(has_ended);
  Send(std::move(report), IsStored(id.query));
}

// What a durable query's report counts has been accepted, so it waits for the journal.
void Deployments::Send(proto::Report report, bool is_durable) {
  proto::WorkerMessage message;
  *message.mutable_report() = std::move(report);
  if (!is_durable || !journal_status_.ok()) return link_.Send(std::move(message));
  Transaction transaction;
  transaction.Then([&link = link_, message = std::move(message)] { link.Send(message); });
  store_->journal().Commit(std::move(transaction));
}

// Called on the tasks' threads too.
bool Deployments::SendTapped(QueryId query, proto::TappedRows rows) {
  if (rows.rows() > 0 && link_.is_congested()) return false;
  rows.set_query(static_cast<uint64_t>(query));
  proto::WorkerMessage message;
  *message.mutable_tapped_rows() = std::move(rows);
  link_.Send(std::move(message));
  return true;
}

}  // namespace nes
