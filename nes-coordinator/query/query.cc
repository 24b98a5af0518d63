#include "nes-coordinator/query/query.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "nes-coordinator/query/diagnosis.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-rpc/control_protocol.h"

namespace nes {
namespace {

constexpr absl::Duration kDrainTime = absl::Seconds(5);
constexpr absl::Duration kAbortTime = absl::Seconds(2);

constexpr double kLongestUnobserved = 60;  // Seconds.

// How long a query without INTO waits for its submitter to come for the rows.
constexpr absl::Duration kClaimTime = absl::Seconds(10);

void AddReport(const std::string& worker, const proto::Report& report, proto::QueryStatus& status) {
  status.set_rows_in(status.rows_in() + report.rows_in());
  status.set_rows_out(status.rows_out() + report.rows_out());
  status.set_bad_rows(status.bad_rows() + report.bad_rows());
  status.set_late_rows(status.late_rows() + report.late_rows());
  status.set_malformed_values(status.malformed_values() + report.malformed_values());
  status.mutable_warnings()->MergeFrom(report.warnings());
  for (const proto::Report::Operator& reported : report.operators()) {
    if (reported.bytes_total() == 0) continue;
    status.set_bytes_read(status.bytes_read() + reported.bytes_read());
    status.set_bytes_total(status.bytes_total() + reported.bytes_total());
  }
  for (const proto::Report::Link& reported : report.links()) {
    proto::QueryStatus::Link& link = *status.add_links();
    link.set_from(worker);
    link.set_to(reported.receiver());
    link.set_rows(reported.rows());
    link.set_bytes(reported.bytes());
  }
}

void ListDialled(const Plan& plan, std::set<std::string>& peers) {
  if (const auto* send = plan.As<plan::Send>()) {
    for (const plan::Send::Target& target : send->targets) {
      if (!target.is_fetched) peers.insert(target.receiver);
    }
  }
  if (const auto* receive = plan.As<plan::Receive>(); receive != nullptr && receive->fetches)
    peers.insert(receive->sender);
  for (const Plan& input : plan.inputs()) ListDialled(input, peers);
}

}  // namespace

Query::Query(QueryId id, PlannedQuery plan, WorkerRegistry& workers, Monitor& monitor)
    : id_(id),
      plan_(std::move(plan)),
      workers_(workers),
      monitor_(monitor),
      results_(std::make_shared<ResultHub>(plan_.fragments.back().schema(), [this](bool is_on) {
        proto::Command command = NewCommand();
        command.mutable_tap()->set_enabled(is_on);
        workers_.Send(plan_.fragments.back().worker(), std::move(command));
      })) {
  for (const std::string& worker : plan_.Workers()) parts_[worker] = {};
}

bool Query::returns_rows() const { return plan_.fragments.back().As<plan::Send>() != nullptr; }

proto::Command Query::NewCommand() const {
  proto::Command command;
  command.set_query(static_cast<uint64_t>(id_));
  return command;
}

proto::Command Query::PrepareCommand(const std::string& worker,
                                     const Registrations& connected) const {
  proto::Command command = NewCommand();
  proto::Prepare& prepare = *command.mutable_prepare();
  prepare.set_describe_only(is_description_);
  std::set<std::string> dialled;
  for (const Plan& fragment : plan_.fragments) {
    if (fragment.worker() != worker) continue;
    *prepare.add_fragments() = ToProto(fragment);
    ListDialled(fragment, dialled);
  }
  for (const std::string& name : dialled) {
    if (!connected.contains(name)) continue;
    proto::Peer& peer = *prepare.add_peers();
    peer.set_name(name);
    peer.set_address(connected.at(name).address());
  }
  return command;
}

void Query::Prepare(bool describe_only) {
  const Registrations connected = workers_.connected();
  for (const std::string& worker : plan_.Workers()) {
    Lock lock(mutex_);
    is_description_ = describe_only;
    if (is_aborting_) {
      EndPart(worker, absl::OkStatus());
    } else if (!workers_.Send(worker, PrepareCommand(worker, connected))) {
      lock.unlock();
      OnWorkerLost(worker);
    }
  }
}

absl::Status Query::AwaitPrepared(absl::Time deadline) {
  Lock lock(mutex_);
  const auto unprepared = [&] {
    return std::ranges::find_if(parts_, [](const auto& part) { return !part.second.is_prepared; });
  };
  const auto is_settled = [&] {
    return has_ended_ || (!is_aborting_ && unprepared() == parts_.end());
  };
  if (!changed_.wait_until(lock, absl::ToChronoTime(deadline), is_settled) && !is_aborting_) {
    NoteError(absl::DeadlineExceededError(absl::StrCat(
        "Worker `", unprepared()->first, "` did not get ready in time. Check its load and log.")));
  }
  return error_;
}

void Query::Start() {
  const Lock lock(mutex_);
  if (is_aborting_) return;
  has_started_ = true;
  claim_deadline_ = absl::Now() + kClaimTime;
  proto::Command command = NewCommand();
  command.mutable_start();
  Broadcast(command);
  if (is_stopping_) Drain();
  spdlog::info("Query `{}` is running.", plan_.name);
}

void Query::Stop() {
  Lock lock(mutex_);
  if (has_ended_) return;
  is_stopping_ = true;
  if (has_started_) Drain();
  const auto has_ended = [&] {
    return has_ended_;
  };
  if (changed_.wait_for(lock, absl::ToChronoSeconds(kDrainTime), has_ended)) return;
  was_cut_short_ = true;
  Abort();
  if (changed_.wait_for(lock, absl::ToChronoSeconds(kAbortTime), has_ended)) return;
  // A worker that is stuck, in a write for instance, still has the command and will obey it later.
  for (const auto& [worker, part] : parts_) EndPart(worker, absl::OkStatus());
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
  return changed_.wait_until(lock, absl::ToChronoTime(deadline), [&] { return has_ended_; });
}

bool Query::has_ended() const {
  const Lock lock(mutex_);
  return has_ended_;
}

proto::QueryStatus Query::Status() const {
  const Lock lock(mutex_);
  proto::QueryStatus status;
  status.set_name(plan_.name);
  status.set_state(StateName());
  status.set_placement(plan_.placement);
  status.set_error(std::string(error_.message()));
  for (const auto& [worker, part] : parts_) AddReport(worker, part.report, status);
  if (was_cut_short_) {
    status.add_warnings(absl::StrCat("It did not drain within ", absl::FormatDuration(kDrainTime),
                                     " of being stopped, so rows on their way were dropped."));
  }
  return status;
}

proto::QueryStatus Query::DetailedStatus() const {
  proto::QueryStatus status = Status();
  Lock lock(mutex_);
  const std::optional<OperatorTree> tree = AssembleTree();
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
  return parts_.at(worker).generated_code;
}

void Query::OnPrepared(const std::string& worker, const proto::Prepared& answer) {
  const Lock lock(mutex_);
  if (!parts_.contains(worker)) return;
  const absl::Status outcome = FromProto(answer.error());
  parts_[worker].is_prepared = outcome.ok();
  parts_[worker].generated_code = answer.generated_code();
  if (!outcome.ok() || is_description_) EndPart(worker, outcome);
  changed_.notify_all();
}

void Query::OnReport(const std::string& worker, const proto::Report& report) {
  const Lock lock(mutex_);
  if (!parts_.contains(worker) || parts_[worker].has_ended) return;
  parts_[worker].report = report;
  if (report.seconds() >= next_observation_) {
    next_observation_ = report.seconds() + std::min(report.seconds(), kLongestUnobserved);
    Observe();
  }
  if (report.ended()) {
    EndPart(worker, FromProto(report.error()));
  } else if (absl::Now() > claim_deadline_ && results_->is_unclaimed()) {
    NoteError(
        absl::DeadlineExceededError("It has no INTO, and its submitter did not take the rows."));
  }
}

void Query::OnWorkerLost(const std::string& worker) {
  const Lock lock(mutex_);
  if (!parts_.contains(worker) || parts_[worker].has_ended) return;
  NoteError(absl::DataLossError(absl::StrCat("The coordinator lost worker `", worker,
                                             "`. Submit the query again once it is back.")));
  EndPart(worker, absl::OkStatus());
}

void Query::Broadcast(const proto::Command& command) {
  for (const auto& [worker, part] : parts_) {
    if (!part.has_ended) workers_.Send(worker, command);
  }
}

void Query::Drain() {
  proto::Command command = NewCommand();
  command.mutable_drain();
  Broadcast(command);
}

void Query::Abort() {
  if (std::exchange(is_aborting_, true)) return;
  proto::Command command = NewCommand();
  command.mutable_abort();
  Broadcast(command);
}

void Query::NoteError(const absl::Status& error) {
  if (!is_aborting_ || !MayBeMereEffect(error)) KeepCause(error, error_);
  Abort();
}

void Query::EndPart(const std::string& worker, const absl::Status& outcome) {
  parts_[worker].has_ended = true;
  if (!outcome.ok()) {
    const std::string place = parts_.size() > 1 ? absl::StrCat("On worker `", worker, "`: ") : "";
    NoteError({outcome.code(), absl::StrCat(place, outcome.message())});
  }
  const auto has_ended = [](const auto& part) {
    return part.second.has_ended;
  };
  if (!std::ranges::all_of(parts_, has_ended) || std::exchange(has_ended_, true)) return;
  if (error_.ok()) Observe();
  results_->Close();
  changed_.notify_all();
  if (!is_description_) {
    spdlog::info("Query `{}` has {}. {}", plan_.name, StateName(), std::string(error_.message()));
  }
}

std::optional<OperatorTree> Query::AssembleTree() const {
  std::map<std::string, proto::Report> reports;
  for (const auto& [worker, part] : parts_) reports[worker] = part.report;
  return OperatorTree::Assemble(plan_.fragments, reports);
}

void Query::Observe() {
  if (const std::optional<OperatorTree> tree = AssembleTree()) monitor_.Note(tree->Observe());
}

const char* Query::StateName() const {
  if (!has_ended_) return has_started_ ? "running" : "pending";
  if (!error_.ok()) return "failed";
  return is_stopping_ ? "stopped" : "finished";
}

}  // namespace nes
