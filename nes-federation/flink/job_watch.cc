#include "nes-federation/flink/job_watch.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "spdlog/spdlog.h"

#include "nes-common/status.h"
#include "nes-connectors/live/waiting.h"

namespace nes::flink {
namespace {

constexpr absl::Duration kPause = absl::Milliseconds(500);

// Flink keeps what it has said of a job for three seconds.
constexpr int kAttemptsAtReason = 10;

class JobWatch {
 public:
  JobWatch(Submission submission, std::stop_token stop)
      : submission_(std::move(submission)), stop_(std::move(stop)) {}

  // Unavailable unless the job is as it should be, or is lost for good.
  absl::StatusOr<Connection> Look() {
    if (!is_known_) NES_RETURN_IF_ERROR(Submit());
    const absl::StatusOr<std::string> state = submission_.cluster->ReadState(stop_);
    if (absl::IsNotFound(state.status()))
      return Lose("is gone, as after a restart of the cluster.");
    NES_RETURN_IF_ERROR(state.status());
    if (*state == "FAILED") return Lose("has failed: " + AwaitReason() + ".");
    if (*state == "CANCELED" || *state == "FINISHED") return Lose("has been ended on the cluster.");
    return Connection{.description = absl::StrCat("job ", submission_.job, " is ",
                                                  absl::AsciiStrToLower(*state))};
  }

  void Cancel() const {
    if (!may_run_) return;
    if (const absl::Status cancelled = submission_.canceller->Cancel(); !cancelled.ok()) {
      spdlog::warn("Flink's job {} may still be running. Cancel it there. {}", submission_.job,
                   std::string(cancelled.message()));
    }
  }

 private:
  // An earlier attempt may have lost only its answer.
  absl::Status Submit() {
    if (may_run_) {
      const absl::Status known = submission_.cluster->ReadState(stop_).status();
      is_known_ = known.ok();
      if (!absl::IsNotFound(known)) return known;
    }
    absl::Status submitted = submission_.cluster->Submit(
        submission_.runner, submission_.arguments, [&] { may_run_ = true; }, stop_);
    is_known_ = submitted.ok();
    return submitted;
  }

  std::string AwaitReason() const {
    for (int attempt = 0; attempt < kAttemptsAtReason; ++attempt) {
      std::string reason = submission_.cluster->ReadFailure(stop_);
      if (!reason.empty()) return reason;
      if (!Pause(kPause, stop_).ok()) break;
    }
    return "see Flink's log";
  }

  absl::Status Lose(const std::string& fate) {
    may_run_ = false;
    return absl::AbortedError(absl::StrCat("Flink's job ", submission_.job, " ", fate));
  }

  const Submission submission_;
  const std::stop_token stop_;
  bool may_run_ = false;
  bool is_known_ = false;  // The cluster has taken it.
};

}  // namespace

absl::Status WatchJob(Submission submission, const std::function<void(Connection)>& show,
                      const std::stop_token& stop) {
  JobWatch watch(std::move(submission), stop);
  absl::Status outcome;
  do {
    const absl::StatusOr<Connection> connection = watch.Look();
    if (!connection.ok() && !absl::IsUnavailable(connection.status())) {
      outcome = connection.status();
    } else {
      show(connection.value_or(Connection::Failing(std::string(connection.status().message()))));
    }
  } while (outcome.ok() && Pause(kPause, stop).ok());
  watch.Cancel();
  return outcome;
}

}  // namespace nes::flink
