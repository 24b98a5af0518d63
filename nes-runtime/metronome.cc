#include "nes-runtime/metronome.h"

#include <mutex>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/steady_timer.hpp"

namespace nes {

struct Metronome::State {
  boost::asio::steady_timer timer;
  absl::Duration period;
  std::function<void()> on_beat;
  std::mutex mutex;
  bool is_stopped = false;

  static void AwaitBeat(const std::shared_ptr<State>& self) {
    const std::scoped_lock lock(self->mutex);
    if (self->is_stopped) return;
    self->timer.expires_after(absl::ToChronoNanoseconds(self->period));
    self->timer.async_wait([self](boost::system::error_code error) {
      if (error) return;
      self->on_beat();
      AwaitBeat(self);
    });
  }
};

Metronome::Metronome(IoPool& io, absl::Duration period, std::function<void()> on_beat)
    : state_(std::make_shared<State>(boost::asio::steady_timer(io.context()), period,
                                     std::move(on_beat))) {
  State::AwaitBeat(state_);
}

Metronome::~Metronome() {
  const std::scoped_lock lock(state_->mutex);
  state_->is_stopped = true;
  state_->timer.cancel();
}

}  // namespace nes
