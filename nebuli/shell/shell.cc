#include "nebuli/shell/shell.h"

#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "nebuli/embedded_cluster.h"
#include "nebuli/feedback/messages.h"
#include "nebuli/shell/command.h"
#include "nebuli/shell/editing/line_editor.h"
#include "nebuli/shell/input/splitter.h"
#include "nebuli/shell/session.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/file/input/standard_input.h"
#include "nes-sql/syntax/lexer.h"

namespace nes {
namespace {

using Line = LineSource::Line;

// If it was closed, a library may have taken its number by now, for something that is no file.
bool HasStandardInput() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && (status.st_mode & S_IFMT) != 0;
}

class Shell {
 public:
  Shell(const Client& client, Signals& signals, Session::Mode mode)
      : signals_(signals), is_interactive_(mode.is_interactive), session_(client, signals, mode) {
    const auto on_idle = [this] {
      session_.ReportEnded();
    };
    const auto complete = [&client](absl::string_view before, absl::string_view after) {
      return Complete(before, after, FetchVocabulary(client));
    };
    input_ = is_interactive_ ? MakeLineEditor(signals, {.on_idle = on_idle, .complete = complete})
                             : MakePlainInput(signals, on_idle);
  }

  absl::Status Run() { return is_interactive_ ? Converse() : WorkThroughInput(); }

 private:
  absl::Status Converse() {
    for (auto next = Afterwards::kStay; next == Afterwards::kStay && !signals_.is_ending();) {
      session_.ForgetInterruption();
      NES_ASSIGN_OR_RETURN(const Line line, input_->Read(splitter_.unfinished().text));
      if (line.kind == Line::Kind::kText) {
        HintAtEnding(line.text);
        typed_ += line.text;
        const std::vector<Entry> entries = splitter_.Add(line.text);
        if (splitter_.unfinished().text.empty()) RememberTyped();
        next = Execute(entries);
        continue;
      }
      RememberTyped();
      const bool was_unfinished = !splitter_.TakeUnfinished().text.empty();
      if (line.kind == Line::Kind::kInterrupted) {
        if (!was_unfinished && absl::StripAsciiWhitespace(line.text).empty()) HintAtStopping();
        continue;
      }
      if (was_unfinished) Tell("The unfinished statement was not run.");
      next = Afterwards::kLeave;
    }
    session_.ForgetInterruption();
    session_.LeaveBackground();
    return absl::OkStatus();
  }

  absl::Status WorkThroughInput() {
    const absl::StatusOr<bool> is_complete = ExecuteInput();
    session_.Report(is_complete.status());
    if (is_complete.value_or(true)) {
      session_.AwaitBackground();
    } else {
      session_.StopBackground();
    }
    if (session_.failures() == 0) return absl::OkStatus();
    return absl::UnknownError(absl::StrCat(CountOf(session_.failures(), "statement"), " failed."));
  }

  // False if it was interrupted.
  absl::StatusOr<bool> ExecuteInput() {
    for (auto next = Afterwards::kStay; next == Afterwards::kStay;) {
      NES_ASSIGN_OR_RETURN(const Line line, input_->Read(""));
      if (line.kind == Line::Kind::kInterrupted) return false;
      if (line.kind == Line::Kind::kText) {
        next = Execute(splitter_.Add(line.text));
      } else {
        if (!splitter_.unfinished().text.empty()) Execute({splitter_.TakeUnfinished()});
        next = Afterwards::kLeave;
      }
      if (session_.was_interrupted()) return false;
      if (splitter_.unfinished().text.size() > sql::kLongestScript) {
        return InvalidInput("A statement may have %d MiB. Look for a missing `;` or quote.",
                            sql::kLongestScript >> 20);
      }
    }
    return true;
  }

  // Ctrl-C also skips the rest.
  Afterwards Execute(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      if (entry.is_command) {
        const absl::StatusOr<Afterwards> next = RunCommand(entry.text, session_);
        if (next.ok() && *next == Afterwards::kLeave) return Afterwards::kLeave;
        session_.Report(next.status());
      } else {
        session_.Report(session_.Submit(ScriptOf(entry)));
      }
      session_.ReportEnded();
      if (session_.was_interrupted()) break;
    }
    return Afterwards::kStay;
  }

  proto::Script ScriptOf(const Entry& entry) const {
    proto::Script script;
    proto::Script::Part& part = *script.add_parts();
    part.set_origin(is_interactive_ ? "<input>" : "<stdin>");
    part.set_sql(entry.text);
    if (!is_interactive_) part.set_lines_before(entry.lines_before);
    return script;
  }

  void RememberTyped() {
    absl::StripTrailingAsciiWhitespace(&typed_);
    if (!typed_.empty()) input_->Remember(std::exchange(typed_, {}));
  }

  // For someone who seems not to know that a statement is still open.
  void HintAtEnding(absl::string_view line) const {
    if (splitter_.unfinished().text.empty()) return;
    const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(line));
    const bool is_lost = word.empty() || word == "quit" || word == "exit" || word == "help" ||
                         (word == ";" && !splitter_.closer().empty());
    if (!is_lost) return;
    Tell(absl::StrCat("The statement is still open. End it with ", splitter_.closer(),
                      "; or drop it with Ctrl-C."));
  }

  // For a Ctrl-C that had nothing to stop or clear.
  void HintAtStopping() const {
    const std::vector<std::string> queries = session_.BackgroundQueries();
    Tell(queries.empty()
             ? "To leave, type `quit` or Ctrl-D."
             : absl::StrCat("To end a background query, type `stop ", queries.back(), "`."));
  }

  Signals& signals_;
  const bool is_interactive_;
  Session session_;
  std::unique_ptr<LineSource> input_;
  Splitter splitter_;
  std::string typed_;  // Since the last entry of the history.
};

}  // namespace

absl::Status RunShell(const std::string& server, const std::string& credentials) {
  ReserveStandardInput();
  const Session::Mode mode{
      .is_embedded = server.empty(),
      .is_interactive = isatty(STDIN_FILENO) != 0 && isatty(STDERR_FILENO) != 0};
  if (!HasStandardInput()) return InvalidInput("Standard input is closed. Give a command.");
  NES_ASSIGN_OR_RETURN(Signals signals, Signals::Catch());
  if (mode.is_interactive) UseUtf8Locale();
  const auto run = [&](const Client& client, absl::string_view place) {
    if (mode.is_interactive) {
      Tell(absl::StrCat("NebulaStream ", place,
                        ". End statements with ; and type `help` for help."));
    }
    return Shell(client, signals, mode).Run();
  };
  if (mode.is_embedded) {
    NES_ASSIGN_OR_RETURN(const auto cluster, EmbeddedCluster::Start({}));
    return run(cluster->client(), "in this process");
  }
  NES_ASSIGN_OR_RETURN(const Address address, Address::Parse(server));
  NES_ASSIGN_OR_RETURN(const auto network, MakeClientNetwork(credentials));
  const Client client(*network, address);
  client.AwaitConnection();
  NES_RETURN_IF_ERROR(
      Foreground(client, signals)
          .Run([](const Client& caller) { return caller.GetTopology().status(); }, {}));
  return run(client, "at " + address.ToString());
}

}  // namespace nes
