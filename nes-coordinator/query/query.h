#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"

#include "grpc/client.pb.h"
#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-coordinator/monitor.h"
#include "nes-coordinator/planning/script_planner.h"
#include "nes-coordinator/query/operator_tree.h"
#include "nes-coordinator/query/result_hub.h"
#include "nes-coordinator/worker_registry.h"

namespace nes {

// One query's life across its workers. Safe for concurrent use.
//
// It is deployed in two steps. Prepare has each worker compile its fragments and open its files,
// and only when all have succeeded does Start let rows flow. So both ends of a channel always exist
// before either dials, and a missing input leaves the output as it was. The query has ended
// once each worker has said so, or is gone.
class Query {
 public:
  // `workers` and `monitor` must outlive the query.
  Query(QueryId id, PlannedQuery plan, WorkerRegistry& workers, Monitor& monitor);

  QueryId id() const { return id_; }
  const PlannedQuery& plan() const { return plan_; }
  ResultHub& results() { return *results_; }

  // Whether its rows go to the submitter, and so to `results()`.
  bool returns_rows() const;

  // With `describe_only`, the workers return their generated code, and the query ends with that.
  void Prepare(bool describe_only);
  absl::Status AwaitPrepared(absl::Time deadline);
  void Start();

  // Ends the sources, and returns when the query has ended. What does not drain in time is aborted.
  void Stop();

  // Ends the query because its rows have nowhere to go.
  void Cancel();

  void Fail(const absl::Status& reason);

  // Whether it has ended by the deadline.
  bool AwaitEnd(absl::Time deadline);
  bool has_ended() const;

  proto::QueryStatus Status() const;
  // With its operators, and what it is waiting for.
  proto::QueryStatus DetailedStatus() const;
  std::string GeneratedCode(const std::string& worker) const;

  void OnPrepared(const std::string& worker, const proto::Prepared& answer);
  void OnReport(const std::string& worker, const proto::Report& report);
  void OnWorkerLost(const std::string& worker);

 private:
  // What one worker does for the query.
  struct Part {
    bool is_prepared = false;
    bool has_ended = false;
    proto::Report report;
    std::string generated_code;
  };

  using Lock = std::unique_lock<std::mutex>;

  proto::Command NewCommand() const;
  proto::Command PrepareCommand(const std::string& worker, const Registrations& connected) const;

  // These need the lock.
  void Broadcast(const proto::Command& command);
  void Drain();
  void Abort();
  void NoteError(const absl::Status& error);
  void EndPart(const std::string& worker, const absl::Status& outcome);
  const char* StateName() const;
  std::optional<OperatorTree> AssembleTree() const;
  void Observe();

  const QueryId id_;
  const PlannedQuery plan_;
  WorkerRegistry& workers_;
  Monitor& monitor_;
  const std::shared_ptr<ResultHub> results_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Part> parts_;
  absl::Status error_;
  absl::Time claim_deadline_ = absl::InfiniteFuture();
  double next_observation_ = 1;  // In seconds from the start.
  bool is_description_ = false;
  bool has_started_ = false;
  bool is_stopping_ = false;
  bool is_aborting_ = false;
  bool was_cut_short_ = false;  // It was stopped, and did not drain in time.
  bool has_ended_ = false;
};

}  // namespace nes
