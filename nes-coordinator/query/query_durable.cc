// The methods of Query that take it through restarts and outages.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

#include "nes-coordinator/query/query.h"
#include "nes-coordinator/query/retirement.h"
#include "nes-coordinator/storage/stored_plan.h"
#include "nes-rpc/control_protocol.h"

namespace nes {

void Query::MakeDurable(const Registrations& workers) {
  const Lock lock(mutex_);
  for (const auto& [worker, part] : current_->parts()) {
    proto::Registration& kept = durable_workers_[worker] = workers.at(worker);
    kept.clear_durable_queries();
    kept.clear_last_welcome();
  }
}

bool Query::is_durable() const {
  const Lock lock(mutex_);
  return !durable_workers_.empty();
}

proto::StoredQuery Query::Record() const {
  const Lock lock(mutex_);
  return MakeRecord();
}

proto::StoredQuery Query::MakeRecord() const {
  proto::StoredQuery stored;
  WritePlan(*current_->plan(), stored);
  for (const auto& [worker, registration] : durable_workers_) *stored.add_workers() = registration;
  stored.set_is_stopping(is_stopping_);
  stored.set_is_aborting(is_aborting_);
  for (const std::string& label : running_out_) stored.add_running_out(label);
  for (const std::string& worker : retired_) stored.add_retired(worker);
  *stored.mutable_error() = ToProto(error_);
  if (has_ended_) *stored.mutable_outcome() = Summarize();
  for (const auto& [worker, part] : current_->parts()) {
    if (part.has_ended && !has_ended_) (*stored.mutable_ended_parts())[worker] = part.report;
  }
  return stored;
}

void Query::KeepIn(SqliteFile& database) {
  const Lock lock(mutex_);
  database_ = &database;
  if (is_stopping_ || is_aborting_) Store();
}

// Returns whether a restart would find it as it is now.
bool Query::Store() {
  if (database_ == nullptr) return true;
  const absl::Status stored = database_->Update(id_, MakeRecord());
  if (stored.ok()) return true;
  remark_ = absl::StrCat("The coordinator could not store its state. ", stored.message());
  spdlog::error("Query `{}`: {}", name_, remark_);
  return false;
}

void Query::Restore(const proto::StoredQuery& stored, SqliteFile& database) {
  const Lock lock(mutex_);
  has_started_ = true;
  if (stored.has_outcome()) {
    outcome_ = stored.outcome();
    has_ended_ = true;
    for (const auto& [worker, part] : current_->parts())
      current_->FindUnended(worker)->has_ended = true;
    return results_->Close();
  }
  database_ = &database;
  for (const proto::Registration& worker : stored.workers())
    durable_workers_[worker.name()] = worker;
  for (const auto& [worker, part] : current_->parts()) absent_since_[worker] = absl::Now();
  is_stopping_ = is_draining_ = stored.is_stopping();
  running_out_ = {stored.running_out().begin(), stored.running_out().end()};
  retired_ = {stored.retired().begin(), stored.retired().end()};
  for (const auto& [worker, report] : stored.ended_parts()) {
    if (Generation::Part* part = current_->FindUnended(worker))
      *part = {.has_ended = true, .report = report};
  }
  if (is_stopping_) drain_deadline_ = absl::Now() + kDrainTime;
  error_ = FromProto(stored.error());
  if (durable_workers_.empty() && !is_stopping_) {
    error_.Update(absl::DataLossError(
        "The coordinator was restarted, and the query was not durable. Submit it again."));
  }
  if (stored.is_aborting() || durable_workers_.empty()) Abort();
  EndIfAllPartsHave();
}

void Query::AbortIfDrainIsOverdue() {
  const Lock lock(mutex_);
  if (has_ended_ || absl::Now() < drain_deadline_) return;
  was_cut_short_ = true;
  Abort();
}

Registrations Query::ListAbsentWorkers() const {
  const Lock lock(mutex_);
  Registrations absent;
  for (const auto& [worker, since] : absent_since_) {
    if (!has_ended_ && !current_->parts().at(worker).has_ended)
      absent[worker] = durable_workers_.at(worker);
  }
  return absent;
}

void Query::OnWorkerArrival(const proto::Registration& registration) {
  const Lock lock(mutex_);
  CatchUp(registration);
}

// Those that were lost after they had prepared, and are back already.
void Query::CatchUpReturned() {
  if (absent_since_.empty()) return;
  for (const auto& [worker, registration] : workers_.connected()) {
    if (absent_since_.contains(worker)) CatchUp(registration);
  }
}

void Query::CatchUp(const proto::Registration& registration) {
  const std::string& worker = registration.name();
  if (!has_started_ || has_ended_ || !durable_workers_.contains(worker)) return;
  absent_since_.erase(worker);
  SendRetired();
  if (retired_.contains(worker)) return;
  proto::Registration& known = durable_workers_[worker];
  if (known.identity() != registration.identity()) {
    if (current_->FindUnended(worker) == nullptr) return;
    return EndPart(
        worker,
        absl::DataLossError(absl::StrFormat(
            "Worker `%s` has come back without its data directory, so what it had not delivered is "
            "lost. Submit the query anew.",
            worker)));
  }
  if (known.address() != registration.address()) {
    known.set_address(registration.address());
    Store();
    for (const auto& [other, part] : current_->parts()) SendPeers(other);
  }
  SendPeers(worker);
  if (is_aborting_) return;
  // It has crashed before its start was on disk, and so before anything came of that.
  if (std::ranges::count(registration.durable_queries(), static_cast<uint64_t>(id_)) == 0) {
    proto::Prepare prepare;
    prepare.set_is_durable(true);
    current_->Prepare(worker, durable_workers_, {}, std::move(prepare));
    current_->StartOn(worker);
    SendRetired();
  }
  SendRunOut();
  if (is_stopping_) Drain();
}

std::string Query::Retire(const std::string& worker, bool is_dry_run) {
  const Lock lock(mutex_);
  if (has_ended_ || !absent_since_.contains(worker) || current_->FindUnended(worker) == nullptr)
    return "";
  const std::set<std::string> branch = ListBranch(*current_->plan(), worker);
  if (branch.contains(current_->plan()->fragments.back().worker())) {
    if (!is_dry_run)
      NoteError(absl::DataLossError(absl::StrCat("Worker `", worker, "` has been retired.")));
    return absl::StrFormat(
        "Query `%s` fails, since its output needs `%s`. Its state and undelivered rows are lost.",
        name_, worker);
  }
  std::string losses =
      absl::StrFormat("Query `%s` goes on without `%s`.%s", name_, absl::StrJoin(branch, "` and `"),
                      DescribeLosses(*current_, branch));
  if (is_dry_run) return losses;
  retired_.insert(branch.begin(), branch.end());
  for (const std::string& lost : branch) {
    if (Generation::Part* part = current_->FindUnended(lost)) part->has_ended = true;
  }
  // After a restart, a worker that has forgotten it would be told to start it anew.
  if (!Store()) NoteError(absl::DataLossError(remark_));
  SendRetired();
  EndIfAllPartsHave();
  return losses;
}

void Query::SendRetired() {
  if (retired_.empty()) return;
  proto::Command retire;
  retire.mutable_retire()->mutable_workers()->Add(retired_.begin(), retired_.end());
  proto::Command forget;
  forget.mutable_abort();
  for (const auto& [worker, part] : current_->parts())
    current_->Send(worker, retired_.contains(worker) ? forget : retire);
}

void Query::SendPeers(const std::string& worker) {
  proto::Command command;
  for (proto::Peer& peer : current_->PeersOf(worker, durable_workers_))
    *command.mutable_peers()->add_peers() = std::move(peer);
  if (command.has_peers()) current_->Send(worker, std::move(command));
}

void Query::EndAbsentParts(absl::Duration patience) {
  if (absent_since_.empty()) return;
  for (const auto& [worker, since] : absent_since_) {
    Generation::Part* part = current_->FindUnended(worker);
    if (part != nullptr && (patience == absl::ZeroDuration() || absl::Now() - since > patience))
      part->has_ended = true;
  }
  EndIfAllPartsHave();
}

void Query::DescribeOutages(proto::QueryStatus& status) const {
  for (const auto& [worker, since] : absent_since_) {
    if (current_->parts().at(worker).has_ended) continue;
    status.add_warnings(absl::StrFormat(
        "Worker `%s` has been out of reach for %s. Its counts are from before that.", worker,
        absl::FormatDuration(absl::Trunc(absl::Now() - since, absl::Seconds(1)))));
  }
  if (!SinkError().empty()) {
    status.add_warnings(absl::StrCat(
        "The sink fails, and is tried again each second. Its rows wait on disk. ", SinkError()));
  }
  if (halted_.empty()) return;
  const auto& [worker, reason] = *halted_.begin();
  status.set_error(absl::StrFormat(
      "It has halted on worker `%s`, and goes on when that is restarted. %s", worker, reason));
}

const std::string& Query::SinkError() const {
  return current_->parts().at(current_->plan()->fragments.back().worker()).report.sink_error();
}

void Query::GiveUpIfHalted() {
  const Lock lock(mutex_);
  const std::string& reason = halted_.empty() ? SinkError() : halted_.begin()->second;
  if (reason.empty() || std::exchange(has_ended_, true)) return;
  error_ = absl::AbortedError(reason);
  database_ = nullptr;
  results_->Close();
  changed_.notify_all();
}

}  // namespace nes
