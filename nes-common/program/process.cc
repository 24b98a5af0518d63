#include "nes-common/program/process.h"

#include <pthread.h>
#include <sys/resource.h>

#include <csignal>

#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace nes {
namespace {

sigset_t Interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void InitializeProcess(Logging logging) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("nes"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  spdlog::set_level(logging == Logging::kOff ? spdlog::level::off : spdlog::level::info);

  // Each physical source holds a file open, and the usual soft limit is 1024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t interrupts = Interrupts();
  pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
}

int AwaitInterrupt() {
  const sigset_t interrupts = Interrupts();
  int number = 0;
  sigwait(&interrupts, &number);
  return number;
}

void AllowInterrupt() {
  // A shell starts its background jobs with SIGINT ignored.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  const sigset_t interrupts = Interrupts();
  pthread_sigmask(SIG_UNBLOCK, &interrupts, nullptr);
}

void ServeUntilInterrupted() {
  AwaitInterrupt();
  AllowInterrupt();
  spdlog::info("Shutting down.");
}

}  // namespace nes
