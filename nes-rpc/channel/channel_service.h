#pragma once

#include <functional>
#include <memory>

#include "grpc/channel.pb.h"
#include "nes-rpc/channel/channel_end.h"
#include "nes-rpc/endpoint.h"

namespace nes {

template <typename Incoming, typename Outgoing>
class Stream;

// One end of a channel, on which it receives `Incoming`.
template <typename Incoming, typename Outgoing>
class Callee {
 public:
  virtual ~Callee() = default;

  // On the endpoint's thread. It must set the stream's handlers.
  virtual void Answer(const std::shared_ptr<Stream<Incoming, Outgoing>>& stream,
                      Incoming first) = 0;
};

// Takes the calls that other workers dial to one endpoint, and passes each to the end of a channel
// that expects it. Safe for concurrent use.
class ChannelService {
 public:
  // `endpoint` must outlive the channels.
  explicit ChannelService(Endpoint& endpoint);
  ~ChannelService();

  // Open the endpoint with this service, then call Serve. Close the endpoint before this goes.
  grpc::Service* service();
  void Serve();

  Endpoint& endpoint() const { return endpoint_; }

  // Call before the peer dials.
  void Expect(const ChannelEnd& end, std::weak_ptr<Callee<proto::Frame, proto::Credit>> receiver);
  void Expect(const ChannelEnd& end, std::weak_ptr<Callee<proto::Credit, proto::Frame>> sender);

 private:
  struct State;

  Endpoint& endpoint_;
  std::unique_ptr<State> state_;
};

}  // namespace nes
