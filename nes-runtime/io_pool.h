#pragma once

#include <functional>
#include <memory>

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): Asio's name.
}  // namespace boost::asio

namespace nes {

// The few threads on which all of a worker's live sources wait for input. Handlers only move bytes,
// and must not block.
class IoPool {
 public:
  IoPool();

  // Waits for the outstanding operations, which their owners must have cancelled.
  ~IoPool();

  boost::asio::io_context& context();

  // For the rare call that cannot but wait, such as a read from a sensor's driver. Its threads are
  // started on demand.
  void RunBlocking(std::function<void()> action);

  // On a thread of its own, for work that waits for as long as its peer likes. The pool waits for
  // it at its end, so its owner must have made it stop.
  void RunAside(std::function<void()> action);

 private:
  struct State;

  std::function<void()> CountAsWork(std::function<void()> action);

  std::unique_ptr<State> state_;
};

}  // namespace nes
