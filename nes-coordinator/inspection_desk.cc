#include "nes-coordinator/inspection_desk.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

#include "nes-common/status.h"
#include "nes-plan/proto/expression_proto.h"
#include "nes-plan/proto/source_proto.h"
#include "nes-rpc/control_protocol.h"

namespace nes {
namespace {

// Longer than a worker waits for a live source.
constexpr std::chrono::seconds kAnswerTime(60);

absl::Status Lost(const std::string& worker) {
  return absl::UnavailableError(absl::StrFormat("Worker `%s` is no longer connected.", worker));
}

}  // namespace

absl::StatusOr<Inspection> InspectionDesk::Ask(const std::string& worker,
                                               const InspectionRequest& request) {
  const auto write = [&](uint64_t number) {
    proto::Command command;
    command.mutable_inspect()->set_number(number);
    *command.mutable_inspect()->mutable_request() = ToProto(request);
    return command;
  };
  NES_ASSIGN_OR_RETURN(const proto::Inspection answer, Put(worker, write));
  NES_ASSIGN_OR_RETURN(Inspection inspection, FromProto(answer));
  inspection.worker = worker;
  return inspection;
}

absl::Status InspectionDesk::Change(const std::string& worker, const sql::TableChange& change) {
  const auto write = [&](uint64_t number) {
    proto::Command command;
    proto::Command::ChangeTable& order = *command.mutable_change_table();
    order.set_number(number);
    order.set_name(change.table);
    *order.mutable_sink() = ToProto(change.sink);
    *order.mutable_schema() = ToProto(change.schema);
    order.set_rows(change.rows);
    return command;
  };
  return WithContext(Put(worker, write).status(),
                     absl::StrCat("Cannot change the table `", change.table, "`"));
}

absl::StatusOr<proto::Inspection> InspectionDesk::Put(
    const std::string& worker, absl::FunctionRef<proto::Command(uint64_t)> write) {
  std::unique_lock lock(mutex_);
  const uint64_t number = ++last_number_;
  Question& question = questions_[number] = {.worker = worker};
  lock.unlock();
  const bool is_sent = workers_.Send(worker, write(number));
  lock.lock();
  if (!is_sent) question.answer = Lost(worker);
  changed_.wait_for(lock, kAnswerTime, [&] { return question.answer || is_closed_; });
  const auto answer = std::move(questions_.extract(number).mapped().answer);
  lock.unlock();

  if (!answer) {
    return absl::DeadlineExceededError(
        absl::StrFormat("Worker `%s` has not answered in time. Try again.", worker));
  }
  return *answer;
}

void InspectionDesk::OnAnswer(const std::string& worker, const proto::Inspected& answer) {
  const std::scoped_lock lock(mutex_);
  const auto found = questions_.find(answer.request());
  if (found == questions_.end() || found->second.worker != worker) return;
  if (const absl::Status error = FromProto(answer.error()); error.ok()) {
    found->second.answer = answer.inspection();
  } else {
    // Unavailable would have the planner wait for a worker.
    found->second.answer = absl::FailedPreconditionError(error.message());
  }
  changed_.notify_all();
}

void InspectionDesk::OnWorkerLost(const std::string& worker) {
  const std::scoped_lock lock(mutex_);
  for (auto& [number, question] : questions_) {
    if (question.worker == worker && !question.answer) question.answer = Lost(worker);
  }
  changed_.notify_all();
}

void InspectionDesk::Close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

}  // namespace nes
