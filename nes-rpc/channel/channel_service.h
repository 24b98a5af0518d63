#pragma once

#include <map>
#include <memory>
#include <string>

#include "grpc/channel.pb.h"
#include "nes-rpc/channel/channel_end.h"
#include "nes-rpc/channel/line.h"
#include "nes-rpc/endpoint.h"

namespace nes {

using ReceiverLine = Line<proto::Frame, proto::Credit>;
using SenderLine = Line<proto::Credit, proto::Frame>;

// The lines of one endpoint. It takes the calls that other workers dial, and passes each to the end
// of a channel that expects it. A durable end that dials does so again and again, with jittered
// back-off. Safe for concurrent use.
class ChannelService {
 public:
  // `endpoint` must outlive the lines.
  explicit ChannelService(Endpoint& endpoint);
  ~ChannelService();

  // Open the endpoint with this service, then call Serve. Close the endpoint before this goes.
  grpc::Service* service();
  void Serve();

  Endpoint& endpoint() const { return endpoint_; }

  std::unique_ptr<ReceiverLine> MakeReceiverLine(const ChannelEnd& end);
  std::unique_ptr<SenderLine> MakeSenderLine(const ChannelEnd& end);

  // Of all its messages so far, by the worker that they were for. The coordinator has no name.
  std::map<std::string, uint64_t> sent_bytes() const;

  // For the durable lines to that worker, in place of the address that they were made with.
  void Relocate(const std::string& worker, const Address& address);

 private:
  struct State;

  Endpoint& endpoint_;
  std::unique_ptr<State> state_;
};

}  // namespace nes
