#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"
#include "nebuli/shell/background.h"
#include "nebuli/shell/foreground.h"

namespace nes {

// What the shell does with a cluster. A query without INTO is waited for, and one with INTO runs in
// the background. For the shell's thread.
class Session {
 public:
  struct Mode {
    bool is_embedded = false;
    bool is_interactive = false;
  };

  // `client` and `signals` must outlive the session.
  Session(const Client& client, Signals& signals, Mode mode)
      : mode_(mode), foreground_(client, signals), background_(client) {}

  absl::Status Submit(const proto::Script& script);
  absl::Status ShowStatus(const std::string& query, bool as_json);
  absl::Status ShowTopology(bool as_json);
  absl::Status Stop(const std::string& query);
  absl::Status Tail(const std::string& query);

  // Runs a command of nebuli that needs nothing else of the shell.
  absl::Status Run(absl::FunctionRef<absl::Status(const Client&)> command) {
    return foreground_.Run(command, {});
  }

  // Tells the error, if it is one, and counts it.
  void Report(const absl::Status& outcome);
  size_t failures() const { return failures_; }

  std::vector<std::string> BackgroundQueries() const { return background_.Names(); }

  // Tells of the background queries that have ended.
  void ReportEnded();

  // These see the background queries to their end, which Ctrl-C hastens.
  void AwaitBackground();
  void StopBackground();

  // Stops them in an embedded cluster. Otherwise says that they run on.
  void LeaveBackground();

  bool was_interrupted() const { return foreground_.was_interrupted(); }
  void ForgetInterruption() { foreground_.ForgetInterruption(); }

 private:
  absl::Status Follow(const proto::Submission& submission);
  void Announce(const std::string& query) const;
  absl::Status StopWatched(const std::vector<std::string>& queries);

  const Mode mode_;
  Foreground foreground_;
  Background background_;
  size_t failures_ = 0;
};

}  // namespace nes
