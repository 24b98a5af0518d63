#pragma once

#include <functional>
#include <memory>

#include "absl/time/time.h"

#include "nes-runtime/io_pool.h"

namespace nes {

// Calls a function on the I/O pool at a steady pace, for as long as it lives.
class Metronome {
 public:
  // A call of `on_beat` may still be under way when the metronome has gone, so it must own what it
  // uses. A Wake does.
  Metronome(IoPool& io, absl::Duration period, std::function<void()> on_beat);
  Metronome(const Metronome&) = delete;
  Metronome& operator=(const Metronome&) = delete;
  ~Metronome();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace nes
