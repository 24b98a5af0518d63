#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "tests/support/folder.h"

namespace nes::test {

using Arguments = std::vector<std::string>;

struct Outcome {
  int status = 0;  // As a shell gives it: 128 plus the number for a signal.
  std::string output;
  std::string errors;
};

// A child process, which is killed if it outlives this object or the test. The project's programs
// are on its PATH.
class Process {
 public:
  // If `terminal` is given, that is its controlling terminal and all three standard streams.
  Process(const std::filesystem::path& working_folder, Arguments command,
          std::optional<int> terminal = std::nullopt);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // What it has written so far.
  std::string output() const { return logs_.Read("output"); }
  std::string errors() const { return logs_.Read("errors"); }

  void Signal(int number) const;
  bool has_ended() const;
  Outcome Wait();

 private:
  Folder logs_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

// Where the project's programs lie.
std::filesystem::path ProgramFolder();

Outcome RunToEnd(const Folder& working_folder, Arguments command);

// Whether `condition` comes to hold. It gives up only after far longer than a slow machine needs.
[[nodiscard]] bool Eventually(absl::FunctionRef<bool()> condition);

}  // namespace nes::test
