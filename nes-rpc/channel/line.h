#pragma once

#include <functional>

#include "absl/status/status.h"

namespace nes {

// What one end of a channel talks through: a connection, or for a durable query one after another.
// Within a connection messages keep their order, and only the last ones can be lost. Destroying the
// line hangs up. Safe for concurrent use.
template <typename Incoming, typename Outgoing>
class Line {
 public:
  // Their calls do not overlap, and none is made from within a method of the line.
  struct Handlers {
    std::function<void()> on_open;
    std::function<void(Incoming)> on_message;
    std::function<void(const absl::Status&)> on_closed;  // Also if it could not be opened.
  };

  virtual ~Line() = default;

  // Call it once. From now on the peer may dial.
  virtual void Listen(Handlers handlers) = 0;

  // Does nothing unless that is for this end to do.
  virtual void Dial() = 0;

  // The message is dropped if no connection is open.
  virtual void Send(Outgoing message) = 0;

  // Hanging up could lose what has been sent, so that is to be left to the peer.
  virtual void Linger() {}
};

}  // namespace nes
