#include "nebuli/commands.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <future>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nebuli/feedback/messages.h"
#include "nebuli/interrupt_watch.h"
#include "nebuli/output/reports.h"
#include "nebuli/output/result_printer.h"
#include "nebuli/submission.h"
#include "nes-common/file/file_root.h"
#include "nes-common/file/locked_file.h"
#include "nes-common/name.h"
#include "nes-common/status.h"
#include "nes-coordinator/api/json_forms.h"

namespace nes {
namespace {

using Submitted = proto::Submission::Query;

constexpr std::chrono::seconds kAnswerTime(3);

absl::StatusOr<proto::Submission> SubmitAndExplainDelay(const Client& client,
                                                        const proto::Script& script) {
  std::future<absl::StatusOr<proto::Submission>> answer =
      std::async(std::launch::async, [&] { return client.Submit(script); });
  if (isatty(STDERR_FILENO) != 0 && answer.wait_for(kAnswerTime) != std::future_status::ready)
    Tell(
        "Still starting. It may be waiting for a worker, a database, or the first rows of a live "
        "source without a SCHEMA.");
  return answer.get();
}

// Submits the script, and calls `use` with Ctrl-C set to stop its queries, unless they are to be
// resumed.
absl::Status WithSubmission(const Client& client, const proto::Script& script, bool is_resumable,
                            absl::FunctionRef<absl::Status(const proto::Submission&)> use) {
  std::promise<proto::Submission> promise;
  std::future<proto::Submission> answer = promise.get_future();
  // Rows may flow a moment before the answer is here. A longer wait is for workers, so nothing
  // runs.
  const InterruptWatch watch([&] {
    if (is_resumable) {
      Tell("Interrupted. The same command goes on from here.");
      return false;
    }
    if (answer.wait_for(kAnswerTime) != std::future_status::ready) return false;
    StopAll(client, NamesOfQueries(answer.get()));
    return true;
  });
  const absl::StatusOr<proto::Submission> submission = SubmitAndExplainDelay(client, script);
  promise.set_value(submission.value_or(proto::Submission()));
  NES_RETURN_IF_ERROR(submission.status());
  TellNotes(submission->notes());
  for (const proto::QueryStatus& query : submission->dropped()) ConcludeStop(query);
  return use(*submission);
}

absl::Status SubmitAndSeeThrough(const Client& client, const proto::Script& script,
                                 bool is_resumable) {
  return WithSubmission(client, script, is_resumable, [&](const proto::Submission& submission) {
    if (OnlyDefines(submission)) Tell("warning: The script has no SELECT, so nothing ran.");
    return SeeThrough(client, ResultsOf(submission), NamesOfQueries(submission));
  });
}

}  // namespace

absl::Status RunScript(const Client& client, const proto::Script& script,
                       const std::string& statistics_path, bool is_resumable) {
  if (statistics_path.empty()) return SubmitAndSeeThrough(client, script, is_resumable);
  for (const proto::Script::Part& part : script.parts()) {
    if (std::error_code error; std::filesystem::equivalent(part.origin(), statistics_path, error)) {
      return InvalidInput("--stats would overwrite the script '%s'.", statistics_path);
    }
  }
  // Opened first, so that a mistake in the path shows at once and no query can use the file.
  NES_ASSIGN_OR_RETURN(const LockedFile file, LockedFile::Open(FileRoot(), statistics_path,
                                                               O_WRONLY | O_CREAT | O_APPEND));
  absl::Status status = SubmitAndSeeThrough(client, script, is_resumable);
  if (absl::IsResourceExhausted(status)) return status;  // It may be this file that is in use.
  NES_ASSIGN_OR_RETURN(const proto::StatusReply statistics, client.GetStatus(""));
  const std::string name = absl::StrCat("'", statistics_path, "'");
  status.Update(file.Empty(name));
  status.Update(WriteAll(file.descriptor.number(), ToJson(statistics) + "\n", name));
  return status;
}

absl::Status SubmitScript(const Client& client, const proto::Script& script, bool waits) {
  return WithSubmission(
      client, script, /*is_resumable=*/false, [&](const proto::Submission& submission) {
        if (waits || std::ranges::any_of(submission.queries(), &Submitted::returns_rows)) {
          return SeeThrough(client, ResultsOf(submission), NamesOfQueries(submission));
        }
        for (const Submitted& query : submission.queries())
          Tell(query.name() + (query.was_running() ? " is running already." : " started."));
        if (OnlyDefines(submission)) Tell("The definitions are stored. The script has no SELECT.");
        return PrintResults(client, ResultsOf(submission));
      });
}

absl::Status ExplainScript(const Client& client, const proto::Script& script, bool with_mlir) {
  NES_ASSIGN_OR_RETURN(const proto::Explanation explanation, client.Explain(script, with_mlir));
  TellNotes(explanation.notes());
  if (explanation.text().empty()) Tell("The script is valid. It has no SELECT to explain.");
  return WriteToStandardOutput(explanation.text());
}

absl::Status ShowStatus(const Client& client, const std::string& name, bool as_json) {
  if (!name.empty()) NES_RETURN_IF_ERROR(CheckPlainName(name, "query"));
  NES_ASSIGN_OR_RETURN(const proto::StatusReply status, client.GetStatus(name));
  if (as_json) return WriteToStandardOutput(ToJson(status) + "\n");
  const bool is_one = !name.empty() && status.queries_size() == 1;
  return WriteToStandardOutput(is_one ? DescribeQuery(status.queries(0)) : ListQueries(status));
}

absl::Status StopQuery(const Client& client, const std::string& name) {
  NES_RETURN_IF_ERROR(CheckPlainName(name, "query"));
  NES_ASSIGN_OR_RETURN(const proto::QueryStatus ended, client.Stop(name));
  ConcludeStop(ended);
  return absl::OkStatus();
}

absl::Status StopRunning(const Client& client) {
  NES_ASSIGN_OR_RETURN(const proto::StatusReply status, client.GetStatus(""));
  std::vector<std::string> running;
  for (const proto::QueryStatus& query : status.queries()) {
    if (query.state() == "running") running.push_back(query.name());
  }
  StopAll(client, running);
  return absl::OkStatus();
}

absl::Status TailQuery(const Client& client, const std::string& name) {
  NES_RETURN_IF_ERROR(CheckPlainName(name, "query"));
  NES_RETURN_IF_ERROR(PrintResults(client, {{.query = name}}));
  NES_ASSIGN_OR_RETURN(const proto::StatusReply status, client.GetStatus(name));
  if (status.queries().empty() || status.queries(0).state() == "running") return absl::OkStatus();
  return Conclude(status.queries(0), /*summarizes=*/true);
}

absl::Status ShowTopology(const Client& client, bool as_json) {
  NES_ASSIGN_OR_RETURN(const proto::Topology topology, client.GetTopology());
  return WriteToStandardOutput(as_json ? ToJson(topology) + "\n" : ListWorkers(topology));
}

absl::Status MoveQuery(const Client& client, const std::string& name, const std::string& placement,
                       const std::vector<std::string>& off) {
  NES_RETURN_IF_ERROR(CheckPlainName(name, "query"));
  proto::MoveRequest request;
  request.set_name(name);
  request.set_placement(placement);
  request.mutable_off()->Add(off.begin(), off.end());
  NES_ASSIGN_OR_RETURN(const proto::QueryStatus moved, client.Move(request));
  Tell(absl::StrFormat("%1$s has been placed anew, by `%2$s`. `nebuli status %1$s` shows where.",
                       name, moved.placement()));
  return absl::OkStatus();
}

absl::Status DrainWorker(const Client& client, const std::string& worker, bool undoes) {
  proto::DrainRequest request;
  request.set_worker(worker);
  request.set_undo(undoes);
  NES_ASSIGN_OR_RETURN(const proto::Drained drained, client.Drain(request));
  if (!drained.queries().empty())
    Tell(absl::StrCat("Off ", worker, " now: ", absl::StrJoin(drained.queries(), ", "), "."));
  Tell(worker + (undoes ? " takes work again." : " is drained, and can be shut down."));
  return absl::OkStatus();
}

absl::Status RetireWorker(const Client& client, const std::string& worker, bool is_dry_run) {
  NES_RETURN_IF_ERROR(CheckPlainName(worker, "worker"));
  proto::RetireRequest request;
  request.set_worker(worker);
  request.set_dry_run(is_dry_run);
  NES_ASSIGN_OR_RETURN(const proto::Retirement retirement, client.Retire(request));
  for (const std::string& losses : retirement.losses())
    NES_RETURN_IF_ERROR(WriteToStandardOutput(losses + "\n"));
  if (retirement.losses().empty()) {
    Tell(absl::StrCat("No query is waiting for ", worker, "."));
  } else if (is_dry_run) {
    Tell("That is what would happen. Nothing has changed.");
  } else {
    Tell(worker + " is retired. Its sources stay defined, for a worker that takes its name.");
  }
  return absl::OkStatus();
}

}  // namespace nes
