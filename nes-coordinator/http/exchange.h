// What a handler sees of a connection. All calls block, within the limits of limits.h.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "nes-coordinator/http/message.h"

namespace nes {

// Messages to a client, until it is destroyed.
class EventStream {
 public:
  virtual ~EventStream() = default;

  // False if the client has gone. REQUIRES: `text` is one line of UTF-8.
  virtual bool Send(const std::string& text) = 0;

  // Call it often while there is nothing to send: it also answers and sends pings.
  virtual bool HasLeft() = 0;
};

// One request, of which the head has been read, and its one response.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  virtual const HttpRequest& request() const = 0;

  // Nothing if it is too large or does not come. The client has then had its response.
  virtual std::optional<std::string> ReadBody() = 0;

  virtual bool HasLeft() = 0;

  virtual void AddHeader(const std::string& name, const std::string& value) = 0;
  virtual void Respond(HttpResponse response) = 0;

  // In place of Respond: a WebSocket if the client asks for one, or else server-sent events. Null
  // if there is nobody to send to.
  virtual std::unique_ptr<EventStream> OpenEventStream() = 0;
};

// Called on many threads at once.
using HttpHandler = std::function<void(HttpExchange&)>;

}  // namespace nes
