#pragma once

#include <termios.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

#include "tests/support/process.h"

namespace nes::test {

// A child process on a pseudo-terminal of its own, 100 characters wide.
class Terminal {
 public:
  Terminal(const std::filesystem::path& working_folder, Arguments command);

  void Type(absl::string_view keys) const;

  // Whether `text` comes to be written, after whatever the last call found.
  [[nodiscard]] bool Shows(absl::string_view text);

  // The lines that a person would see by now, without trailing blanks.
  std::vector<std::string> Screen();

  // Whether it echoes and edits lines as it did at first.
  bool HasOriginalSettings() const;

  void HangUp() { outer_ = FileDescriptor(); }
  void Signal(int number) const { process_->Signal(number); }
  int Wait();

 private:
  void Read();

  FileDescriptor outer_;
  FileDescriptor inner_;  // Held open, so that settings and output outlast the process.
  termios original_{};
  std::unique_ptr<Process> process_;
  std::string written_;
  size_t found_ = 0;
};

}  // namespace nes::test
