#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "nes-runtime/journal/source_log.h"
#include "nes-worker/deployment.h"
#include "nes-worker/durability/worker_store.h"
#include "nes-worker/links/coordinator_link.h"
#include "nes-worker/sharing/stages.h"

namespace nes {

// The queries of one worker: it obeys the commands for them, and reports on them. A durable one
// outlasts the link to the coordinator and the process. It stays, and repeats its last report,
// until it is aborted. Only for the control thread.
class Deployments {
 public:
  // All must outlive it. `store` is null without a data directory.
  Deployments(const WorkerResources& resources, CoordinatorLink& link, WorkerStore* store,
              Stages::Post post)
      : resources_(resources), link_(link), store_(store), post_(std::move(post)) {}

  // Starts what the store has. Call it once, before any Prepare.
  void Restore();

  // One that has crossed the report of its query's end is ignored.
  void Obey(const proto::Command& command);
  void NotePeer(const proto::Peer& peer);
  void ReportInTurn();

  // They end unreported. With `keeps_durable`, those go on that have started.
  void Abandon(bool keeps_durable);

  // The journal has failed. The durable queries stop where they are.
  void Halt(const absl::Status& reason);

  // Also those that have been abandoned.
  bool is_any_running() const { return running_ > 0; }

 private:
  void Direct(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
              const proto::Command& command);
  void Prepare(DeploymentId id, const proto::Prepare& request);
  absl::Status Deploy(DeploymentId id, const proto::Prepare& request);
  void Start(DeploymentId id, const std::shared_ptr<Deployment>& deployment,
             const proto::Command::Start& command);
  void SetTap(QueryId query, bool is_on);
  void EndIfIdle(DeploymentId id, const std::shared_ptr<Deployment>& deployment);
  void SendStates(QueryId query, Estate estate);
  bool SendTapped(QueryId query, proto::TappedRows rows);
  void Report(DeploymentId id, const Deployment& deployment, bool has_ended);
  void Send(proto::Report report, bool is_durable);

  // The query's oldest deployment from that generation on. Null if there is none.
  Deployment* FindFrom(DeploymentId id) const;

  // These are for durable queries, in deployments_durable.cc.
  bool IsStored(QueryId query) const;
  void Relocate(const proto::Peer& peer);
  absl::Status HoldLogs(QueryId query, std::set<uint64_t>& logs);
  void EndStored(DeploymentId id, const Deployment& deployment);
  void Forget(QueryId query);
  void ReportUndeployed();

  // Of a stored query that cannot go on before the next restart.
  struct Halted {
    std::string reason;
    std::vector<std::unique_ptr<SourceLog::Hold>> holds;
  };

  const WorkerResources& resources_;
  CoordinatorLink& link_;
  WorkerStore* const store_;
  const Stages::Post post_;
  std::map<DeploymentId, std::shared_ptr<Deployment>> deployments_;
  DeploymentId last_reported_;
  size_t running_ = 0;
  std::map<QueryId, Halted> halted_;
  std::set<QueryId> aborted_;  // Stored ones that have yet to end.
  absl::Status journal_status_;
};

}  // namespace nes
