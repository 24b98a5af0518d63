#pragma once

#include <functional>

namespace nes {

// Decides what Ctrl-C and SIGTERM do. While an InterruptWatch exists, the first of them calls its
// action, on another thread. Any other ends the process at once, as usual, and so does one whose
// action returns false.
class InterruptWatch {
 public:
  // Call once, after InitializeProcess.
  static void Install();

  // Returns at the first Ctrl-C, or at once if that has been.
  static void Await();
  static bool WasInterrupted();

  // At most one exists at a time.
  explicit InterruptWatch(std::function<bool()> action);
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  // Waits for the action if it has begun.
  ~InterruptWatch();
};

}  // namespace nes
