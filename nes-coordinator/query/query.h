#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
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
#include "grpc/worker_control.pb.h"
#include "nes-common/ids.h"
#include "nes-coordinator/monitor.h"
#include "nes-coordinator/query/generation.h"
#include "nes-coordinator/query/result_hub.h"
#include "nes-coordinator/storage/sqlite_file.h"
#include "nes-coordinator/worker_registry.h"

namespace nes {

// One query's life across its workers. Safe for concurrent use.
//
// It is deployed in two steps. Prepare has each worker compile its fragments and open its files,
// and only when all have succeeded does Start let rows flow. So both ends of a channel always exist
// before either dials, and a missing input leaves the output as it was. The query has ended
// once each worker has said so, or is gone.
//
// It moves in the same two steps. The next generation is prepared while the present one runs, and
// if that fails nothing has changed. Then the sources are suspended, all rows flow out, the states
// are handed over, and the next generation starts. A slow sink may keep it from getting there
// before it has to move again with others, so several generations may be waiting.
//
// A durable query waits for a worker that is gone. What it wants of its workers is stored before
// they are told, and they are told again whenever they register.
class Query {
 public:
  // `workers` and `monitor` must outlive the query.
  Query(QueryId id, PlannedQuery plan, WorkerRegistry& workers, Monitor& monitor);

  QueryId id() const { return id_; }
  const std::string& name() const { return name_; }
  std::shared_ptr<const PlannedQuery> plan() const;
  ResultHub& results() { return *results_; }

  // Whether its rows go to the submitter, and so to `results()`.
  bool returns_rows() const;

  // Before Prepare. `workers` has all that it runs on, each with a data directory.
  void MakeDurable(const Registrations& workers);
  bool is_durable() const;

  proto::StoredQuery Record() const;

  // The database has its record, which it is to keep up to date. `database` must outlive it.
  void KeepIn(SqliteFile& database);

  // In place of Prepare and Start, after the coordinator's restart.
  void Restore(const proto::StoredQuery& stored, SqliteFile& database);

  // For a stop that a restart has interrupted. Call it now and then.
  void AbortIfDrainIsOverdue();

  // Those that it waits for, as they had registered.
  Registrations ListAbsentWorkers() const;

  // Goes on without the worker and those behind it, or fails if it cannot. Says what that loses.
  // Empty if it is not waiting for that worker.
  std::string Retire(const std::string& worker, bool is_dry_run);

  // Whether a plan with this definition would run just as it does.
  bool RunsAs(const std::string& definition) const;

  // If a worker has halted it or its sink fails, ends it with that error, but only here: it goes on
  // after a restart.
  void GiveUpIfHalted();

  // With `describe_only`, the workers return their generated code, and the query ends with that.
  void Prepare(StageUses stages, bool describe_only);
  absl::Status AwaitPrepared(absl::Time deadline);
  void Start();

  // Ends the sources, and returns when the query has ended. What does not drain in time is aborted.
  void Stop();

  // Ends the query because its rows have nowhere to go.
  void Cancel();

  void Fail(const absl::Status& reason);

  // Whether it has ended by the deadline.
  bool AwaitEnd(absl::Time deadline);
  bool has_started() const;
  bool is_stopping() const;
  bool has_ended() const;

  // What a move starts from.
  struct Standing {
    std::shared_ptr<const PlannedQuery> plan;
    std::set<std::string> spent;   // The labels of the sources that have ended.
    std::set<std::string> labels;  // All that it has had.
    StageUses::Legacy legacy;
  };

  // FailedPrecondition if it is ending.
  absl::StatusOr<Standing> StandingForMove() const;

  // The stages of its latest generation, or those on `worker`. None if it is ending.
  std::set<uint64_t> StageIds(const std::string& worker = "") const;

  // Call these in turn, after StandingForMove, and for one move at a time. Until the commit, the
  // query is as it was. See Relocation.
  absl::Status PrepareMove(PlannedQuery next, StageUses stages, absl::Time deadline);
  void CancelMove();
  void CommitMove(bool counts);
  void SwitchOver();
  absl::Status AwaitMove(absl::Time deadline);

