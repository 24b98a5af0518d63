#include "nebuli/shell/editing/line_editor.h"

#include <histedit.h>
#include <langinfo.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cwchar>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

#include "nebuli/feedback/messages.h"
#include "nebuli/feedback/terminal.h"
#include "nebuli/shell/editing/history_file.h"
#include "nes-common/conversion/utf8.h"
#include "nes-common/program/transient_line.h"
#include "nes-common/status.h"

namespace nes {
namespace {

termios original_settings;

void RestoreTerminalAndCrash(int number) {
  tcsetattr(STDIN_FILENO, TCSANOW, &original_settings);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

bool HasWaitingInput() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

class LineEditor final : public LineSource {
 public:
  LineEditor(Signals& signals, EditorHooks hooks)
      : signals_(signals),
        hooks_(std::move(hooks)),
        editor_(el_init("nebuli", stdin, stderr, stderr), el_end) {
    NES_CHECK(editor_ != nullptr);
    tcgetattr(STDIN_FILENO, &original_settings);
    for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
      std::signal(number, RestoreTerminalAndCrash);
    }
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, history_.entries());
    el_set(editor, EL_PROMPT, +[](EditLine* caller) { return Of(caller).Prompt(); });
    el_wset(
        editor, EL_GETCFN, +[](EditLine* caller, wchar_t* key) { return Of(caller).GetKey(*key); });
    el_wset(  // el_set would leak its wide copies of the two texts.
        editor, EL_ADDFN, L"complete", L"Complete the word",
        +[](EditLine* caller, int /*key*/) { return Of(caller).CompleteWord(); });
    // Besides Tab, the keys that people know from readline.
    for (const auto& [key, action] : {std::pair{"^I", "complete"},
                                      {"^R", "em-inc-search-prev"},
                                      {"^W", "ed-delete-prev-word"},
                                      {"\\e[3~", "ed-delete-next-char"},
                                      {"\\e[1~", "ed-move-to-beg"},
                                      {"\\e[4~", "ed-move-to-end"},
                                      {"\\e[1;5C", "em-next-word"},
                                      {"\\e[1;5D", "ed-prev-word"}}) {
      el_set(editor, EL_BIND, key, action, nullptr);
    }
    el_source(editor, nullptr);
  }

  absl::StatusOr<Line> Read(absl::string_view unfinished) override {
    unfinished_ = unfinished;
    ending_.reset();
    el_resize(editor_.get());
    el_set(editor_.get(), EL_PREP_TERM, 1);  // Before the prompt, which invites keys.
    TransientLine::SetShown(can_redraw_);
    int size = 0;
    const char* text = el_gets(editor_.get(), &size);
    TransientLine::SetShown(false);
    el_set(editor_.get(), EL_PREP_TERM, 0);
    if (text != nullptr) return Line{.kind = ending_.value_or(Line::Kind::kText), .text = text};
    Tell("");
    return Line{.kind = ending_.value_or(Line::Kind::kEnd)};
  }

  void Remember(const std::string& entry) override {
    const absl::Status saved = history_.Add(entry);
    if (!saved.ok() && !std::exchange(has_warned_, true)) {
      Tell(absl::StrCat("warning: ", saved.message()));
    }
  }

 private:
  static LineEditor& Of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
  }

  const char* Prompt() const { return unfinished_.empty() ? "nes> " : "...> "; }

  // Returns 1 for a key and 0 at the end. Ctrl-C presses Enter until libedit gives up the line,
  // which leaves the cursor below it.
  int GetKey(wchar_t& key) {
    std::mbstate_t decoder{};
    while (const std::optional<char> byte = GetByte()) {
      const size_t length = std::mbrtowc(&key, &*byte, 1, &decoder);
      if (length <= 1) return 1;
      if (length == static_cast<size_t>(-1)) decoder = {};  // Not UTF-8.
    }
    key = L'\n';
    return ending_ == Line::Kind::kInterrupted ? 1 : 0;
  }

  std::optional<char> GetByte() {
    while (!ending_) {
      const Signals::Event event = signals_.Await(STDIN_FILENO, kIdleInterval);
      if (event == Signals::Event::kInterrupt) ending_ = Line::Kind::kInterrupted;
      if (event == Signals::Event::kEnd) ending_ = Line::Kind::kEnd;
      if (event == Signals::Event::kResize) el_resize(editor_.get());
      if (event == Signals::Event::kSuspend) Suspend();
      if (event == Signals::Event::kTimeout) hooks_.on_idle();
      if (can_redraw_ && !TransientLine::is_shown()) Redraw();
      if (event != Signals::Event::kReadable) continue;
      char byte = 0;
      const ssize_t size = read(STDIN_FILENO, &byte, 1);
      if (size == 1) return byte;
      if (size == 0 || (errno != EINTR && errno != EAGAIN)) ending_ = Line::Kind::kEnd;
    }
    return std::nullopt;
  }

  // Output from another thread may have left a part of the prompt behind.
  void Redraw() {
    ClearTerminalLine();
    TransientLine::SetShown(can_redraw_);
    el_set(editor_.get(), EL_REFRESH);
  }

  void Suspend() {
    el_set(editor_.get(), EL_PREP_TERM, 0);
    Signals::Suspend();
    el_set(editor_.get(), EL_PREP_TERM, 1);
    Redraw();
  }

  unsigned char CompleteWord() {
    const LineInfo& line = *el_line(editor_.get());
    const std::string before(line.buffer, line.cursor);
    // A tab that indents, or is part of pasted text, is only a blank.
    const bool indents = !unfinished_.empty() && absl::StripAsciiWhitespace(before).empty();
    if (indents || HasWaitingInput()) {
      el_insertstr(editor_.get(), " ");
      return CC_REFRESH;
    }
    const Completion completion =
        hooks_.complete(absl::StrCat(unfinished_, before), std::string(line.cursor, line.lastchar));
    if (completion.choices.empty()) return CC_ERROR;
    if (completion.replacement != completion.typed) {
      el_deletestr(editor_.get(), static_cast<int>(CountCharacters(completion.typed)));
      el_insertstr(editor_.get(), completion.replacement.c_str());
      return CC_REFRESH;
    }
    TransientLine::SetShown(false);
    Tell("\n" + ListChoices(completion.choices, TerminalWidth()));
    TransientLine::SetShown(can_redraw_);
    return CC_REDISPLAY;
  }

  Signals& signals_;
  const EditorHooks hooks_;
  const bool can_redraw_ = TerminalCanRedraw();
  HistoryFile history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
  absl::string_view unfinished_;
  std::optional<Line::Kind> ending_;  // Why this line is being given up.
  bool has_warned_ = false;
};

}  // namespace

void UseUtf8Locale() {
  std::setlocale(LC_CTYPE, "");
  if (absl::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
}

std::unique_ptr<LineSource> MakeLineEditor(Signals& signals, EditorHooks hooks) {
  return std::make_unique<LineEditor>(signals, std::move(hooks));
}

}  // namespace nes
