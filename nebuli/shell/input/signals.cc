#include "nebuli/shell/input/signals.h"

#include <poll.h>
#include <pthread.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <initializer_list>

#include "nes-common/status.h"

namespace nes {
namespace {

sigset_t SetOf(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

}  // namespace

absl::StatusOr<Signals> Signals::Catch() {
  sigset_t caught = SetOf({SIGINT, SIGTERM, SIGQUIT, SIGTSTP, SIGWINCH});
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&caught, SIGHUP);  // As it is under nohup.
  pthread_sigmask(SIG_BLOCK, &caught, nullptr);
  Signals signals;
  signals.descriptor_ = FileDescriptor(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
  if (signals.descriptor_.number() < 0) return SystemError(errno, "Cannot watch for signals");
  return signals;
}

Signals::Event Signals::Await(int descriptor, absl::Duration limit) {
  std::array<pollfd, 2> watched = {
      {{.fd = descriptor_.number(), .events = POLLIN}, {.fd = descriptor, .events = POLLIN}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(absl::ToInt64Milliseconds(limit))) <=
      0) {
    return Event::kTimeout;
  }
  return watched[0].revents != 0 ? Read() : Event::kReadable;
}

Signals::Event Signals::Read() {
  signalfd_siginfo signal{};
  if (read(descriptor_.number(), &signal, sizeof(signal)) <= 0) return Event::kTimeout;
  switch (signal.ssi_signo) {
    case SIGINT:
      return Event::kInterrupt;
    case SIGTSTP:
      return Event::kSuspend;
    case SIGWINCH:
      return Event::kResize;
    default:
      is_ending_ = true;
      return Event::kEnd;
  }
}

void Signals::Suspend() {
  const sigset_t suspension = SetOf({SIGTSTP});
  pthread_sigmask(SIG_UNBLOCK, &suspension, nullptr);
  std::raise(SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &suspension, nullptr);
}

}  // namespace nes
