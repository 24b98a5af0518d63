#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/time/clock.h"

#include "nes-common/status.h"

namespace nes::test {
namespace {

bool PutProgramsOnPath() {
  const std::string programs = ProgramFolder();
  return setenv("PATH", (programs + ":/usr/bin:/bin").c_str(), /*replace=*/1) == 0;
}

const bool kProgramsAreOnPath = PutProgramsOnPath();

void Redirect(int target, const std::filesystem::path& path, int flags) {
  dup2(open(path.c_str(), flags | O_CLOEXEC, 0600), target);
}

void Attach(int terminal) {
  setsid();
  ioctl(terminal, TIOCSCTTY, 0);
  for (const int target : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(terminal, target);
}

}  // namespace

Process::Process(const std::filesystem::path& working_folder, Arguments command,
                 std::optional<int> terminal) {
  NES_CHECK(kProgramsAreOnPath);
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  id_ = fork();
  NES_CHECK(id_ >= 0);
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  Redirect(STDOUT_FILENO, logs_.path() / "output", O_WRONLY | O_CREAT);
  Redirect(STDERR_FILENO, logs_.path() / "errors", O_WRONLY | O_CREAT);
  if (terminal) Attach(*terminal);
  if (chdir(working_folder.c_str()) == 0) execvp(arguments[0], arguments.data());
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

void Process::Signal(int number) const {
  if (!status_) kill(id_, number);
}

bool Process::has_ended() const {
  siginfo_t ended{};
  return status_ ||
         (waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0);
}

Outcome Process::Wait() {
  if (!status_) {
    int status = 0;
    NES_CHECK(waitpid(id_, &status, 0) == id_);
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return {.status = *status_, .output = output(), .errors = errors()};
}

std::filesystem::path ProgramFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

Outcome RunToEnd(const Folder& working_folder, Arguments command) {
  return Process(working_folder.path(), std::move(command)).Wait();
}

bool Eventually(absl::FunctionRef<bool()> condition) {
  const absl::Time deadline = absl::Now() + absl::Minutes(2);
  while (!condition()) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(5));
  }
  return true;
}

}  // namespace nes::test
