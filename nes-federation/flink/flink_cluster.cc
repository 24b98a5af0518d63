#include "nes-federation/flink/flink_cluster.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "simdjson.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/json/compose.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes::flink {
namespace {

constexpr auto kPatience = std::chrono::milliseconds(20);
constexpr absl::Duration kLongestCancel = absl::Seconds(4);
constexpr size_t kLongestReason = 400;

// Empty if the document has no text there.
std::string TextAt(const std::string& document, const std::string& pointer) {
  simdjson::dom::parser parser;
  std::string_view text;
  const bool is_there = parser.parse(document).at_pointer(pointer).get(text) == simdjson::SUCCESS;
  return is_there ? std::string(text) : "";
}

// The innermost cause in a stack trace of Java's.
std::string RootCauseOf(absl::string_view trace) {
  absl::string_view cause;
  for (absl::string_view line : absl::StrSplit(trace, '\n', absl::SkipEmpty())) {
    if (absl::ConsumePrefix(&line, "Caused by: ") || (cause.empty() && line.front() != '<'))
      cause = line;
  }
  return Printable(absl::StripSuffix(cause.substr(0, kLongestReason), "."));
}

absl::Status Judge(const HttpClient::Reply& reply, const std::string& address) {
  if (reply.status / 100 == 2) return absl::OkStatus();
  const std::string details = TextAt(reply.body, "/errors/1");
  const std::string reason =
      RootCauseOf(details.empty() ? TextAt(reply.body, "/errors/0") : details);
  if (absl::StrContains(reply.body, "FlinkJobNotFoundException"))
    return absl::NotFoundError(reason);
  const std::string answer = absl::StrCat(address, " answers ", reply.status, ": ",
                                          reason.empty() ? Excerpt(reply.body) : reason);
  if (reply.status > 500) return absl::UnavailableError("cannot use Flink, since " + answer);
  return absl::FailedPreconditionError(answer + ".");
}

HttpClient::Question MakeUpload(const std::string& jar, const std::string& boundary) {
  return {.method = "POST",
          .path = "/jars/upload",
          .content_type = "multipart/form-data; boundary=" + boundary,
          .body = absl::StrCat("--", boundary,
                               "\r\nContent-Disposition: form-data; name=\"jarfile\"; "
                               "filename=\"sql-runner.jar\"\r\n"
                               "Content-Type: application/x-java-archive\r\n\r\n",
                               jar, "\r\n--", boundary, "--\r\n")};
}

bool IsPlain(char character) {
  return absl::ascii_isalnum(character) || absl::StrContains("-_.", character);
}

}  // namespace

absl::StatusOr<std::string> Cluster::Ask(HttpClient::Question question, const std::stop_token& stop,
                                         absl::Time deadline) {
  using Reply = absl::StatusOr<HttpClient::Reply>;
  const auto promise = std::make_shared<std::promise<Reply>>();
  std::future<Reply> future = promise->get_future();
  client_->Ask(std::move(question),
               [promise](Reply reply) { promise->set_value(std::move(reply)); });
  while (future.wait_for(kPatience) != std::future_status::ready) {
    if (stop.stop_requested() || absl::Now() > deadline)
      return absl::UnavailableError("has had no answer from " + client_->address());
  }
  NES_ASSIGN_OR_RETURN(HttpClient::Reply reply, future.get());
  NES_RETURN_IF_ERROR(Judge(reply, client_->address()));
  return std::move(reply.body);
}

absl::Status Cluster::Submit(const std::string& runner, const std::vector<std::string>& arguments,
                             absl::FunctionRef<void()> on_run, const std::stop_token& stop) {
  NES_ASSIGN_OR_RETURN(const std::string uploaded, Ask(MakeUpload(runner, job_), stop));
  const std::string path = TextAt(uploaded, "/filename");
  const std::string jar = path.substr(path.rfind('/') + 1);
  if (jar.empty() || !std::ranges::all_of(jar, IsPlain))
    return InvalidInput("%s does not answer as Flink does. Check `url`.", client_->address());
  on_run();
  const absl::StatusOr<std::string> started =
      Ask({.method = "POST",
           .path = "/jars/" + jar + "/run",
           .content_type = "application/json",
           .body = json::Object({{"jobId", json::String(job_)},
                                 {"programArgsList", json::Array(arguments, json::String)}})},
          std::stop_token());
  if (!absl::IsUnavailable(started.status()))
    Ask({.method = "DELETE", .path = "/jars/" + jar}, std::stop_token()).IgnoreError();
  return started.status();
}

absl::StatusOr<std::string> Cluster::ReadState(const std::stop_token& stop) {
  NES_ASSIGN_OR_RETURN(const std::string answer,
                       Ask({.method = "GET", .path = "/jobs/" + job_ + "/status"}, stop));
  return Printable(TextAt(answer, "/status"));
}

std::string Cluster::ReadFailure(const std::stop_token& stop) {
  const absl::StatusOr<std::string> answer =
      Ask({.method = "GET", .path = "/jobs/" + job_ + "/exceptions"}, stop);
  return RootCauseOf(TextAt(answer.value_or(""), "/exceptionHistory/entries/0/stacktrace"));
}

absl::Status Cluster::Cancel() {
  const absl::StatusOr<std::string> answer =
      Ask({.method = "PATCH", .path = "/jobs/" + job_ + "?mode=cancel"}, std::stop_token(),
          absl::Now() + kLongestCancel);
  return absl::IsNotFound(answer.status()) ? absl::OkStatus() : answer.status();
}

}  // namespace nes::flink
