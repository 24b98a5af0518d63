#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "grpc/client.pb.h"
#include "nes-common/program/ticker.h"
#include "nes-coordinator/inspection_desk.h"
#include "nes-coordinator/link_survey.h"
#include "nes-coordinator/monitor.h"
#include "nes-coordinator/moving/drain.h"
#include "nes-coordinator/moving/overload_watch.h"
#include "nes-coordinator/moving/source_changes.h"
#include "nes-coordinator/planning/script_planner.h"
#include "nes-coordinator/query/query_catalog.h"
#include "nes-coordinator/worker_registry.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-rpc/endpoint.h"

namespace nes {

struct CoordinatorSettings {
  Address listen;
  // How long a submission waits for workers that have yet to register.
  absl::Duration worker_wait = absl::Seconds(10);
  OverloadPolicy overload;
  // Null, or it must outlive the coordinator. With `launch_worker` it holds one script, whose
  // queries go on when that is submitted again.
  SqliteFile* database = nullptr;
  // If set, no worker is expected to come by itself. This starts each one that a query needs.
  std::function<absl::Status(const std::string& name, const Address& coordinator)> launch_worker;
};

// Keeps the catalogs, plans scripts, and deploys their queries. Its methods are the client API,
// apart from any transport. Safe for concurrent use.
class Coordinator {
 public:
  // `network` must outlive the coordinator.
  static absl::StatusOr<std::unique_ptr<Coordinator>> Start(CoordinatorSettings settings,
                                                            Network& network);

  ~Coordinator();

  // Ends all calls and connections, and so all waiting for workers. They then end their queries.
  // Harmless to repeat.
  void Close();

  const Address& address() const { return endpoint_.address(); }

  // These do what client.proto says of their namesakes. A submission that has had to wait is given
  // up if by then its client `has_left`.
  absl::StatusOr<proto::Submission> Submit(const proto::Script& script,
                                           absl::FunctionRef<bool()> has_left);
  absl::StatusOr<proto::Explanation> Explain(const proto::Script& script, bool with_mlir);
  proto::Topology GetTopology() const;
  absl::StatusOr<proto::QueryStatus> Move(const proto::MoveRequest& request);
  absl::StatusOr<proto::Drained> Drain(const proto::DrainRequest& request);
  absl::StatusOr<proto::Retirement> Retire(const proto::RetireRequest& request);

  // In place of Submit for a reader: PermissionDenied unless the script has only SHOW.
  absl::StatusOr<proto::Submission> Show(const proto::Script& script) const;

  const QueryCatalog& queries() const { return queries_; }

 private:
  Coordinator(CoordinatorSettings settings, Network& network);

  // To a client, Unavailable means that the coordinator itself cannot be reached. So this gives
  // such an error another code.
  static absl::Status ForClient(const absl::Status& status);

  ClusterView View() const;
  void OnArrival(const proto::Registration& registration);
  void OnWorkerLost(const std::string& worker);
  void OnMessage(const std::string& worker, const proto::WorkerMessage& message);

  // These are in coordinator_planning.cc.
  //
  // Plans `script` and passes it to `use`, with no other submission in between. While that fails
  // for want of a worker, tries again as workers arrive.
  absl::Status WithPlan(const proto::Script& script, Purpose purpose, bool needs_workers,
                        absl::FunctionRef<absl::Status(PlannedScript)> use);
  absl::StatusOr<PlannedScript> MakePlan(const proto::Script& script, Purpose purpose,
                                         ClusterView cluster);
  bool IsRunningAlready(const PlannedQuery& plan) const;
  absl::StatusOr<std::string> Describe(const PlannedQuery& plan, bool with_mlir);
  absl::StatusOr<Inspection> Inspect(const std::string& worker, const InspectionRequest& request);
  absl::Status ProvideWorkersOf(const PlannedQuery& plan);
  absl::Status Provide(const std::set<std::string>& missing);
  absl::Status Launch(const std::set<std::string>& missing);
  absl::Status ReportMissing(const std::set<std::string>& missing) const;

  // These are in coordinator_submission.cc.
  absl::StatusOr<proto::Submission> Execute(const proto::Script& script, PlannedScript planned,
                                            SourceChanges::Round& round);
  absl::Status ChangeTables(const PlannedScript& planned, bool after_queries);
  void Replace(const QueryCatalog::Queries& added, proto::Submission& submission);
  absl::StatusOr<QueryCatalog::Queries> AddPrepared(std::vector<PlannedQuery> plans);
  absl::Status Prepare(const QueryCatalog::Queries& queries);
  std::string ExplainVolatility(const Query& query) const;

  // These are in coordinator_storage.cc.
  absl::Status Restore();
  absl::StatusOr<proto::Submission> ResumeRun(const proto::Script& script);
  absl::Status Store(const proto::Script& script, const Catalog& catalog,
                     const QueryCatalog::Queries& queries,
                     const proto::Submission& submission) const;
  void Reconcile(const proto::Registration& registration);
  Registrations ListAbsentWorkers() const;

  const CoordinatorSettings settings_;
  Monitor monitor_;
  WorkerRegistry workers_;
  InspectionDesk inspections_{workers_};
  QueryCatalog queries_;
  ChannelService channels_{endpoint_};
  std::unique_ptr<grpc::Service> client_service_;
  Endpoint endpoint_;

  std::mutex submission_mutex_;
  mutable std::mutex catalog_mutex_;
  Catalog catalog_;
  std::optional<SqliteFile::Run> interrupted_run_;
  StageCatalog stages_;
  Mover mover_;
  Drains drains_{mover_};
  SourceChanges source_changes_{mover_};
  OverloadWatch overload_watch_;
  // Last, since their threads use the others.
  LinkSurvey survey_;
  std::jthread ticker_;
};

}  // namespace nes
