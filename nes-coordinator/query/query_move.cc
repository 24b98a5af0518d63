// The methods of Query that change its placement and its sources.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "nes-coordinator/query/query.h"

namespace nes {

absl::StatusOr<Query::Standing> Query::StandingForMove() const {
  const Lock lock(mutex_);
  if (!has_started_ || has_ended_ || is_stopping_ || is_aborting_)
    return absl::FailedPreconditionError(absl::StrCat("Query `", name_, "` is not running."));
  if (next_ != nullptr) {
    return absl::AbortedError(
        absl::StrCat("Query `", name_,
                     "` is moving already. Wait until its sink has taken the rows on their way."));
  }
  return Standing{current_->plan(), current_->EndedSources()};
}

absl::Status Query::PrepareMove(PlannedQuery next, absl::Time deadline) {
  const Registrations connected = workers_.connected();
  Lock lock(mutex_);
  if (has_ended_ || is_stopping_) return absl::FailedPreconditionError("The query has ended.");
  move_outcome_ = absl::OkStatus();
  next_ = std::make_unique<Generation>(id_, generations_++, std::move(next), workers_);
  for (const std::string& worker : next_->plan()->Workers()) {
    if (next_->Prepare(worker, connected, labels_, /*describe_only=*/false)) continue;
    AbandonMove(absl::UnavailableError(absl::StrCat("Worker `", worker, "` is not connected.")));
    break;
  }
  if (!Await(lock, deadline, [&] { return next_ == nullptr || !next_->FindUnprepared(); }))
    AbandonMove(NotReadyInTime(*next_->FindUnprepared()));
  return move_outcome_;
}

void Query::SwitchOver() {
  const Lock lock(mutex_);
  if (next_ == nullptr) return;
  is_switching_ = true;
  proto::Command command;
  command.mutable_suspend();
  current_->Broadcast(command);
}

absl::Status Query::AwaitMove(absl::Time deadline) {
  Lock lock(mutex_);
  if (Await(lock, deadline, [&] { return !is_switching_; })) return move_outcome_;
  return absl::DeadlineExceededError(absl::StrCat(
      "Query `", name_, "` will move once its sink has taken the rows that are on their way."));
}

// A worker sends its states before its last report, so they arrive before the next start.
void Query::OnSavedState(const proto::SavedState& state) {
  const Lock lock(mutex_);
  if (!is_switching_) return;
  const auto heir = next_->labels().find(state.label());
  if (heir == next_->labels().end())
    return NoteError(absl::DataLossError("The query's next placement has no place for a state."));
  proto::Command command;
  *command.mutable_inherit() = state;
  next_->Send(heir->second, std::move(command));
}

void Query::Promote() {
  current_->AddTo(earlier_);
  earlier_.set_moves(earlier_.moves() + 1);
  current_ = std::move(next_);
  is_switching_ = false;
  next_observation_ = 1;
  StartCurrent();
  spdlog::info("Query `{}` has moved.", name_);
}

void Query::AbandonMove(const absl::Status& reason) {
  if (next_ == nullptr) return;
  proto::Command command;
  command.mutable_abort();
  std::exchange(next_, nullptr)->Broadcast(command);
  is_switching_ = false;
  move_outcome_ = reason;
  changed_.notify_all();
}

void Query::RunOut(absl::FunctionRef<bool(const Plan& source)> is_meant) {
  const Lock lock(mutex_);
  const size_t count_before = running_out_.size();
  for (const Generation* generation : {current_.get(), next_.get()}) {
    if (generation == nullptr) continue;
    generation->plan()->whole->ForEach([&](const Plan& step) {
      if (step.As<plan::Source>() != nullptr && is_meant(step)) running_out_.insert(step.label());
    });
  }
  if (has_started_ && running_out_.size() > count_before) SendRunOut();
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
    std::erase_if(running_out_, [&](const std::string& label) {
      return ended.contains(label) || (next_ == nullptr && !current_->labels().contains(label));
    });
    return has_ended_ || running_out_.empty();
  });
}

bool Query::AwaitLeaving(const std::string& worker, absl::Time deadline) {
  Lock lock(mutex_);
  return Await(lock, deadline, [&] {
    const bool is_in_next = next_ != nullptr && next_->parts().contains(worker);
    return current_->FindUnended(worker) == nullptr && !is_in_next;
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
