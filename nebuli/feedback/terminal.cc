#include "nebuli/feedback/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/string_view.h"

#include "nes-common/program/transient_line.h"

namespace nes {

bool TerminalCanRedraw() {
  return isatty(STDERR_FILENO) != 0 && absl::NullSafeStringView(std::getenv("TERM")) != "dumb";
}

void ClearTerminalLine() {
  TransientLine::SetShown(TerminalCanRedraw());
  TransientLine::Erase();
}

size_t TerminalWidth() {
  constexpr size_t kUsualWidth = 80;
  winsize size{};
  const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return is_known ? size.ws_col : kUsualWidth;
}

}  // namespace nes
