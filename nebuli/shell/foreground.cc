#include "nebuli/shell/foreground.h"

#include <sys/eventfd.h>

#include <cerrno>
#include <future>
#include <optional>
#include <stop_token>
#include <thread>

#include "absl/time/clock.h"

#include "nebuli/feedback/terminal.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr absl::Duration kPatienceCheck = absl::Milliseconds(50);

}  // namespace

absl::Status Foreground::Run(absl::FunctionRef<absl::Status(const Client&)> work,
                             const Reaction& reaction) {
  const FileDescriptor done(eventfd(0, EFD_CLOEXEC));
  if (done.number() < 0) return SystemError(errno, "Cannot wait for the statement");
  std::stop_source cancellation;
  const Client client = client_.Until(cancellation.get_token());
  std::future<absl::Status> outcome = std::async(std::launch::async, [&] {
    absl::Status status = work(client);
    eventfd_write(done.number(), 1);
    return status;
  });
  std::jthread winding_down;
  std::optional<absl::Time> deadline;
  for (auto event = Signals::Event::kTimeout; event != Signals::Event::kReadable;) {
    if (was_interrupted_ && !deadline) {
      deadline = absl::Now() + reaction.patience;
      if (reaction.wind_down) winding_down = std::jthread(reaction.wind_down, client);
    }
    if (deadline && absl::Now() >= *deadline) cancellation.request_stop();
    event = signals_.Await(done.number(), kPatienceCheck);
    if (event == Signals::Event::kSuspend) Signals::Suspend();
    if (event == Signals::Event::kInterrupt) ClearTerminalLine();  // Of the echoed ^C.
    if (event == Signals::Event::kInterrupt || event == Signals::Event::kEnd) {
      if (was_interrupted_) deadline = absl::InfinitePast();
      was_interrupted_ = true;
    }
  }
  cancellation.request_stop();
  return outcome.get();
}

}  // namespace nes
