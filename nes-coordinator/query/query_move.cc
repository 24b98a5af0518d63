// The methods of Query that change its placement and its sources.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "nes-coordinator/query/query.h"

namespace nes {

namespace {

void AbortEverywhere(Generation& generation) {
  proto::Command command;
  command.mutable_abort();
  generation.Broadcast(command);
}

}  // namespace

Generation& Query::Latest() const {
  return upcoming_.empty() ? *current_ : *upcoming_.back().generation;
}

std::vector<Generation*> Query::ListGenerations() const {
  std::vector<Generation*> generations = {current_.get()};
  for (const Upcoming& upcoming : upcoming_) generations.push_back(upcoming.generation.get());
  if (next_ != nullptr) generations.push_back(next_.get());
  return generations;
}

std::set<std::string> Query::AllLabels() const {
  std::set<std::string> labels = labels_;
  for (const Generation* generation : ListGenerations()) {
    for (const auto& [label, worker] : generation->labels()) labels.insert(label);
  }
  return labels;
}

absl::StatusOr<Query::Standing> Query::StandingForMove() const {
  const Lock lock(mutex_);
  if (has_ended_ || is_draining_ || is_aborting_)
    return absl::FailedPreconditionError(absl::StrCat("Query `", name_, "` is not running."));
  return Standing{Latest().plan(), current_->EndedSources(), AllLabels(), Latest().stages().legacy};
}

std::set<uint64_t> Query::StageIds(const std::string& worker) const {
  const Lock lock(mutex_);
  return is_aborting_ ? std::set<uint64_t>() : Latest().stages().Ids(worker);
}

absl::Status Query::PrepareMove(PlannedQuery next, StageUses stages, absl::Time deadline) {
  const Registrations connected = workers_.connected();
  Lock lock(mutex_);
  if (has_ended_ || is_draining_ || is_aborting_)
    return absl::FailedPreconditionError("The query has ended.");
  move_outcome_ = absl::OkStatus();
  const std::set<std::string> earlier = AllLabels();
  proto::Prepare prepare;
  prepare.set_follows(Latest().number());
  next_ = std::make_unique<Generation>(id_, generations_++, std::move(next), workers_);
  next_->stages() = std::move(stages);
  for (const std::string& worker : next_->plan()->Workers()) {
    if (next_->Prepare(worker, connected, earlier, prepare)) continue;
    AbandonNext(absl::UnavailableError(absl::StrCat("Worker `", worker, "` is not connected.")));
    break;
  }
  if (!Await(lock, deadline, [&] { return next_ == nullptr || !next_->FindUnprepared(); }))
    AbandonNext(NotReadyInTime(*next_->FindUnprepared()));
  return move_outcome_;
}

void Query::CancelMove() {
  const Lock lock(mutex_);
  AbandonNext(absl::OkStatus());
}

// If a worker of the next generation has just been lost, it cannot stay behind on its stages.
void Query::CommitMove(bool counts) {
  const Lock lock(mutex_);
  if (next_ != nullptr) {
    Latest().stages().Mark(&StageRecord::is_closed);
    upcoming_.push_back({std::move(next_), counts});
  } else if (!has_ended_ && !is_draining_ && !is_aborting_) {
    NoteError(move_outcome_);
  }
}

void Query::SwitchOver() {
  const Lock lock(mutex_);
  if (upcoming_.empty()) return;
  upcoming_.back().is_due = true;
  SuspendIfDue();
}

void Query::SuspendIfDue() {
  if (upcoming_.empty() || !upcoming_.front().is_due) return;
  proto::Command command;
  command.mutable_suspend();
  current_->Broadcast(command);
}

absl::Status Query::AwaitMove(absl::Time deadline) {
  Lock lock(mutex_);
  if (Await(lock, deadline, [&] { return upcoming_.empty(); })) return move_outcome_;
  return absl::DeadlineExceededError(absl::StrCat(
      "Query `", name_, "` will move once its sink has taken the rows that are on their way."));
}

// A worker sends its states before its last report, so they arrive before the next start.
void Query::OnSavedState(const std::string& worker, const proto::SavedState& state) {
  const Lock lock(mutex_);
  if (upcoming_.empty() || !current_->parts().contains(worker)) return;
  Generation& next = *upcoming_.front().generation;
  const auto heir = next.labels().find(state.label());
  if (heir == next.labels().end())
    return NoteError(absl::DataLossError("The query's next placement has no place for a state."));
  proto::Command command;
  *command.mutable_inherit() = state;
  next.Send(heir->second, std::move(command));
}

void Query::Promote() {
  Upcoming next = std::move(upcoming_.front());
  upcoming_.pop_front();
  current_->AddTo(earlier_);
  current_ = std::move(next.generation);
  next_observation_ = 1;
  StartCurrent();
  if (!next.counts) return;
  earlier_.set_moves(earlier_.moves() + 1);
  spdlog::info("Query `{}` has moved.", name_);
}

void Query::AbandonNext(const absl::Status& reason) {
  if (next_ == nullptr) return;
  AbortEverywhere(*std::exchange(next_, nullptr));
  move_outcome_ = reason;
  changed_.notify_all();
}

void Query::AbandonMoves(const absl::Status& reason) {
  AbandonNext(reason);
  for (; !upcoming_.empty(); upcoming_.pop_back()) {
    AbortEverywhere(*upcoming_.back().generation);
    move_outcome_ = reason;
  }
  changed_.notify_all();
}

void Query::RunOut(absl::FunctionRef<bool(const Plan& source)> is_meant) {
  const Lock lock(mutex_);
  const size_t count_before = running_out_.size();
  for (const Generation* generation : ListGenerations()) {
    for (const Plan& source : generation->plan()->Sources()) {
      if (is_meant(source)) running_out_.insert(source.label());
    }
  }
  if (running_out_.size() == count_before) return;
  Store();
  if (has_started_) SendRunOut();
}

void Query::SendRunOut() {
  std::map<std::string, proto::Command> commands;  // By worker.
  for (const std::string& label : running_out_) {
    if (const auto found = current_->labels().find(label); found != current_->labels().end())
      commands[found->second].mutable_run_out()->add_labels(label);
  }
  for (auto& [worker, command] : commands) current_->Send(worker, std::move(command));
}

bool Query::AwaitRunOut(absl::Time deadline) {
  Lock lock(mutex_);
  return Await(lock, deadline, [&] {
    const std::set<std::string> ended = current_->EndedSources();
    const bool is_moving = ListGenerations().size() > 1;
    std::erase_if(running_out_, [&](const std::string& label) {
      return ended.contains(label) || (!is_moving && !current_->labels().contains(label));
    });
    return has_ended_ || running_out_.empty();
  });
}

bool Query::AwaitLeaving(const std::string& worker, absl::Time deadline) {
  Lock lock(mutex_);
  return Await(lock, deadline, [&] {
    return std::ranges::none_of(ListGenerations(), [&](Generation* generation) {
      return generation->FindUnended(worker) != nullptr;
    });
  });
}

double Query::LiveLoadOn(const std::string& worker) const {
  const Lock lock(mutex_);
  return current_->LiveLoadOn(worker);
}

void Query::SetRemark(std::string remark) {
  const Lock lock(mutex_);
  remark_ = std::move(remark);
}

}  // namespace nes
