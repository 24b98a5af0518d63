#include "nebuli/submission.h"

#include <unistd.h>

#include <thread>

#include "absl/strings/str_join.h"

#include "nebuli/feedback/messages.h"
#include "nebuli/feedback/progress.h"
#include "nebuli/output/answers.h"
#include "nes-common/status.h"

namespace nes {

bool OnlyDefines(const proto::Submission& submission) {
  return submission.queries().empty() && submission.answers().empty() &&
         submission.dropped().empty();
}

std::vector<std::string> NamesOfQueries(const proto::Submission& submission) {
  std::vector<std::string> names;
  for (const auto& query : submission.queries()) names.push_back(query.name());
  return names;
}

std::vector<Result> ResultsOf(const proto::Submission& submission) {
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  std::vector<Result> results;
  auto answer = submission.answers().begin();
  const auto add_answers_up_to = [&](size_t position) {
    for (; answer != submission.answers().end() && answer->queries_before() <= position; ++answer) {
      results.push_back({.text = RenderAnswer(*answer, is_terminal)});
    }
  };
  size_t position = 0;
  for (const auto& query : submission.queries()) {
    add_answers_up_to(position++);
    if (query.returns_rows()) results.push_back({.query = query.name()});
  }
  add_answers_up_to(position);
  return results;
}

absl::Status SeeThrough(const Client& client, const std::vector<Result>& results,
                        const std::vector<std::string>& queries, const std::stop_token& mute) {
  const ProgressLine progress(client, queries);
  NES_RETURN_IF_ERROR(PrintResults(client, results, mute));
  std::vector<std::string> failures;
  for (const std::string& query : queries) {
    NES_ASSIGN_OR_RETURN(const proto::QueryStatus ended, client.Wait(query));
    const absl::Status outcome = Conclude(ended, /*summarizes=*/isatty(STDERR_FILENO) != 0);
    if (!outcome.ok()) failures.emplace_back(outcome.message());
  }
  return failures.empty() ? absl::OkStatus()
                          : absl::UnknownError(absl::StrJoin(failures, "\nerror: "));
}

void StopAll(const Client& client, const std::vector<std::string>& queries) {
  std::vector<std::jthread> calls;
  calls.reserve(queries.size());
  for (const std::string& query : queries) {
    calls.emplace_back([&] { client.Stop(query).IgnoreError(); });
  }
}

}  // namespace nes
