#include "nes-coordinator/query/query.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "nes-coordinator/query/diagnosis.h"
#include "nes-rpc/control_protocol.h"

namespace nes {
namespace {

constexpr absl::Duration kAbortTime = absl::Seconds(2);

constexpr absl::Duration kLongestWaitForCounts = absl::Seconds(10);

constexpr double kLongestUnobserved = 60;  // Seconds.

// How long a query without INTO waits for its submitter to come for the rows.
constexpr absl::Duration kClaimTime = absl::Seconds(10);

std::shared_ptr<ResultHub> MakeResultHub(QueryId query, const Plan& last, WorkerRegistry& workers) {
  return std::make_shared<ResultHub>(last.schema(), [query, last, &workers](bool is_on) {
    proto::Command command;
    command.set_query(static_cast<uint64_t>(query));
    command.mutable_tap()->set_enabled(is_on);
    workers.Send(last.worker(), std::move(command));
  });
}

}  // namespace

Query::Query(QueryId id, PlannedQuery plan, WorkerRegistry& workers, Monitor& monitor)
    : id_(id),
      name_(plan.name),
      workers_(workers),
      monitor_(monitor),
      results_(MakeResultHub(id, plan.fragments.back(), workers)),
      current_(std::make_unique<Generation>(id, 0, std::move(plan), workers)) {}

std::shared_ptr<const PlannedQuery> Query::plan() const {
  const Lock lock(mutex_);
  return current_->plan();
}

bool Query::returns_rows() const { return plan()->fragments.back().As<plan::Send>() != nullptr; }

bool Query::Await(Lock& lock, absl::Time deadline, absl::FunctionRef<bool()> condition) {
  return changed_.wait_until(lock, absl::ToChronoTime(deadline), condition);
}

void Query::Prepare(StageUses stages, bool describe_only) {
  const Registrations connected = workers_.connected();
  proto::Prepare prepare;
  prepare.set_describe_only(describe_only);
  {
    const Lock lock(mutex_);
    is_description_ = describe_only;
    prepare.set_is_durable(!durable_workers_.empty());
    if (!is_aborting_) current_->stages() = std::move(stages);
  }
  for (const std::string& worker : plan()->Workers()) {
    Lock lock(mutex_);
    if (is_aborting_) {
      EndPart(worker, absl::OkStatus());
    } else if (!current_->Prepare(worker, connected, labels_, prepare)) {
      lock.unlock();
      OnWorkerLost(worker);
    }
  }
}

absl::Status Query::AwaitPrepared(absl::Time deadline) {
  Lock lock(mutex_);
  const auto is_settled = [&] {
    return has_ended_ || (!is_aborting_ && !current_->FindUnprepared());
  };
  if (!Await(lock, deadline, is_settled) && !is_aborting_)
    NoteError(NotReadyInTime(*current_->FindUnprepared()));
  return error_;
}

void Query::Start() {
  const Lock lock(mutex_);
  if (is_aborting_) return;
  has_started_ = true;
  claim_deadline_ = absl::Now() + kClaimTime;
  StartCurrent();
  CatchUpReturned();
  spdlog::info("Query `{}` is running.", name_);
}

void Query::StartCurrent() {
  for (const auto& [label, worker] : current_->labels()) labels_.insert(label);
  current_->Start();
  SendRunOut();
  SuspendIfDue();
  if (is_stopping_ && upcoming_.empty()) Drain();
}

void Query::Stop() {
  Lock lock(mutex_);
  if (has_ended_) return;
  is_stopping_ = true;
  Store();
  if (has_started_ && upcoming_.empty()) Drain();
  const auto has_ended = [&] {
    return has_ended_;
  };
  if (changed_.wait_for(lock, absl::ToChronoSeconds(kDrainTime), has_ended)) return;
  was_cut_short_ = true;
  Abort();
  if (changed_.wait_for(lock, absl::ToChronoSeconds(kAbortTime), has_ended)) return;
  // A worker that is stuck, in a write for instance, still has the command and will obey it later.
  for (const auto& [worker, part] : current_->parts()) EndPart(worker, absl::OkStatus());
}

void Query::Cancel() {
  const Lock lock(mutex_);
  if (has_ended_) return;
  is_stopping_ = true;
  Abort();
}

void Query::Fail(const absl::Status& reason) {
  const Lock lock(mutex_);
  if (!has_ended_ && error_.ok()) NoteError(reason);
}

bool Query::AwaitEnd(absl::Time deadline) {
  Lock lock(mutex_);
  return Await(lock, deadline, [&] { return has_ended_; });
}

bool Query::has_started() const {
  const Lock lock(mutex_);
  return has_started_;
}

bool Query::is_stopping() const {
  const Lock lock(mutex_);
  return is_stopping_ || is_aborting_;
}

// Rows that go to a submitter cannot go to a second one.
bool Query::RunsAs(const std::string& definition) const {
  if (returns_rows() || is_stopping()) return false;
  const Lock lock(mutex_);
  return !has_ended_ && retired_.empty() && current_->plan()->definition == definition;
}

bool Query::has_ended() const {
  const Lock lock(mutex_);
  return has_ended_;
}

proto::QueryStatus Query::Status() const {
  const Lock lock(mutex_);
  return Summarize();
}

proto::QueryStatus Query::Summarize() const {
  if (outcome_) return *outcome_;
  proto::QueryStatus status = earlier_;
  status.set_is_durable(!durable_workers_.empty());
  status.set_name(name_);
  status.set_state(StateName());
  status.set_placement(current_->plan()->placement);
  status.set_error(std::string(error_.message()));
  current_->AddTo(status);
  if (!remark_.empty()) status.add_warnings(remark_);
  if (!has_ended_) DescribeOutages(status);
  if (!has_ended_ && is_stopping_) status.add_warnings("It is being stopped.");
  for (const std::string& worker : retired_)
    status.add_warnings(absl::StrCat("It has gone on without worker `", worker, "`."));
  if (was_cut_short_) {
    status.add_warnings(absl::StrCat("It did not drain within ", absl::FormatDuration(kDrainTime),
                                     " of being stopped, so rows on their way were dropped."));
  }
  return status;
}

proto::QueryStatus Query::DetailedStatus() const {
  proto::QueryStatus status = Status();
  Lock lock(mutex_);
  const std::optional<OperatorTree> tree = current_->AssembleTree();
  lock.unlock();
  if (!tree) return status;
  tree->List(status);
  if (status.state() != "running" && status.state() != "finished") return status;
  for (std::string& finding : Diagnose(*tree, status.state() == "running"))
    status.add_findings(std::move(finding));
  return status;
}

std::string Query::GeneratedCode(const std::string& worker) const {
  const Lock lock(mutex_);
  return current_->parts().at(worker).generated_code;
}

void Query::OnPrepared(const std::string& worker, const proto::Prepared& answer) {
  const Lock lock(mutex_);
  const bool is_of_next = next_ != nullptr && answer.generation() == next_->number();
  Generation& generation = is_of_next ? *next_ : *current_;
  Generation::Part* part = generation.FindUnended(worker);
  if (part == nullptr || answer.generation() != generation.number()) return;
  const absl::Status outcome = FromProto(answer.error());
  generation.stages().NotePrepared(worker, answer);
  part->is_prepared = outcome.ok();
  part->generated_code = answer.generated_code();
  if (is_of_next && !outcome.ok()) AbandonNext(OnWorker(worker, outcome));
  if (!is_of_next && (!outcome.ok() || is_description_)) EndPart(worker, outcome);
  changed_.notify_all();
}

void Query::OnReport(const std::string& worker, const proto::Report& report) {
  const Lock lock(mutex_);
  // Once the sink has all, a worker that is gone would only add its counts.
  if (current_->FindUnended(current_->plan()->fragments.back().worker()) == nullptr)
    EndAbsentParts(kLongestWaitForCounts);
  Generation::Part* part = current_->FindUnended(worker);
  if (part == nullptr || report.generation() != current_->number()) return;
  if (!report.halted().empty()) {
    halted_[worker] = report.halted();
    return;
  }
  if (report.ended() && report.operators().empty() && is_aborting_)
    return EndPart(worker, absl::OkStatus());
  part->report = report;
  if (report.seconds() >= next_observation_) {
    next_observation_ = report.seconds() + std::min(report.seconds(), kLongestUnobserved);
    Observe();
  }
  // Its stages may go on for other queries, so that its end would not reach their workers.
  if (current_->has_delivered() && !current_->stages().by_worker.empty()) Drain();
  if (report.ended()) {
    EndPart(worker, FromProto(report.error()));
  } else if (absl::Now() > claim_deadline_ && results_->is_unclaimed()) {
    NoteError(
        absl::DeadlineExceededError("It has no INTO, and its submitter did not take the rows."));
  }
  if (!running_out_.empty()) changed_.notify_all();
}

void Query::OnTappedRows(const std::string& worker, const proto::TappedRows& rows) {
  Lock lock(mutex_);
  const bool has_sink = std::ranges::any_of(ListGenerations(), [&](Generation* generation) {
    return generation->plan()->fragments.back().worker() == worker;
  });
  lock.unlock();
  if (has_sink) results_->Publish(rows);
}

void Query::OnWorkerLost(const std::string& worker) {
  const Lock lock(mutex_);
  if (durable_workers_.contains(worker) && (has_started_ || !current_->FindUnprepared())) {
    absent_since_[worker] = absl::Now();
    halted_.erase(worker);
    if (is_aborting_) EndAbsentParts(absl::ZeroDuration());
    return;
  }
  const std::string loss = absl::StrCat("The coordinator lost worker `", worker, "`.");
  const auto is_in = [&](const Upcoming& upcoming) {
    return upcoming.generation->parts().contains(worker);
  };
  const bool is_in_current = current_->FindUnended(worker) != nullptr;
  if (next_ != nullptr && next_->parts().contains(worker))
    AbandonNext(absl::UnavailableError(loss));
  if (is_in_current || std::ranges::any_of(upcoming_, is_in))
    NoteError(absl::DataLossError(loss + " Submit the query again once it is back."));
  if (is_in_current) EndPart(worker, absl::OkStatus());
}

void Query::Drain() {
  is_draining_ = true;
  AbandonMoves(absl::FailedPreconditionError("The query has ended."));
  proto::Command command;
  command.mutable_drain();
  current_->Broadcast(command);
  current_->stages() = {};
}

void Query::Abort() {
  if (std::exchange(is_aborting_, true)) return;
  AbandonMoves(error_.ok() ? absl::FailedPreconditionError("The query has ended.") : error_);
  // A worker that has forgotten a query that counts as running would be told to start it anew.
  if (Store() || durable_workers_.empty()) {
    proto::Command command;
    command.mutable_abort();
    current_->Broadcast(command);
  }
  EndAbsentParts(absl::ZeroDuration());
}

void Query::NoteError(const absl::Status& error) {
  if (!is_aborting_ || !MayBeMereEffect(error)) KeepCause(error, error_);
  Abort();
}

void Query::EndPart(const std::string& worker, const absl::Status& outcome) {
  if (Generation::Part* part = current_->FindUnended(worker)) part->has_ended = true;
  if (!outcome.ok()) NoteError(current_->parts().size() > 1 ? OnWorker(worker, outcome) : outcome);
  EndIfAllPartsHave();
  // The worker may now go for good, and could not say so again after a restart.
  if (!durable_workers_.empty() && !has_ended_ && !is_aborting_) Store();
}

void Query::EndIfAllPartsHave() {
  changed_.notify_all();
  if (!current_->HaveAllEnded() || has_ended_) return;
  if (error_.ok()) Observe();
  if (!upcoming_.empty() && current_->is_suspended()) return Promote();
  has_ended_ = true;
  AbandonMoves(absl::FailedPreconditionError("The query has ended."));
  current_->stages() = {};
  if (Store()) {
    proto::Command forget;
    forget.mutable_abort();
    for (const auto& [worker, registration] : durable_workers_) current_->Send(worker, forget);
  }
  results_->Close();
  if (!is_description_) {
    spdlog::info("Query `{}` has {}. {}", name_, StateName(), std::string(error_.message()));
  }
}

void Query::Observe() {
  if (const std::optional<OperatorTree> tree = current_->AssembleTree())
    monitor_.Note(tree->Observe());
}

const char* Query::StateName() const {
  if (!has_ended_) return has_started_ ? "running" : "pending";
  if (!error_.ok()) return "failed";
  return is_stopping_ ? "stopped" : "finished";
}

}  // namespace nes