  // Ends the sources for which `is_meant` holds, as if they had run out.
  void RunOut(absl::FunctionRef<bool(const Plan& source)> is_meant);

  // Whether by the deadline all such sources have ended, or the query has left the worker.
  bool AwaitRunOut(absl::Time deadline);
  bool AwaitLeaving(const std::string& worker, absl::Time deadline);

  // See Generation.
  double LiveLoadOn(const std::string& worker) const;

  // It is shown among the warnings, in place of the last one, unless it is empty.
  void SetRemark(std::string remark);

  proto::QueryStatus Status() const;
  // With its operators, and what it is waiting for.
  proto::QueryStatus DetailedStatus() const;
  std::string GeneratedCode(const std::string& worker) const;

  void OnPrepared(const std::string& worker, const proto::Prepared& answer);
  void OnReport(const std::string& worker, const proto::Report& report);
  void OnSavedState(const std::string& worker, const proto::SavedState& state);
  void OnTappedRows(const std::string& worker, const proto::TappedRows& rows);
  void OnWorkerArrival(const proto::Registration& registration);
  void OnWorkerLost(const std::string& worker);

 private:
  using Lock = std::unique_lock<std::mutex>;

  static constexpr absl::Duration kDrainTime = absl::Seconds(5);

  struct Upcoming {
    std::unique_ptr<Generation> generation;
    bool counts = false;  // As a move. Otherwise it has only kept others company.
    bool is_due = false;
  };

  bool Await(Lock& lock, absl::Time deadline, absl::FunctionRef<bool()> condition);

  // These need the lock.
  void StartCurrent();
  void Drain();
  void Abort();
  void SendRunOut();
  void NoteError(const absl::Status& error);
  void EndPart(const std::string& worker, const absl::Status& outcome);
  void EndIfAllPartsHave();
  proto::QueryStatus Summarize() const;
  proto::StoredQuery MakeRecord() const;
  bool Store();
  void CatchUp(const proto::Registration& registration);
  void CatchUpReturned();
  void SendRetired();
  void SendPeers(const std::string& worker);
  void EndAbsentParts(absl::Duration patience);
  void DescribeOutages(proto::QueryStatus& status) const;
  Generation& Latest() const;
  std::vector<Generation*> ListGenerations() const;
  std::set<std::string> AllLabels() const;
  void SuspendIfDue();
  void Promote();
  void AbandonNext(const absl::Status& reason);
  void AbandonMoves(const absl::Status& reason);
  const std::string& SinkError() const;
  const char* StateName() const;
  void Observe();

  const QueryId id_;
  const std::string name_;
  WorkerRegistry& workers_;
  Monitor& monitor_;
  const std::shared_ptr<ResultHub> results_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Generation> current_;
  absl::Status error_;
  absl::Time claim_deadline_ = absl::InfiniteFuture();
  double next_observation_ = 1;  // In seconds from the generation's start.
  bool is_description_ = false;
  bool has_started_ = false;
  bool is_stopping_ = false;
  bool is_draining_ = false;
  bool is_aborting_ = false;
  bool was_cut_short_ = false;  // It was stopped, and did not drain in time.
  bool has_ended_ = false;

  std::deque<Upcoming> upcoming_;
  std::unique_ptr<Generation> next_;  // Until it is committed.
  absl::Status move_outcome_;
  uint32_t generations_ = 1;
  std::set<std::string> labels_;       // That it has ever run with.
  std::set<std::string> running_out_;  // The labels of the sources that are to end.
  proto::QueryStatus earlier_;         // The sums over the generations that have ended.
  std::string remark_;

  SqliteFile* database_ = nullptr;
  Registrations durable_workers_;  // Empty unless it is durable.
  std::map<std::string, absl::Time> absent_since_;
  std::map<std::string, std::string> halted_;  // The reasons, by worker.
  std::set<std::string> retired_;
  absl::Time drain_deadline_ = absl::InfiniteFuture();
  std::optional<proto::QueryStatus> outcome_;  // If it had ended before a restart.
};

}  // namespace nes
