#include "nebuli/interrupt_watch.h"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

#include "nes-common/program/process.h"

namespace nes {
namespace {

struct Shared {
  std::mutex mutex;
  std::function<bool()> action;
  std::condition_variable interrupted;
  bool was_interrupted = false;
};

// Never destroyed, because the watching thread runs until the process is gone.
Shared& TheShared() {
  static auto& shared = *new Shared();
  return shared;
}

void Watch() {
  const int signal = AwaitInterrupt();
  AllowInterrupt();
  {
    Shared& shared = TheShared();
    const std::scoped_lock lock(shared.mutex);
    if (!shared.action || !shared.action()) std::raise(signal);
    shared.was_interrupted = true;
    shared.interrupted.notify_all();
  }
  while (true) pause();
}

}  // namespace

void InterruptWatch::Install() { std::thread(Watch).detach(); }

void InterruptWatch::Await() {
  const InterruptWatch watch([] { return true; });
  Shared& shared = TheShared();
  std::unique_lock lock(shared.mutex);
  shared.interrupted.wait(lock, [&] { return shared.was_interrupted; });
}

bool InterruptWatch::WasInterrupted() {
  const std::scoped_lock lock(TheShared().mutex);
  return TheShared().was_interrupted;
}

InterruptWatch::InterruptWatch(std::function<bool()> action) {
  const std::scoped_lock lock(TheShared().mutex);
  TheShared().action = std::move(action);
}

InterruptWatch::~InterruptWatch() {
  const std::scoped_lock lock(TheShared().mutex);
  TheShared().action = nullptr;
}

}  // namespace nes
