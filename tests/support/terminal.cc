#include "tests/support/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "gtest/gtest.h"

#include "nes-common/status.h"

namespace nes::test {

Terminal::Terminal(const std::filesystem::path& working_folder, Arguments command)
    : outer_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) {
  NES_CHECK(grantpt(outer_.number()) == 0 && unlockpt(outer_.number()) == 0);
  inner_ = FileDescriptor(open(ptsname(outer_.number()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  const winsize size{.ws_row = 40, .ws_col = 100};
  NES_CHECK(ioctl(inner_.number(), TIOCSWINSZ, &size) == 0);
  NES_CHECK(tcgetattr(inner_.number(), &original_) == 0);
  command.insert(command.begin(),
                 {"env", "TERM=vt100", "HOME=" + working_folder.string(),
                  "XDG_STATE_HOME=" + (working_folder / "state").string(), "EDITRC=/dev/null"});
  process_ = std::make_unique<Process>(working_folder, std::move(command), inner_.number());
}

void Terminal::Type(absl::string_view keys) const {
  NES_CHECK(WriteAll(outer_.number(), keys, "the terminal").ok());
}

void Terminal::Read() {
  std::array<char, 4096> bytes;
  for (ssize_t size = 0; (size = read(outer_.number(), bytes.data(), bytes.size())) > 0;) {
    written_.append(bytes.data(), size);
  }
}

bool Terminal::Shows(absl::string_view text) {
  const bool shows = Eventually([&] {
    Read();
    const size_t position = absl::string_view(written_).find(text, found_);
    if (position != absl::string_view::npos) found_ = position + text.size();
    return position != absl::string_view::npos;
  });
  if (!shows) ADD_FAILURE() << "The terminal has only:\n" << written_;
  return shows;
}

// Knows as much of a terminal as it takes to overwrite and erase a line.
std::vector<std::string> Terminal::Screen() {
  Read();
  std::vector<std::string> lines(1);
  size_t column = 0;
  for (size_t index = 0; index < written_.size(); ++index) {
    const char character = written_[index];
    std::string& line = lines.back();
    if (character == '\x1B') {
      index = std::min(written_.find_first_of("ABCDGHJKm", index), written_.size());
      if (written_[index] == 'J' || written_[index] == 'K') line.resize(column, ' ');
    } else if (character == '\n') {
      lines.emplace_back();
    } else if (character == '\r') {
      column = 0;
    } else if (!absl::ascii_iscntrl(character)) {
      line.resize(std::max(line.size(), column + 1), ' ');
      line[column++] = character;
    }
  }
  for (std::string& line : lines) absl::StripTrailingAsciiWhitespace(&line);
  return lines;
}

bool Terminal::HasOriginalSettings() const {
  termios now{};
  NES_CHECK(tcgetattr(inner_.number(), &now) == 0);
  return now.c_lflag == original_.c_lflag && now.c_iflag == original_.c_iflag &&
         now.c_oflag == original_.c_oflag;
}

int Terminal::Wait() {
  EXPECT_TRUE(Eventually([&] {
    Read();
    return process_->has_ended();
  })) << written_;
  process_->Signal(SIGKILL);
  return process_->Wait().status;
}

}  // namespace nes::test
