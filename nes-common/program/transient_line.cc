#include "nes-common/program/transient_line.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {
namespace {

struct State {
  std::mutex mutex;
  size_t pauses = 0;
  bool is_shown = false;
  bool is_mid_line = false;
  bool has_fed_pipe = false;
};

State& TheState() {
  static auto& state = *new State();
  return state;
}

// Losing this output does no harm.
void Draw(absl::string_view text) { WriteAll(STDERR_FILENO, text, "the terminal").IgnoreError(); }

void EraseLocked(State& state) {
  if (std::exchange(state.is_shown, false)) Draw("\r\x1B[J");
}

bool IsPipe(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

}  // namespace

TransientLine::Pause::Pause(int descriptor, absl::string_view text) {
  static const bool output_is_pipe = IsPipe(STDOUT_FILENO);
  static const bool output_is_terminal = isatty(STDOUT_FILENO) != 0;
  State& state = TheState();
  const std::scoped_lock lock(state.mutex);
  ++state.pauses;
  if (text.empty()) return;
  if (descriptor != STDOUT_FILENO || output_is_terminal) {
    state.is_mid_line = text.back() != '\n';
    EraseLocked(state);
  } else if (output_is_pipe) {
    state.has_fed_pipe = true;
    EraseLocked(state);
  }
}

TransientLine::Pause::~Pause() {
  const std::scoped_lock lock(TheState().mutex);
  --TheState().pauses;
}

void TransientLine::Show(absl::string_view text) {
  State& state = TheState();
  const std::scoped_lock lock(state.mutex);
  if (state.pauses > 0 || state.is_mid_line || state.has_fed_pipe) return;
  Draw(absl::StrCat("\r", text, "\x1B[K"));
  state.is_shown = true;
}

void TransientLine::Erase() {
  const std::scoped_lock lock(TheState().mutex);
  EraseLocked(TheState());
}

void TransientLine::SetShown(bool is_shown) {
  const std::scoped_lock lock(TheState().mutex);
  TheState().is_shown = is_shown;
}

bool TransientLine::is_shown() {
  const std::scoped_lock lock(TheState().mutex);
  return TheState().is_shown;
}

}  // namespace nes
