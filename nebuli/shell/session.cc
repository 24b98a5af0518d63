#include "nebuli/shell/session.h"

#include <stop_token>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nebuli/commands.h"
#include "nebuli/feedback/messages.h"
#include "nebuli/feedback/progress.h"
#include "nebuli/submission.h"
#include "nes-common/name.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// A submission's queries may have started a moment before its answer is here, and can only be
// stopped with that. A longer wait is for workers, so nothing runs.
constexpr absl::Duration kAnswerTime = absl::Seconds(2);

// A coordinator ends any query sooner than this.
constexpr absl::Duration kStopTime = absl::Seconds(15);

}  // namespace

absl::Status Session::Submit(const proto::Script& script) {
  proto::Submission submission;
  const auto submit = [&](const Client& client) {
    NES_ASSIGN_OR_RETURN(submission, client.Submit(script));
    return absl::OkStatus();
  };
  NES_RETURN_IF_ERROR(foreground_.Run(submit, {.patience = kAnswerTime}));
  TellNotes(submission.notes());
  for (const proto::QueryStatus& query : submission.dropped()) {
    background_.Forget(query.name());
    ConcludeStop(query);
  }
  if (OnlyDefines(submission) && mode_.is_interactive) Tell("OK");
  return Follow(submission);
}

absl::Status Session::Follow(const proto::Submission& submission) {
  std::vector<std::string> awaited;
  for (const proto::Submission::Query& query : submission.queries()) {
    if (query.returns_rows()) {
      awaited.push_back(query.name());
    } else {
      if (!query.was_running() || !background_.Has(query.name())) background_.Watch(query.name());
      if (mode_.is_interactive) Announce(query.name());
    }
  }
  // After Ctrl-C, nobody wants to watch the rows that are still on their way.
  std::stop_source mute;
  const auto stop = [&](const Client& client) {
    if (mode_.is_interactive) mute.request_stop();
    StopAll(client, awaited);
  };
  const auto see_through = [&](const Client& client) {
    return SeeThrough(client, ResultsOf(submission), awaited, mute.get_token());
  };
  return foreground_.Run(see_through, {.wind_down = stop, .patience = kStopTime});
}

void Session::Announce(const std::string& query) const {
  Tell(absl::StrCat(query, " runs in the background",
                    mode_.is_embedded ? ", at most until you leave the shell." : "."));
}

absl::Status Session::ShowStatus(const std::string& query, bool as_json) {
  return foreground_.Run(
      [&](const Client& client) { return nes::ShowStatus(client, query, as_json); }, {});
}

absl::Status Session::ShowTopology(bool as_json) {
  if (!mode_.is_embedded) {
    return foreground_.Run([&](const Client& client) { return nes::ShowTopology(client, as_json); },
                           {});
  }
  // Embedded workers have no address, and are never absent: each starts when it is needed.
  proto::Script script;
  script.add_parts()->set_sql(as_json ? "SHOW WORKERS FORMAT JSON" : "SHOW WORKERS FORMAT TEXT");
  return Submit(script);
}

absl::Status Session::Stop(const std::string& query) {
  if (background_.Has(query)) return StopWatched({query});
  return foreground_.Run([&](const Client& client) { return StopQuery(client, query); }, {});
}

absl::Status Session::StopWatched(const std::vector<std::string>& queries) {
  const auto stop = [&](const Client& client) {
    StopAll(client, queries);
    for (const std::string& query : queries) NES_RETURN_IF_ERROR(background_.Await(query, client));
    return absl::OkStatus();
  };
  return foreground_.Run(stop, {.patience = kStopTime});
}

absl::Status Session::Tail(const std::string& query) {
  const auto tail = [&](const Client& client) {
    NES_RETURN_IF_ERROR(CheckPlainName(query, "query"));
    NES_ASSIGN_OR_RETURN(const proto::StatusReply status, client.GetStatus(query));
    if (mode_.is_interactive && !status.queries().empty()) {
      Tell(status.queries(0).state() == "running"
               ? "Following its rows from now on. Ctrl-C returns to the prompt."
               : "It is not running, and `tail` shows only rows that are yet to come.");
    }
    // The end of a background query is reported anyway.
    if (background_.Has(query)) return PrintResults(client, {{.query = query}});
    return TailQuery(client, query);
  };
  const absl::Status outcome = foreground_.Run(tail, {});
  return absl::IsCancelled(outcome) ? absl::OkStatus() : outcome;
}

void Session::Report(const absl::Status& outcome) {
  if (outcome.ok()) return;
  Tell(absl::StrCat("error: ", outcome.message()));
  ++failures_;
}

void Session::ReportEnded() {
  for (const absl::StatusOr<proto::QueryStatus>& ended : background_.TakeEnded()) {
    Report(ended.ok() ? Conclude(*ended, /*summarizes=*/mode_.is_interactive) : ended.status());
  }
}

void Session::AwaitBackground() {
  const std::vector<std::string> queries = background_.Names();
  const auto await = [&](const Client& client) {
    const ProgressLine progress(client, queries);
    for (const std::string& query : queries) NES_RETURN_IF_ERROR(background_.Await(query, client));
    return absl::OkStatus();
  };
  const auto stop = [&](const Client& client) {
    StopAll(client, queries);
  };
  Report(foreground_.Run(await, {.wind_down = stop, .patience = kStopTime}));
  ReportEnded();
}

void Session::StopBackground() {
  Report(StopWatched(background_.Names()));
  ReportEnded();
}

void Session::LeaveBackground() {
  ReportEnded();
  const std::string names = absl::StrJoin(background_.Names(), ", ");
  if (names.empty()) return;
  if (mode_.is_embedded) {
    Tell("The cluster ends with the shell. Stopping " + names + ".");
    StopBackground();
  } else {
    Tell("Still running on the cluster: " + names + ".");
  }
}

}  // namespace nes
